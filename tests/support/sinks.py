"""A real MQTT broker and a webhook receiver on loopback, and events to send to them."""

import base64
import json
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client
from paho.mqtt.publish import multiple
from standardwebhooks import Webhook

from gaitstream.events import MissedEvent, WalkEvent
from tests.support.needs import free_port, program, wait_for

SECRET = "whsec_" + base64.b64encode(b"a key for the tests alone, 32 b.").decode()
LISTENER_RIGHTS = ("user listener", "topic readwrite #")


def walk(
    person="walker-1", *, kind="ended", camera="door", track=None, age_s=0, person_id="p1", **more
):
    track = track or uuid4().hex
    moment = datetime.now(UTC) - timedelta(seconds=age_s)
    data = (
        {
            "person": person,
            "person_id": person and person_id,
            "reason": None if person else "no_match",
            "candidates": [{"person": "near miss", "person_id": "p9", "score": 0.2}],
            "score": 0.9 if person else 0.2,
            "threshold": 0.5,
            "camera": camera,
            "track": track,
            "cycles": 2,
            "clothing": {"type": 1, "parts": [1, 6]},
            "direction": "left",
            "box": [1, 2, 3, 4],
            "started_at": moment,
            "ended_at": moment,
            "model": "m",
        }
        | dict.fromkeys(["input", "start_s", "end_s"])
        | more
    )
    return WalkEvent(
        id=f"{track}-{kind}", source="/test", type=f"gaitstream.walk.{kind}", time=moment, data=data
    )


def missed(**facts):
    event = walk(None, **facts)
    data = dict(event.data) | {"reason": "too_small", "message": "Move the camera nearer."}
    facts = {"id": f"{event.data.track}-missed", "type": "gaitstream.walk.missed", "data": data}
    return MissedEvent(**dict(event) | facts)


class Mosquitto:
    def __init__(self, folder):
        self.port = free_port()
        self.folder = folder
        self.options = ["allow_anonymous true"]

    def start(self):
        config = self.folder / "mosquitto.conf"
        # Started by root, it would otherwise become a user that cannot read the test's files.
        lines = ["user root", "log_dest none", f"listener {self.port} 127.0.0.1", *self.options]
        config.write_text("\n".join([*lines, ""]))
        self.process = subprocess.Popen([program("mosquitto"), "-c", config])
        wait_for(self._listens)

    def restart(self, *acl):
        """Come back with nothing retained, and with these lines as everyone's rights, if any."""
        self.stop()
        if acl:
            self.allow(*acl)
            self.options = ["allow_anonymous true", f"acl_file {self.folder / 'acl'}"]
        self.start()

    def allow(self, *acl):
        (self.folder / "acl").write_text("\n".join([*acl, *LISTENER_RIGHTS, ""]))
        self.process.send_signal(signal.SIGHUP)

    def retain(self, messages):
        """Publish as some other program."""
        each = [(topic, text, 1, True) for topic, text in messages.items()]
        multiple(each, "127.0.0.1", self.port, auth={"username": "listener"})

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def listening(self, *, live=True):
        """Yield a list that grows by (topic, text) for each message, retained ones first."""
        heard, marker = [], f"marker/{uuid4().hex}"
        caught_up = threading.Event()
        client = Client(CallbackAPIVersion.VERSION2)

        def hear(_client, _data, got):
            if live or got.retain:
                heard.append((got.topic, got.payload.decode()))

        client.on_message = hear
        client.message_callback_add("marker/#", lambda *_: caught_up.set())
        client.username_pw_set("listener")
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.publish(marker, "")
        client.loop_start()
        try:
            assert caught_up.wait(30)
            yield heard
        finally:
            client.disconnect()
            client.loop_stop()

    def retained(self):
        with self.listening(live=False) as heard:
            return dict(heard)


class Receiver(ThreadingHTTPServer):
    """Checks each request with the reference library. Set `status` to make it fail."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            self.socket = certificate.server_context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}/hook"
        self.delay_s = 0
        self.headers = {}
        self.secret = SECRET
        self.status = 204
        self.attempts = []
        self.events = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        Webhook(SECRET).verify(body, dict(self.headers))
        status = self.server.status
        self.server.attempts.append(self.headers["webhook-id"])
        time.sleep(self.server.delay_s)
        if status < 300:
            self.server.events.append(json.loads(body))
        self.send_response(status)
        for name, value in {"content-length": "0", **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def in_a_thread(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def receiving(certificate=None):
    return in_a_thread(Receiver(certificate))


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def mosquitto(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("mosquitto"))
    broker.start()
    yield broker
    broker.stop()
