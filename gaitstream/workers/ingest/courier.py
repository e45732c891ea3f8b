"""Carry live cameras' messages to Redis, holding a bounded number while it is away."""

import logging
import threading
from collections import OrderedDict
from typing import Self

from gaitstream.bus.connection import Bus
from gaitstream.bus.outage import Outage
from gaitstream.bus.outbox import emit
from gaitstream.bus.queue import Encoded, Producer
from gaitstream.events import CameraEvent, Event
from gaitstream.gait.sighting import Sighting

log = logging.getLogger(__name__)

MAX_HELD = 1000
"""Walks, misses and status events. Packed, a walk takes at most about 80 kB."""
FAREWELL_S = 5.0
"""How long a stopping worker goes on trying to send what it holds."""


class Courier:
    """Never makes a camera wait. Of each track it holds only the latest sighting, which is
    all that the final verdict needs. When full, it drops the oldest and counts it.
    """

    def __init__(self, bus: Bus, producer: Producer) -> None:
        self._bus, self._producer = bus, producer
        self._held: OrderedDict[str, Encoded | Event] = OrderedDict()
        self._uncounted = 0
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._carry, name="courier", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: not self._held, FAREWELL_S):
                log.warning("Stopping with %d messages that Redis never took", len(self._held))
            self._closed.set()
            self._changed.notify_all()

    def post(self, message: Sighting | Event) -> None:
        item: Encoded | Event
        if isinstance(message, Sighting):
            key, item = message.track, Encoded.of(message)
        else:
            key, item = message.id, message
        with self._changed:
            self._held[key] = item
            if len(self._held) > MAX_HELD:
                self._drop_oldest()
            self._changed.notify_all()

    def _drop_oldest(self) -> None:
        track, item = self._held.popitem(last=False)
        if not isinstance(item, CameraEvent):
            if not self._uncounted:
                log.warning("Redis has been away for %d walks: dropping the oldest", MAX_HELD)
            self._producer.abandon(track)
            self._uncounted += 1

    def _carry(self) -> None:
        outage = Outage("Ingest", self._closed)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._held or self._closed.is_set())
                if self._closed.is_set():
                    return
                (key, item), drops = next(iter(self._held.items())), self._uncounted
            with outage:
                if drops:
                    self._producer.count_drops(drops)
                    with self._changed:
                        self._uncounted -= drops
                self._send(item)
                with self._changed:
                    if self._held.get(key) is item:  # Else a later sighting has taken its place.
                        del self._held[key]
                    self._changed.notify_all()

    def _send(self, item: Encoded | Event) -> None:
        if isinstance(item, Encoded):
            self._producer.send(item, wait=False)
        else:
            emit(self._bus, item)
