"""Ride out a time without Redis: back off, and log only its start and its end."""

import logging
import threading
import time
from types import TracebackType

from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.timing import Backoff

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 0.1
LONGEST_PAUSE_S = 2.0
"""Short enough that work resumes soon, and well before any track is swept."""


class Outage:
    """Wraps one turn of a loop. An error from Redis ends the turn with a pause, not the loop.

    outage = Outage("Recognition", stop)
    while not stop.is_set():
        with outage:
            ...
    """

    def __init__(self, who: str, stop: threading.Event) -> None:
        self._who = who
        self._stop = stop
        self._since: float | None = None
        self._backoff = Backoff(FIRST_PAUSE_S, LONGEST_PAUSE_S)

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        if isinstance(error, BUS_ERRORS):
            if self._since is None:
                self._since = time.monotonic()
                log.warning("%s is waiting for Redis: %s", self._who, error)
            self._stop.wait(self._backoff.next_s())
            return True
        if error is None and self._since is not None:
            log.info("%s has Redis again after %.0f s", self._who, time.monotonic() - self._since)
            self._since = None
            self._backoff.reset()
        return False
