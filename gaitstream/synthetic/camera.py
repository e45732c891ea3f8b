"""A generated scene as a live MJPEG camera on loopback."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import cv2

from gaitstream.synthetic.scene import Scene


@contextmanager
def live_camera(scene: Scene) -> Iterator[str]:
    """Yield the URL of a camera that loops `scene` in real time."""

    class Feed(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            started = time.monotonic()
            with suppress(ConnectionError):
                for time_s in (index / scene.fps for index in count()):
                    jpeg = cv2.imencode(".jpg", scene.frame(time_s % scene.duration_s))[1].tobytes()
                    time.sleep(max(started + time_s - time.monotonic(), 0))
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")

        def log_message(self, *_: object) -> None:
            """Requests are not news."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Feed) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
