"""What the gallery costs: its commands, a large history, and adding one person.

The people and the events are generated.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from gaitstream.bus.connection import Bus, connect
from gaitstream.bus.models import published_version
from gaitstream.bus.queue import Producer
from gaitstream.bus.snapshot import snapshot
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.events import camera_event
from gaitstream.gallery import history, people, revisions
from gaitstream.gallery.store import Gallery, now
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.timing import repeating
from gaitstream.workers.deliver import HISTORY
from tests.support.command import gaitstream, running
from tests.support.made import event, sighting
from tests.support.needs import wait_for
from tests.support.redis_server import RedisServer
from tests.support.traffic import walk_of

WALKS_EACH = 4
CAMERAS = 20
HISTORY_DAYS = 29
REPEATS = 5

Row = tuple[str, float]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the shortest wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def adding_one(folder: Path, enrolled: int) -> Iterator[Row]:
    """Time `enroll` from its start until a running worker has loaded the new model."""
    body = Person.random(np.random.default_rng(10**6))
    scenes = [Scene((Passage(body, rightwards=n % 2 == 1),), seed=n) for n in range(WALKS_EACH)]
    clips = [film(folder / f"{n}.mp4", scene) for n, scene in enumerate(scenes)]
    with RedisServer(folder / "redis") as server:
        env = {"GAITSTREAM_REDIS_URL": server.url}
        bus = connect(load_settings(flags={"redis.url": server.url}))

        def in_use(*command: object) -> None:
            gaitstream(*command, env=env)
            version = published_version(bus)
            wait_for(lambda: version in {one["model"] for one in snapshot(bus)["workers"]})

        with bus, running("worker", "recognize", env=env, stderr=subprocess.DEVNULL):
            in_use("people", "purge")
            for label, command in {
                f"`enroll` one more from {WALKS_EACH} videos": ("enroll", "New", *clips),
                "`people rename`": ("people", "rename", "New", "Newer"),
                "`people forget`": ("people", "forget", "Newer", "--yes"),
            }.items():
                yield (
                    f"{label}, until in use, {enrolled} people",
                    seconds(partial(in_use, *command)),
                )


def fill_history(gallery: Gallery, count: int) -> None:
    """Add events in bulk. Each person keeps to one camera, the hard case for combined filters."""
    ids = list(people.names(gallery))
    samples = [
        event(
            gallery, who if n % 3 else None, near=[ids[n - 1], ids[n - 2]], camera=f"c{n % CAMERAS}"
        )
        for n, who in enumerate(ids)
    ]
    history.record(gallery, [*samples, camera_event("c0", "up")])
    step = HISTORY_DAYS * 24 * history.HOUR // count
    gallery.db.execute(
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :count)
        INSERT INTO events (id, time, kind, camera, person_id, body)
        SELECT hex(randomblob(16)), :now - (:count - i) * :step,
            kind, camera, person_id, body
        FROM n CROSS JOIN events ON number = i % :samples + 1""",
        {"count": count, "now": now(), "step": step, "samples": len(samples) + 1},
    )


def slowest_page(gallery: Gallery) -> float:
    """Read the first two pages, and the list of cameras, for every combination of filters."""
    middle = datetime.now(UTC) - timedelta(days=HISTORY_DAYS / 2)
    someone = list(people.names(gallery))[1]
    options = product(
        (None, someone, "nobody"),
        (None, "c1", "c2", "none"),
        (None, True, False),
        (None, "walk", "camera"),
        (None, middle - timedelta(days=1)),
        (None, middle),
    )
    times = [seconds(partial(history.cameras, gallery))]
    for where in map(history.Filter._make, options):
        times.append(seconds(partial(history.page, gallery, where)))
        cursor = history.page(gallery, where).next
        times.append(seconds(partial(history.page, gallery, where, cursor)))
    return max(times)


