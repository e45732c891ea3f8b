"""Small cameras on loopback that misbehave in ways a real server will not."""

import base64
import itertools
import re
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import cv2


@contextmanager
def serving(talk, tls=None):
    """Call `talk(request, send, closed)` for each connection. Yield the server, at `.host`."""
    closed = threading.Event()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            server.calls_s.append(time.monotonic())
            with suppress(OSError):
                while request := b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode():
                    if not talk(request, self.wfile.write, closed):
                        return

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.host, server.calls_s = f"127.0.0.1:{server.server_address[1]}", []
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            closed.set()
            server.shutdown()


def mute(request, send, closed):
    closed.wait()


def hanging_up(request, send, closed):
    pass


def asking_for_a_password(logins):
    """Refuse every login, in RTSP or HTTP, and add it to `logins`."""

    def talk(request, send, closed):
        if login := re.search(r"Authorization: Basic (\S+)", request):
            logins.append(base64.b64decode(login[1]).decode())
        protocol, sequence = request.split()[2], re.search(r"CSeq: \d+\r\n|$", request)[0]
        challenge = 'WWW-Authenticate: Basic realm="camera"\r\nContent-Length: 0\r\n'
        send(f"{protocol} 401 Unauthorized\r\n{sequence}{challenge}\r\n".encode())
        return protocol.startswith("RTSP")

    return talk


def mjpeg(images, fps, bunch=1):
    """Send the images once, in real time, and end the stream."""
    jpegs = [cv2.imencode(".jpg", image)[1].tobytes() for image in images]

    def talk(request, send, closed):
        send(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=cut\r\n\r\n")
        began_s = time.monotonic()
        for index, jpeg in enumerate(jpegs):
            if closed.wait(max(began_s + index // bunch * bunch / fps - time.monotonic(), 0)):
                return
            head = f"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            send(head.encode() + jpeg + b"\r\n")

    return talk


def a_file(path):
    def talk(request, send, closed):
        content = path.read_bytes()
        send(f"HTTP/1.0 200 OK\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content)

    return talk
