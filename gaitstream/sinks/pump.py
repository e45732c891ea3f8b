"""Move events from one subscription to one sink, retrying for as long as it takes."""

import logging
import math
import random
import threading
import time
from contextlib import closing

from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import Subscription
from gaitstream.errors import SetupError
from gaitstream.gallery.store import StorageError
from gaitstream.sinks.sink import Sink, SinkError
from gaitstream.timing import Backoff

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 30.0
"""A receiver that comes back hears from us within this time."""
DRAIN_S = 5.0
"""After a stop, how long to go on with events that are already there. The rest wait in Redis."""
LOCKED = "The gallery is locked. Close any other program that has gallery.sqlite3 open."


class Pump:
    """Delivers in order and at least once. `batch` events go to the sink at a time."""

    def __init__(self, name: str, subscription: Subscription, sink: Sink, batch: int = 1) -> None:
        self.name = name
        self._failure: str | None = None
        self._subscription = subscription
        self._sink = sink
        self._batch = batch
        self._backoff = Backoff(FIRST_PAUSE_S, LONGEST_PAUSE_S)

    @property
    def problem(self) -> str | None:
        """What is wrong with the sink, and the next step."""
        text = self._failure or self._sink.complaint
        return text and f"{self.name}: {text}"

    def run(self, stop: threading.Event) -> None:
        outage = Outage(self.name, stop)
        with closing(self._sink):
            while not stop.is_set():
                with outage:
                    self._turn(stop)
            deadline = time.monotonic() + DRAIN_S
            with outage:
                while not self._failure and time.monotonic() < deadline and self._turn(stop):
                    pass

    def _turn(self, stop: threading.Event) -> bool:
        """Return whether anything was delivered."""
        try:
            self._sink.ready()
            deliveries = self._subscription.read(wait=not stop.is_set(), count=self._batch)
            if deliveries:
                self._sink.send([delivery.event for delivery in deliveries])
        except SinkError as error:
            self._pause(str(error), error.retry_after_s, stop)
            return False
        except (StorageError, SetupError, OSError) as error:
            self._pause(storage_problem(error), 0, stop)
            return False
        if self._failure is not None:
            log.info("%s works again", self.name)
        self._failure = None
        self._backoff.reset()
        self._subscription.acknowledge(*(delivery.position for delivery in deliveries))
        return bool(deliveries)

    def _pause(self, failure: str, asked_s: float, stop: threading.Event) -> None:
        if self._failure is None or math.isinf(asked_s):
            log.warning("%s failed, and its events wait: %s", self.name, failure)
        self._failure = failure
        # Read the event again rather than hold it: its person may be erased meanwhile.
        self._subscription.rewind()
        pause_s = max(asked_s, self._backoff.next_s() * random.uniform(0.8, 1.0))
        stop.wait(None if math.isinf(pause_s) else pause_s)


def storage_problem(error: Exception) -> str:
    """Word a failure to use the state folder, with its next step."""
    if isinstance(error, SetupError):
        return str(error)
    if "locked" in str(error):
        return LOCKED
    return f"Cannot write in the state folder: {error}. Check that its disk has room."
