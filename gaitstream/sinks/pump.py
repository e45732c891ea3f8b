"""Move events from one subscription to one sink, retrying for as long as it takes."""

import logging
import random
import threading
import time

from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import Subscription
from gaitstream.sinks.sink import Sink, SinkError
from gaitstream.timing import Backoff

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 30.0
"""A receiver that comes back hears from us within this time."""
DRAIN_S = 5.0
"""After a stop, how long to go on with events that are already there. The rest wait in Redis."""


class Pump:
    """Delivers in order and at least once. `batch` events go to the sink at a time."""

    def __init__(self, name: str, subscription: Subscription, sink: Sink, batch: int = 1) -> None:
        self.name = name
        self.problem: str | None = None
        """Why the sink is failing, while it is."""
        self._subscription = subscription
        self._sink = sink
        self._batch = batch
        self._backoff = Backoff(FIRST_PAUSE_S, LONGEST_PAUSE_S)

    def run(self, stop: threading.Event) -> None:
        outage = Outage(self.name, stop)
        try:
            while not stop.is_set():
                with outage:
                    self._turn(stop)
            deadline = time.monotonic() + DRAIN_S
            with outage:
                while not self.problem and time.monotonic() < deadline and self._turn(stop):
                    pass
        finally:
            self._sink.close()

    def _turn(self, stop: threading.Event) -> bool:
        """Return whether anything was delivered."""
        try:
            self._sink.ready()
            deliveries = self._subscription.read(wait=not stop.is_set(), count=self._batch)
            if deliveries:
                self._sink.send([delivery.event for delivery in deliveries])
        except SinkError as error:
            if self.problem is None:
                log.warning("%s failed, and will be retried: %s", self.name, error)
            self.problem = f"{self.name}: {error}"
            # Read the event again rather than hold it: its person may be erased meanwhile.
            self._subscription.rewind()
            stop.wait(max(error.retry_after_s, self._backoff.next_s() * random.uniform(0.8, 1.0)))
            return False
        if self.problem is not None:
            log.info("%s works again", self.name)
        self.problem = None
        self._backoff.reset()
        self._subscription.acknowledge(*(delivery.position for delivery in deliveries))
        return bool(deliveries)
