"""The ingest worker: sources in, sightings onto the queue."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import Heartbeat
from gaitstream.bus.queue import Producer
from gaitstream.extraction.files import OnProgress
from gaitstream.processes import INTERRUPTED
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source
from gaitstream.workers.config_change import config_problems
from gaitstream.workers.ingest.camera import Camera
from gaitstream.workers.ingest.courier import Courier
from gaitstream.workers.ingest.files import FileQueuer
from gaitstream.workers.ingest.preview import Previews

WIND_UP_S = 3.0
"""Ample for cameras to end their tracks. One that is still connecting has none to end."""


def ingest(
    sources: Sequence[Source],
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    on_progress: OnProgress | None = None,
) -> int:
    """Queue the walks of all sources, until `stop` or, with no live camera, the last file's end.

    `on_progress` is told the share of the files that is done. Return the exit status: 1 if a file
    was unreadable or damaged.
    """
    live = [source for source in sources if source.kind == "live"]
    files = [source for source in sources if source.kind != "live"]
    heartbeat = Heartbeat.of_worker(bus, "ingest", lambda: {"problems": config_problems(settings)})
    with heartbeat.in_background(), Producer(bus, settings) as producer:
        queuer = FileQueuer(settings, bus, producer, stop)
        if not live:
            status = queuer.queue(files, on_progress)
            return INTERRUPTED if stop.is_set() else status
        with Courier(bus, producer) as courier, _cameras(live, settings, bus, courier):
            status = queuer.queue(files, on_progress)
            stop.wait()
    return status


@contextmanager
def _cameras(
    sources: Sequence[Source], settings: Settings, bus: Bus, courier: Courier
) -> Iterator[None]:
    """Read each camera in a thread. Decoding, which is most of the work, runs outside the GIL."""
    previews = Previews(bus, [source.camera for source in sources])
    cameras = [
        Camera(source, settings, courier.post, partial(previews.offer, source.camera))
        for source in sources
    ]
    stop = threading.Event()
    readers = {camera: _started(camera.run, stop) for camera in cameras}
    previewing = _started(previews.run, stop)
    heartbeat = Heartbeat(bus, "camera", lambda: {one.name: one.check() for one in cameras})
    try:
        with heartbeat.in_background():
            yield
    finally:
        stop.set()
        deadline_s = time.monotonic() + WIND_UP_S
        for thread in [*(readers[camera] for camera in cameras if camera.showing), previewing]:
            thread.join(max(deadline_s - time.monotonic(), 0))
        for camera in cameras:
            camera.leave()


def _started(loop: Callable[[threading.Event], None], stop: threading.Event) -> threading.Thread:
    thread = threading.Thread(target=loop, args=(stop,), daemon=True)
    thread.start()
    return thread
