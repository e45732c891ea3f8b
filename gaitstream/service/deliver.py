"""The delivery worker: keeps the history, feeds MQTT and webhooks, and tends the gallery."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from hashlib import sha256

from gaitstream.bus import health
from gaitstream.bus.connection import BUS_ERRORS, Bus, connect
from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import BATCH, OLDEST, Subscription
from gaitstream.errors import SetupError
from gaitstream.gallery.store import Gallery
from gaitstream.home import state_folder
from gaitstream.service.erasure import housekeep
from gaitstream.settings.root import Settings
from gaitstream.sinks.history import History
from gaitstream.sinks.pump import Pump
from gaitstream.sinks.sink import Sink

log = logging.getLogger(__name__)

HOUSEKEEPING_S = 1.0
"""How soon the model is back after Redis was emptied."""


def deliver(settings: Settings, stop: threading.Event) -> None:
    """Work until `stop` is set, then pass on what is already in the stream.

    Each sink has a thread and a place in the stream of its own, so none holds up another.
    """
    with connect(settings) as bus:
        history = Subscription(bus, "history", OLDEST)
        pumps = [Pump("The history", history, History(settings.history, bus), BATCH)]
        pumps += sink_pumps(settings, bus)
        housekeeper = _Housekeeper(settings, bus)
        jobs: list[Pump | _Housekeeper] = [*pumps, housekeeper]
        name = health.worker_name("deliver")
        with ThreadPoolExecutor(len(jobs), "deliver") as threads:
            running = [threads.submit(job.run, stop) for job in jobs]
            try:
                while not stop.is_set():
                    problem = "; ".join(job.problem for job in jobs if job.problem) or None
                    with suppress(*BUS_ERRORS):  # The pumps report an outage.
                        health.beat(bus, "worker", name, {"role": "deliver", "problem": problem})
                    if wait(running, health.BEAT_S, FIRST_EXCEPTION).done:
                        break
            finally:
                stop.set()
        with suppress(*BUS_ERRORS):
            health.leave(bus, "worker", name)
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
        from gaitstream.sinks.mqtt import Mqtt

        try:
            yield "mqtt", Mqtt(settings.mqtt, settings.cameras, state_folder() / "retained.json")
        except OSError as error:
            raise SetupError(f"Cannot use mqtt.ca_file: {error}.") from None
    for name, webhook in settings.webhooks.items():
        from gaitstream.sinks.webhook import Webhook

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
                except (SetupError, sqlite3.OperationalError) as error:
                    if self.problem != str(error):
                        log.error("%s", error)
                    self.problem = str(error)
                stop.wait(HOUSEKEEPING_S)
