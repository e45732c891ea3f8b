"""The delivery worker: keeps the history, feeds MQTT and webhooks, and tends the gallery."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from hashlib import sha256

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import Facts, Heartbeat
from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import BATCH, OLDEST, Subscription
from gaitstream.enrolment.erasure import housekeep
from gaitstream.errors import SetupError
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.home import state_folder
from gaitstream.settings.root import Settings
from gaitstream.sinks.history import History
from gaitstream.sinks.mqtt import Mqtt
from gaitstream.sinks.pump import Pump
from gaitstream.sinks.sink import Sink
from gaitstream.sinks.webhook import Webhook

log = logging.getLogger(__name__)

HOUSEKEEPING_S = 1.0
"""How soon the model is back after Redis was emptied."""


def deliver(settings: Settings, bus: Bus, stop: threading.Event) -> None:
    """Work until `stop` is set, then pass on what is already in the stream.

    Each sink has a thread and a place in the stream of its own, so none holds up another.
    """
    history = Subscription(bus, "history", OLDEST)
    pumps = [Pump("The history", history, History(settings.history, bus), BATCH)]
    jobs: list[Pump | _Housekeeper] = [
        *pumps,
        *sink_pumps(settings, bus),
        _Housekeeper(settings, bus),
    ]

    def facts() -> Facts:
        return {"problem": "; ".join(job.problem for job in jobs if job.problem) or None}

    heartbeat = Heartbeat.of_worker(bus, "deliver", facts)
    with heartbeat.in_background(), ThreadPoolExecutor(len(jobs), "deliver") as threads:
        running = [threads.submit(job.run, stop) for job in jobs]
        try:
            wait(running, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for job in running:
        job.result()


def sink_pumps(settings: Settings, bus: Bus) -> list[Pump]:
    """Check MQTT and each webhook, and give a new one its place: from now. Connects to none.

    `run` calls this before it starts any worker, so that a new sink gets the first event.
    """
    pumps = []
    seen = state_folder() / "sinks"
    seen.mkdir(exist_ok=True)
    for group, sink in list(_sinks(settings)):
        # A sink that has run here before and has no place has lost it with Redis's data.
        mark = seen / sha256(f"{bus.address} {bus.keys.events} {group}".encode()).hexdigest()
        subscription = Subscription(bus, group, OLDEST if mark.exists() else None)
        mark.touch()
        pumps.append(Pump(group, subscription, sink))
    return pumps


def _sinks(settings: Settings) -> Iterator[tuple[str, Sink]]:
    if settings.mqtt:
        try:
            yield "mqtt", Mqtt(settings.mqtt, settings.cameras, state_folder() / "retained.json")
        except OSError as error:
            raise SetupError(f"Cannot use mqtt.ca_file: {error}.") from None
    for name, webhook in settings.webhooks.items():
        try:
            yield f"webhook:{name}", Webhook(webhook)
        except ValueError as error:
            raise SetupError(f"webhooks.{name}: {error}.") from None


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
                except (SetupError, StorageError) as error:
                    if self.problem != str(error):
                        log.error("%s", error)
                    self.problem = str(error)
                stop.wait(HOUSEKEEPING_S)
