"""A reader's place in the events stream."""

import logging
from typing import NamedTuple

from gaitstream.bus.connection import BLOCK_MS, BUS_ERRORS, Bus, Entry, entries
from gaitstream.events import Event, parse_event

log = logging.getLogger(__name__)

BATCH = 100
"""Events read at once."""
OLDEST = "0-0"
"""The position before every event."""
CONSUMER = "subscriber"
"""One name for each group, so that a restarted reader finds what it left unfinished."""


class Delivery(NamedTuple):
    position: str
    """The entry's id in the stream."""
    event: Event


def latest_position(bus: Bus, up_to: str = "+") -> str:
    """Return the position of the newest event that is not after `up_to`, or else OLDEST."""
    newest = bus.redis.xrevrange(bus.keys.events, up_to, count=1)
    return newest[0][0].decode() if newest else OLDEST


class Subscription:
    """Reads events in order, from now or from the position `after`.

    With a `name`, Redis keeps the place: the same name later resumes at the first event that
    was not acknowledged, whatever `after` says. With `own_only`, it skips what other processes
    than this `run` sent.
    """

    def __init__(
        self, bus: Bus, name: str | None = None, after: str | None = None, *, own_only: bool = False
    ) -> None:
        self.overtaken = False
        """With no name: events were trimmed before they were read."""
        self._origin = bus.origin.encode() if own_only else None
        self._size = bus.settings.events_size
        self._redis, self._script = bus.redis, bus.script
        self._stream = bus.keys.events
        self._name = name
        self._rereading = True
        self._position = latest_position(bus) if after is None else after
        if name is not None:
            self._join(self._position)

    def read(self, *, wait: bool = True, count: int = BATCH) -> list[Delivery]:
        """Return the next events. With `wait`, allow up to BLOCK_MS for the first to come."""
        while found := self._fetch(BLOCK_MS if wait else None, count):
            deliveries = []
            for id_, fields in found:
                if self._origin and fields.get(b"origin") != self._origin:
                    continue
                try:
                    deliveries.append(Delivery(id_.decode(), parse_event(fields[b"event"])))
                except (KeyError, ValueError):
                    if fields:  # With none, it was erased or expired after it was first read.
                        log.warning("Skipped event %s: this release cannot read it", id_.decode())
                    self.acknowledge(id_.decode())
            if deliveries:
                return deliveries
            wait = False
        return []

    def acknowledge(self, *positions: str) -> None:
        """Mark events as dealt with."""
        if self._name is not None and positions:
            self._redis.xack(self._stream, self._name, *positions)

    def rewind(self) -> None:
        """Make a named subscription read again what it has not acknowledged."""
        self._rereading = True

    def _fetch(self, block_ms: int | None, count: int) -> list[Entry]:
        if self._name is None:
            found = entries(self._redis.xread({self._stream: self._position}, count, block_ms))
            if (
                len(found) >= min(count, self._size)
                and self._redis.xlen(self._stream) >= self._size
            ):
                self.overtaken |= not self._redis.xrange(self._stream, "-", self._position, 1)
            if found:
                self._position = found[-1][0].decode()
            return found
        try:
            # Pending entries come first. They are looked for again whenever nothing is new,
            # since the client may have repeated a read whose reply was lost.
            if self._rereading and (pending := self._read_group("0", count, None)):
                return pending
            found = self._read_group(">", count, block_ms)
        except BUS_ERRORS as error:
            self.rewind()
            if getattr(error, "status_code", None) not in ("NOGROUP", "UNBLOCKED"):
                raise
            self._join(OLDEST)  # Redis was emptied, so all that it holds now is new.
            return self._read_group(">", count, None)
        self._rereading = not found
        return found

    def _read_group(self, start: str, count: int, block_ms: int | None) -> list[Entry]:
        streams = {self._stream: start}
        return entries(self._redis.xreadgroup(self._name, CONSUMER, streams, count, block_ms))

    def _join(self, after: str) -> None:
        self._script("join", self._name or "", after)
