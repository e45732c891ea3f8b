"""A stand-in for Frigate's HTTP API on loopback, written from its source at version 0.18."""

import json
import re
import secrets
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pytest

from tests.support.sinks import in_a_thread, walk

PASSWORD = "p@ss word"
QUEUE_S = 0.02
"""Frigate answers before it has set a label."""


class Frigate(ThreadingHTTPServer):
    """`objects` are its stored events by id, and `writes` every sub label that was posted."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            self.socket = certificate.server_context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        self.settings = {"url": self.url, "username": "admin", "password": PASSWORD}
        self.config = {"cameras": {}}
        self.objects, self.writes, self.tokens = {}, [], {}
        self.down = self.drops_writes = False

    def follow(self, start, seconds, from_xy, to_xy, *, camera="door", ended=True, **more):
        """Add a person who walks in a straight line, and return the object."""
        steps = max(round(np.hypot(*np.subtract(to_xy, from_xy)) / 0.07), 1) + 1
        trail = zip(
            np.linspace(from_xy, to_xy, steps).tolist(),
            np.linspace(start, start + seconds, steps).tolist(),
            strict=True,
        )
        person = {
            "id": f"{start:.6f}-{secrets.token_hex(3)}",
            "camera": camera,
            "label": "person",
            "start_time": start,
            "end_time": start + seconds + 5 if ended else None,
            "sub_label": None,
            "has_clip": True,
            "has_snapshot": True,
            "data": {
                "path_data": list(trail),
                "box": [from_xy[0] - 0.05, from_xy[1] - 0.4, 0.1, 0.4],
            },
        } | more
        self.objects[person["id"]] = person
        return person

    def answer(self, method, path, query, body, role):
        if (method, path) == ("GET", "/api/config"):
            return 200, self.config
        if (method, path) == ("GET", "/api/events"):
            found = [
                each
                for each in list(self.objects.values())
                if each["camera"] in query["cameras"].split(",")
                and each["label"] in query["labels"].split(",")
                and float(query["after"]) < each["start_time"] < float(query["before"])
            ]
            return 200, sorted(found, key=lambda each: -each["start_time"])[
                : int(query.get("limit", 100))
            ]
        route = re.fullmatch("/api/events/([^/]+)(/sub_label)?", path)
        if not (person := route and self.objects.get(unquote(route[1]))):
            return 404, {"success": False}
        if method == "GET":
            return 200, person
        if role != "admin":
            return 403, {}
        if len(label := body["subLabel"]) > 100 or not 0 < body.get("subLabelScore", 1) <= 1:
            return 422, {}
        self.writes.append((person["id"], label, person["end_time"] is not None))
        if not self.drops_writes:
            threading.Timer(QUEUE_S, person.update, [{"sub_label": label or None}]).start()
        return 200, {"success": True}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        role = server.tokens.get(self.headers.get("authorization", "").removeprefix("Bearer "))
        if server.down:
            self._reply(502, "Bad Gateway")
        elif url.path == "/api/login" and body["password"] == PASSWORD:
            server.tokens[token := secrets.token_hex(8)] = body["user"]
            self._reply(200, None, f"frigate_token={token}; HttpOnly; Path=/; Secure")
        elif role is None:
            self._reply(401, {})
        else:
            self._reply(
                *server.answer(self.command, url.path, dict(parse_qsl(url.query)), body, role)
            )

    do_POST = do_GET

    def _reply(self, status, content, cookie=None):
        text = b"" if content is None else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(text)))
        if cookie:
            self.send_header("set-cookie", cookie)
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


def standing_in(certificate=None):
    return in_a_thread(Frigate(certificate))


@pytest.fixture
def frigate():
    with standing_in() as server:
        yield server


def crossing(person="Ada", *, age_s=30, from_x=0.2, to_x=0.8, y=0.8, **facts):
    """Return a walk of 4 s across a picture of 1000 x 500, by someone 200 pixels tall."""
    event = walk(
        person,
        age_s=age_s,
        frame_size=(1000, 500),
        path=[(round(1000 * x), round(500 * y)) for x in np.linspace(from_x, to_x, 5)],
        box=(760, 200, 840, 400),
        **facts,
    )
    started = {"started_at": event.time - timedelta(seconds=4)}
    return event.model_copy(update={"data": event.data.model_copy(update=started)})


def seen_too(frigate, event, *, lag_s=0.0, aside=0.0, **more):
    """Have Frigate follow the walker of an event, or someone `aside` of them or `lag_s` behind."""
    first, last = (
        np.add(np.divide(event.data.path[i], event.data.frame_size), (0, aside)) for i in (0, -1)
    )
    seconds = (event.data.ended_at - event.data.started_at).total_seconds()
    start = event.data.started_at.timestamp() + lag_s
    return frigate.follow(start, seconds, first, last, camera=event.data.camera, **more)
