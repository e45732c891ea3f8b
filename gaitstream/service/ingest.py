"""The ingest worker: sources in, sightings onto the queue."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.bus.health import BEAT_S, beat, leave
from gaitstream.bus.outage import Outage
from gaitstream.bus.queue import Producer
from gaitstream.extraction.files import OnProgress, stream_files
from gaitstream.extraction.pool import Finished
from gaitstream.service.ingest_camera import Camera
from gaitstream.service.ingest_courier import Courier
from gaitstream.service.ingest_preview import Previews
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source

log = logging.getLogger(__name__)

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

    Return the exit status: 1 if a file was unreadable or damaged.
    """
    live = [source for source in sources if source.kind == "live"]
    files = [source for source in sources if source.kind != "live"]
    with Producer(bus, settings) as producer:
        if not live:
            return _queue_files(files, settings, producer, stop, on_progress)
        with Courier(bus, producer) as courier, _cameras(live, settings, bus, courier):
            status = _queue_files(files, settings, producer, stop, on_progress)
            stop.wait()
    return status


def _queue_files(
    files: Sequence[Source],
    settings: Settings,
    producer: Producer,
    stop: threading.Event,
    on_progress: OnProgress | None,
) -> int:
    """A file loses nothing: it waits for room in the queue, and for Redis."""
    status, outage = 0, Outage("Ingest", stop)
    with closing(stream_files(files, settings, on_progress, stop)) as reports:
        for index, report in reports:
            if isinstance(report, Finished):
                status |= _conclude(files[index], report, stop)
                continue
            while True:
                with outage:
                    producer.send(report, wait=True, stop=stop)
                    break
                if stop.is_set():
                    return status
    return status


def _conclude(source: Source, finished: Finished, stop: threading.Event) -> int:
    if finished.error:
        log.error("%s", finished.error)
    elif not finished.tally.walks and not stop.is_set():
        log.info("No walk in %s: %s", source, finished.tally.why_nothing())
    return int(finished.error is not None)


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
    others = [_started(previews.run, stop), _started(partial(_beat_for, cameras, bus), stop)]
    try:
        yield
    finally:
        stop.set()
        deadline_s = time.monotonic() + WIND_UP_S
        for thread in [*(readers[camera] for camera in cameras if camera.showing), *others]:
            thread.join(max(deadline_s - time.monotonic(), 0))


def _started(loop: Callable[[threading.Event], None], stop: threading.Event) -> threading.Thread:
    thread = threading.Thread(target=loop, args=(stop,), daemon=True)
    thread.start()
    return thread


def _beat_for(cameras: Sequence[Camera], bus: Bus, stop: threading.Event) -> None:
    outage = Outage("The cameras' heartbeat", stop)
    while not stop.is_set():
        facts = {camera.name: camera.check() for camera in cameras}
        with outage:
            for name in facts:
                beat(bus, "camera", name, facts[name])
            stop.wait(BEAT_S)
    with suppress(*BUS_ERRORS):
        for camera in cameras:
            leave(bus, "camera", camera.name)
