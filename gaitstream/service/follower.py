"""Hand the events of a `run` to its caller."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from gaitstream.bus.connection import BLOCK_MS, Bus, Entry, entries
from gaitstream.bus.events import Event, parse_event
from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import latest_position

log = logging.getLogger(__name__)

BATCH = 500


class Follower:
    """Reads from now on, in a thread, so that a slow reader does not hold up supervision.

    With `own_only` it skips what other processes sent to the same server. On leaving, it passes
    on what is left in the stream, and raises whatever `on_event` raised.
    """

    def __init__(self, bus: Bus, on_event: Callable[[Event], None], *, own_only: bool) -> None:
        self.error: Exception | None = None
        self.overtaken = False
        """Events were trimmed before they were read."""
        self._bus, self._on_event, self._own_only = bus, on_event, own_only
        self._position = latest_position(bus).encode()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        if self.error and kind is None:
            raise self.error

    def _follow(self) -> None:
        outage = Outage("Printing", self._closing)
        try:
            while True:
                closing, found = self._closing.is_set(), []
                with outage:
                    found = self._read(None if closing else BLOCK_MS)
                for self._position, fields in found:
                    self._pass_on(fields)
                if closing and len(found) < BATCH:
                    return
        except Exception as error:
            self.error = error

    def _read(self, block_ms: int | None) -> list[Entry]:
        redis, stream = self._bus.redis, self._bus.keys.events
        found = entries(redis.xread({stream: self._position}, BATCH, block_ms))
        behind = len(found) >= min(BATCH, self._bus.settings.events_size)
        if behind and not self.overtaken and redis.xlen(stream) >= self._bus.settings.events_size:
            self.overtaken = not redis.xrange(stream, "-", self._position, count=1)
            if self.overtaken:
                log.error("The output fell a whole stream behind, so it may lack some events")
        return found

    def _pass_on(self, fields: dict[bytes, bytes]) -> None:
        if self._own_only and fields.get(b"origin") != self._bus.origin.encode():
            return
        event = None
        with suppress(KeyError, ValueError):  # Another program's entry, or a later release's.
            event = parse_event(fields[b"event"])
        if event is not None:
            self._on_event(event)
