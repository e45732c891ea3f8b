"""RTSP cameras on loopback: a real mediamtx, fed with files."""

import base64
import hashlib
import itertools
import json
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress

import av
import pytest

from tests.support.needs import free_port, program, wait_for

USER = "admin"
OTHER_PROTOCOLS = ("rtmp", "hls", "webrtc", "srt")


class RtspServer:
    """With a password, reading needs USER and that password. A certificate adds `tls_port`."""

    def __init__(self, folder, password=None, certificate=None):
        self.port = free_port()
        self._folder = folder
        self._publishers = ExitStack()
        reader = {"user": "any"}
        if password is not None:
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            reader = {"user": USER, "pass": f"sha256:{digest}"}
        config = dict.fromkeys(OTHER_PROTOCOLS, False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "readTimeout": "120s",
            "writeQueueSize": 8192,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                reader | {"permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        if certificate:
            self.tls_port = free_port()
            config |= {
                "rtspEncryption": "optional",
                "rtspsAddress": f"127.0.0.1:{self.tls_port}",
                "rtspServerCert": certificate.file,
                "rtspServerKey": certificate.key,
            }
        (folder / "mediamtx.yml").write_text(json.dumps(config))

    def url(self, name="door", login=""):
        return f"rtsp://{login}{'@' if login else ''}127.0.0.1:{self.port}/{name}"

    def publish(self, video, name="door", **options):
        """Play a file as a looping camera. Return the `Publisher`, which has the `.url`."""
        return self._publishers.enter_context(Publisher(video, self.url(name), **options))

    def start(self):
        with (self._folder / "mediamtx.log").open("a") as log:
            command = [program("mediamtx"), "mediamtx.yml"]
            self.process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        wait_for(self._listens)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        assert self.process.poll() is None, (self._folder / "mediamtx.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._publishers.close()


class Publisher:
    """Sends a file's packets again and again, in real time times `speed`, and reconnects.

    It starts `offset_s` into the file. While `stalled` is set, it is connected but silent.
    """

    def __init__(self, video, url, speed=1.0, offset_s=0.0):
        self.url = url
        self.stalled = threading.Event()
        self.began = None
        """When the file's first frame was or would have been sent, in seconds since 1970."""
        self._video, self._speed, self._offset_s = video, speed, offset_s
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        wait_for(lambda: self.began)
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()

    def _run(self):
        while not self._closed.wait(0.05):
            with suppress(av.FFmpegError), av.open(str(self._video)) as source:
                options = {"rtsp_transport": "tcp"}
                with av.open(self.url, "w", "rtsp", container_options=options) as output:
                    self._play(source, output)

    def _play(self, source, output):
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        output.start_encoding()
        self.began = time.time() - self._offset_s / self._speed
        for packet in _looped(source, video):
            due_s = float(packet.dts * video.time_base)
            if due_s < self._offset_s - 0.5:
                continue
            if self._closed.wait(max(self.began + due_s / self._speed - time.time(), 0)):
                return
            if not self.stalled.is_set():
                packet.stream = stream
                output.mux(packet)


def _looped(source, video):
    for lap in itertools.count():
        source.seek(0)
        for packet in source.demux(video):
            if packet.size:
                packet.pts += lap * video.duration
                packet.dts += lap * video.duration
                yield packet


@pytest.fixture
def rtsp_server(tmp_path_factory):
    """`rtsp_server.publish("walk.mp4").url` is a camera that shows that file for ever."""
    with RtspServer(tmp_path_factory.mktemp("rtsp")) as server:
        yield server