def with_history(gallery: Gallery, folder: Path, count: int) -> Iterator[Row]:
    fill_history(gallery, count)
    size = f"{count:,} events"
    yield f"Slowest page of 50 under any filters, {size}", slowest_page(gallery)
    for command in ("people list", "history"):
        yield f"`{command}`, {size}", seconds(partial(gaitstream, *command.split()), REPEATS)
    for label, command in {
        "`history --csv`, the last day of": ("history", "--csv", "--since", "1d"),
        "`people forget`,": ("people", "forget", "Person 1", "--yes"),
        "`backup`,": ("backup", folder / "backup"),
        "`restore`,": ("restore", folder / "backup", "--yes"),
    }.items():
        os.sync()  # Else it would wait for the disk to take what the last one wrote.
        yield f"{label} {size}", seconds(partial(gaitstream, *command))
    yield from forgetting_while_running(gallery, folder, count)


def forgetting_while_running(gallery: Gallery, folder: Path, count: int) -> Iterator[Row]:
    """Forget someone while walks are judged and kept, with Redis nearly empty and then full."""
    with RedisServer(folder / "busy-redis") as server:
        env = {"GAITSTREAM_REDIS_URL": server.url}
        settings = load_settings(flags={"redis.url": server.url})
        with (
            connect(settings) as bus,
            running("worker", "deliver", env=env),
            running("worker", "recognize", env=env, stderr=subprocess.DEVNULL),
            Producer(bus, settings) as producer,
        ):
            wait_for(lambda: len(snapshot(bus)["workers"]) == 2 and published_version(bus))
            for who, held in (
                ("Person 4", 0),
                ("Person 7", min(count, settings.redis.events_size)),
            ):
                fill_stream(gallery, bus, held)
                os.sync()
                forget = partial(gaitstream, "people", "forget", who, "--yes", env=env)
                waits: list[float] = []
                with repeating(partial(send_walk, gallery.path, producer, waits), 0.1):
                    took_s = seconds(forget)
                    time.sleep(2)  # For the walk that is under way.
                yield f"`people forget`, {count:,} events, running, {held:,} in Redis", took_s
                yield "The longest that a walk took to reach the history meanwhile", max(waits)


def fill_stream(gallery: Gallery, bus: Bus, count: int) -> None:
    """Put the latest events in Redis too, as ones that the history has read."""
    bodies = gallery.db.execute("SELECT body FROM events ORDER BY number DESC LIMIT ?", (count,))
    while some := bodies.fetchmany(1000):
        with bus.redis.pipeline() as pipeline:
            for one in history.with_names(gallery, (body for (body,) in some)):
                pipeline.xadd(bus.keys.events, {"event": history.to_body(one), "origin": ""})
            pipeline.xgroup_setid(bus.keys.events, HISTORY, "$").execute()
    time.sleep(count / 10_000)  # The service reads them too, for the cameras' states.


def send_walk(path: Path, producer: Producer, waits: list[float]) -> None:
    """Queue a walk, and note how long it takes to be in the history."""
    seen = sighting(shown=walk_of(2, 0))
    producer.send(seen, wait=True)
    with Gallery(path) as gallery:
        waits.append(seconds(lambda: wait_for(lambda: revisions.stored(gallery, seen.track))))


def main(quick: bool) -> None:
    enrolled, events = (12, 20_000) if quick else (123, 1_000_000)
    numpy_s = seconds(partial(subprocess.run, [sys.executable, "-c", "import numpy"]), REPEATS)
    print("| Work | Seconds | Against importing numpy |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["GAITSTREAM_HOME"] = str(folder / "home")
        with Gallery.open() as gallery:
            takes = product(range(enrolled), range(WALKS_EACH))
            enrol(gallery, load_settings(), [Offer(f"Person {p}", walk_of(p, t)) for p, t in takes])
            for part in (adding_one(folder, enrolled), with_history(gallery, folder, events)):
                for label, took_s in part:
                    print(f"| {label} | {took_s:.3f} | {took_s / numpy_s:.2f}x |", flush=True)
                gallery.remember(redis_address=None)  # That server has gone.
            megabytes = gallery.path.stat().st_size / 1e6
    print(f"\nImporting numpy takes {numpy_s:.3f} s. The gallery's file has {megabytes:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
