"""What every HTTP route costs, on a small and on a large state.

A real `gaitstream serve` and a real Redis answer over loopback. The people, the events and the
uploaded video are generated.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.gallery import HISTORY_DAYS, WALKS_EACH, Row, fill_history, seconds
from gaitstream.bus.connection import Bus, connect
from gaitstream.bus.outbox import emit
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.gallery.store import Gallery
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.camera import live_camera
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.web.token import api_token, dashboard_address
from tests.support import traffic
from tests.support.command import running
from tests.support.made import body
from tests.support.needs import free_port, wait_for
from tests.support.redis_server import RedisServer
from tests.support.sinks import receiving, walk
from tests.support.traffic import walk_of
from tests.web import rig

REPEATS = 11
"""Of each reading route, whose median is reported. A change is timed once."""


class Size(NamedTuple):
    people: int
    events: int
    cameras: int

    def __str__(self) -> str:
        return f"{self.people} people, {self.events:,} events, {self.cameras} cameras"


def median(work: Callable[[], object]) -> float:
    return statistics.median(seconds(work) for _ in range(REPEATS))


class Timer:
    """Fills a route's template in from `values`, and notes which routes it has timed."""

    def __init__(self, api: httpx.Client, **values: object) -> None:
        self.api, self.values = api, values
        self.timed: set[str] = set()

    def call(self, route: str, **options: object) -> httpx.Response:
        self.timed.add(route)
        method, path = route.format(**self.values).split()
        return self.api.request(method, path, **options).raise_for_status()

    def read(self, path: str, note: str = "", **params: object) -> Row:
        return f"`GET {path}` {note}", median(partial(self.call, f"GET {path}", params=params))

    def once(self, route: str, note: str = "", **options: object) -> Row:
        return f"`{route}` {note}", seconds(partial(self.call, route, **options))


def reading(timer: Timer) -> Iterator[Row]:
    yield timer.once("GET /api/advice", "first after a change")
    schema = timer.api.get("/openapi.json").json()
    special = re.compile(r"/api/(events|live|history|history\.csv)$|/export$")
    for path, operations in schema["paths"].items():
        if "get" in operations and not special.search(path):
            yield timer.read(path)
    now = datetime.now(UTC)
    middle = (now - timedelta(days=HISTORY_DAYS / 2)).isoformat()
    cursor = timer.call("GET /api/history", params={"until": middle}).json()["next"]
    person_id = timer.values["person_id"]
    yield timer.read("/api/history", "newest 50")
    yield timer.read("/api/history", "50 from the middle", cursor=cursor)
    yield timer.read("/api/history", "one person", person_id=person_id)
    yield timer.read("/api/history", "unknown at one camera", camera="c0", known=False)
    yield timer.read("/api/history", "filters that match nothing", person_id=person_id, camera="c2")
    yield timer.read("/api/history", "newest 500", limit=500)
    yesterday = (now - timedelta(days=1)).isoformat()
    yield timer.once("GET /api/history.csv", "one day", params={"since": yesterday})
    yield timer.once("GET /api/people/{person_id}/export")


def streaming(timer: Timer, bus: Bus) -> Iterator[Row]:
    timer.timed |= {"GET /api/events", "GET /api/live"}
    with timer.api.stream("GET", "/api/events") as response:
        events = rig.messages(response)
        next(events)
        took_s = median(lambda: (emit(bus, walk()), next(events)))
        yield "`GET /api/events` from Redis to the listener", took_s

    def connect_live() -> None:
        with timer.api.stream("GET", "/api/live?camera=c0") as response:
            response.raise_for_status()

    yield "`GET /api/live` until connected", median(connect_live)


