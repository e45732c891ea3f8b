"""The delivery worker: keeps the history, feeds MQTT and webhooks, and tends the gallery."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from hashlib import sha256

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import Facts, Heartbeat
from gaitstream.bus.models import AnotherSiteError
from gaitstream.bus.outage import Outage
from gaitstream.bus.snapshot import snapshot
from gaitstream.bus.subscriber import BATCH, OLDEST, Subscription
from gaitstream.enrolment.erasure import housekeep
from gaitstream.errors import SetupError
from gaitstream.gallery import deliveries
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.home import state_folder
from gaitstream.settings.root import Settings
from gaitstream.sinks.configured import sink_named
from gaitstream.sinks.erasures import WithErasures
from gaitstream.sinks.history import History
from gaitstream.sinks.pump import Pump, storage_problem
from gaitstream.video.source import known_cameras, source_from
from gaitstream.workers.watch import Watch, state_of

log = logging.getLogger(__name__)

HISTORY = "history"
"""The name of the sink that every site has."""
HOUSEKEEPING_S = 1.0
"""How soon the model is back after Redis was emptied."""


def deliver(
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    cameras: Sequence[str] | None = None,
    config_problems: Callable[[], list[str]] = list,
) -> None:
    """Work until `stop` is set, then pass on what is already in the stream.

    Each sink has a thread and a place in the stream of its own, so none holds up another.
    `cameras` are those that should be running: by default, the live ones in the settings.
    """
    expected = _live_cameras(settings) if cameras is None else cameras
    housekeeper, outage = _Housekeeper(settings, bus), Outage("Delivery", stop)
    while True:
        with outage:
            history, watch = Subscription(bus, HISTORY, OLDEST), Watch(settings, bus)
            pumps = sink_pumps(settings, bus, expected)
            break
        if stop.is_set():
            return
    pumps.append(Pump(HISTORY, history, History(settings.history, bus), BATCH))

    def facts() -> Facts:
        failures = filter(None, [*(pump.problem for pump in pumps), housekeeper.problem])
        return {
            "problems": [*watch.problems, *failures, *config_problems()],
            "sinks": [pump.name for pump in pumps],
            "cameras": expected,
        }

    jobs: list[Pump | _Housekeeper | Watch] = [*pumps, housekeeper, watch]
    heartbeat = Heartbeat.of_worker(bus, "deliver", facts)
    with heartbeat.in_background(), ThreadPoolExecutor(len(jobs), "deliver") as threads:
        running = [threads.submit(job.run, stop) for job in jobs]
        try:
            wait(running, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for job in running:
        job.result()


def sink_pumps(settings: Settings, bus: Bus, expected: Sequence[str] = ()) -> list[Pump]:
    """Check MQTT and each webhook, and give a new one its place: from now. Connects to none.

    `run` calls this before it starts any worker, so that a new sink gets the first event.
    """

    def statuses() -> dict[str, str]:
        beating = {camera["name"]: state_of(camera) for camera in snapshot(bus)["cameras"]}
        return {**dict.fromkeys(expected, "down"), **beating}

    sinks = {name: sink_named(settings, name, statuses) for name in settings.sinks}
    with Gallery.open() as gallery:
        deliveries.set_fed(gallery, sinks)
    return [Pump(name, _place(bus, name), WithErasures(name, sink)) for name, sink in sinks.items()]


def _place(bus: Bus, name: str) -> Subscription:
    """A sink that has run here before and has no place has lost it with Redis's data."""
    digest = sha256(f"{bus.address} {bus.keys.events} {name}".encode()).hexdigest()
    mark = state_folder() / "sinks" / digest
    subscription = Subscription(bus, name, OLDEST if mark.exists() else None)
    with suppress(OSError):  # The watch reports a full disk.
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    return subscription


def _live_cameras(settings: Settings) -> list[str]:
    def is_live(name: str) -> bool:
        try:
            return source_from(name, settings).kind == "live"
        except SetupError:  # It has a password, which only its ingest worker needs to have.
            return True

    return list(filter(is_live, known_cameras(settings)))


class _Housekeeper:
    """Has a thread of its own, since a refit can take a while."""

    def __init__(self, settings: Settings, bus: Bus) -> None:
        self.problem: str | None = None
        self._settings = settings
        self._bus = bus

    def run(self, stop: threading.Event) -> None:
        outage = Outage("Housekeeping", stop)
        with Gallery.open() as gallery:
            while not stop.is_set():
                try:
                    with outage:
                        housekeep(gallery, self._settings, self._bus)
                    self.problem = None
                except AnotherSiteError:
                    raise
                except (SetupError, StorageError, OSError) as error:
                    if self.problem != storage_problem(error):
                        log.error("%s", storage_problem(error))
                    self.problem = storage_problem(error)
                stop.wait(HOUSEKEEPING_S)