def changing(timer: Timer, clip: Path) -> Iterator[Row]:
    person = "/api/people/{person_id}"
    video = {"videos": clip.read_bytes()}
    yield timer.once("POST /api/people", "one video", data={"name": "New"}, files=video)
    yield timer.once("DELETE /api/uploads/{ticket}")
    yield timer.once("POST /api/history/{track}/enroll", json={"name": "Newer"})
    yield timer.once(f"PATCH {person}", "a note", json={"consent": "Asked"})
    yield timer.once(f"PATCH {person}", "a name", json={"name": "Renamed"})
    said = {"tracks": [timer.values["track"]], "person_id": timer.values["person_id"]}
    yield timer.once("POST /api/answers", "one yes", json=said | {"answer": "yes"})
    other = timer.api.get("/api/people/New").json()["id"]
    yield timer.once("PATCH /api/walks/{walk_id}", "a move", json={"person_id": other})
    yield timer.once("DELETE /api/walks/{walk_id}")
    yield timer.once(f"DELETE {person}/learnt")
    yield timer.once(f"POST {person}/merge", json={"into": other})
    timer.values["person_id"] = other
    yield timer.once(f"DELETE {person}")


def setting_up(timer: Timer) -> Iterator[Row]:
    camera, hook = "/api/setup/cameras/{name}", "/api/setup/webhooks/{name}"
    with live_camera(Scene((Passage(body(1)),))) as url, receiving() as receiver:
        yield timer.once(f"PUT {camera}", json={"url": url})
        yield timer.once("POST /api/setup/test-camera", json={"name": "new"})
        yield timer.once("POST /api/setup/inspect", "of 2 s", json={"name": "new", "seconds": 2})
        yield timer.once(f"PUT {hook}", json={"url": receiver.url, "secret": receiver.secret})
        yield timer.once("POST /api/setup/test-sink", json={"name": "webhook:new"})
    yield timer.once("PUT /api/setup/mqtt", json={"host": "127.0.0.1", "port": free_port()})
    for route in (camera, hook, "/api/setup/mqtt"):
        yield timer.once(f"DELETE {route}")


def measure(folder: Path, size: Size, clip: Path) -> Iterator[Row]:
    os.environ["GAITSTREAM_HOME"] = str(folder / "home")
    with Gallery.open() as gallery:
        takes = product(range(size.people), range(WALKS_EACH))
        enrol(gallery, load_settings(), [Offer(f"Person {p}", walk_of(p, t)) for p, t in takes])
        fill_history(gallery, size.events)
        track = rig.walked(gallery, who=10**6, snapshot=bytes(4000)).data.track
    with RedisServer(folder / "redis") as server:
        settings = load_settings(flags={"redis.url": server.url, "api.port": free_port()})
        address = dashboard_address(settings)
        command = ("serve", "--port", settings.api.port, "--redis", server.url)
        with (
            running(*command, stderr=subprocess.DEVNULL),
            connect(settings) as bus,
            rig.client(address, api_token(settings)) as api,
        ):
            api.timeout = None
            wait_for(lambda: rig.answers(address))
            for number in range(size.cameras):
                traffic.beat(bus, "camera", f"c{number}", {"status": "up", "fps": 25})
            person_id = api.get("/api/people/Person 1").json()["id"]
            timer = Timer(
                api, person_id=person_id, walk_id=1, track=track, ticket="none", name="new"
            )
            yield from reading(timer)
            yield from streaming(timer, bus)
            yield from changing(timer, clip)
            yield from setting_up(timer)
            paths = api.get("/openapi.json").json()["paths"]
            routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
            if missed := routes - timer.timed:
                raise SystemExit(f"Not timed: {', '.join(sorted(missed))}")


def main(quick: bool) -> None:
    small, large = Size(3, 1000, 2), Size(12, 20_000, 20) if quick else Size(123, 1_000_000, 300)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clip = film(folder / "walk.mp4", Scene((Passage(body(10**6 + 1)),)))
        few = dict(measure(folder / "small", small, clip))
        many = dict(measure(folder / "large", large, clip))
    print(f"| Route | {small} (ms) | {large} (ms) | Ratio |\n| --- | --- | --- | --- |")
    for label, few_s in few.items():
        cells = f"{1000 * few_s:,.1f} | {1000 * many[label]:,.1f} | {many[label] / few_s:.1f}x"
        print(f"| {label.strip()} | {cells} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
