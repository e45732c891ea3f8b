"""The ingest side of the queue."""

import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Self

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.bus.erased_names import ErasedNames
from gaitstream.bus.gei import encode_gei
from gaitstream.bus.messages import encode_sighting
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings

FULL_PAUSE_S = 0.1
"""How often a file looks for room in a full queue."""
LAST_MESSAGE_RESERVE = 0.1
"""Extra room, as a share of the queue, for live tracks' last messages: each is a final event."""
KEEP_ALIVES_PER_SWEEP = 6
"""Several can be missed before a track is swept."""
LONGEST_SILENCE_S = 3600.0
"""A track with no cycle for this long has been lost by its camera, and is left to the sweep."""
QUEUED, OUTDATED = 1, -1
"""Answers of `lua/send.lua`. The third, 0, is a full queue."""


class Encoded(NamedTuple):
    """A sighting that is ready to be queued. It takes an eighth of the memory."""

    track: str
    sequence: int
    last: bool
    payload: bytes
    gei: bytes

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        return cls(
            sighting.track,
            sighting.sequence,
            sighting.last,
            encode_sighting(sighting),
            encode_gei(sighting.walk),
        )


def has_open_tracks(bus: Bus) -> bool:
    """Say whether a track that was sent under this origin still lacks its final event."""
    return any(bus.redis.zscan_iter(bus.keys.open, f"{bus.origin}/*", 1000))


class Producer:
    """Queues sightings. Threads may share one.

    Until it is closed, it sends keep-alives for its unfinished tracks, so that the sweep does not
    end the track of a walker who only stands still.
    """

    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus = bus
        self._settings = settings.redis
        self._last_sent: dict[str, float] = {}
        self._started_ms = 0
        self._erased: ErasedNames | None = None
        self._closed = threading.Event()
        with suppress(*BUS_ERRORS):
            self._started_ms = ErasedNames(bus).latest_ms + 1
        threading.Thread(target=self._keep_alive, name="keep-alive", daemon=True).start()

    def send(
        self, sighting: Sighting | Encoded, wait: bool, stop: threading.Event | None = None
    ) -> bool:
        """Queue the sighting and return True, unless the queue is full.

        Then, with `wait`, block until there is room, or return False once `stop` is set.
        Without it, count a drop and return False. After one of BUS_ERRORS, send it again: a
        message that arrives twice gives no second event.
        """
        limit = self._settings.queue_size
        if sighting.last and not wait:
            limit += int(limit * LAST_MESSAGE_RESERVE)
        self._last_sent[sighting.track] = time.monotonic()
        fields = self._fields(sighting)
        while (outcome := self._bus.script("send", limit, int(wait), *fields)) != QUEUED:
            if outcome == OUTDATED:
                self._erased = ErasedNames(self._bus)
                fields = self._fields(sighting)
            elif not wait or (stop or self._closed).wait(FULL_PAUSE_S):
                break
        if sighting.last:
            self.abandon(sighting.track)
        return bool(outcome == QUEUED)

    def redact(self, path: str | None) -> str | None:
        """Take out of a file's path the names that were erased since this producer started."""
        return path and ErasedNames(self._bus).redact(path, self._started_ms)

    def _fields(self, sighting: Sighting | Encoded) -> tuple[str | bytes | int, ...]:
        """Redact by the erasures that are known here. Redis says if there is a later one."""
        known: tuple[int, ...] = ()
        if isinstance(sighting, Sighting):
            if sighting.input:
                erased = self._erased or ErasedNames(self._bus)
                sighting = replace(sighting, input=erased.redact(sighting.input, self._started_ms))
                self._erased, known = erased, (erased.latest_ms,)
            sighting = Encoded.of(sighting)
        track, sequence, _, payload, gei = sighting
        return self._bus.origin, track, sequence, payload, gei, *known

    def abandon(self, track: str) -> None:
        """Leave a track to the sweep, as its last sighting will never be sent. Needs no Redis."""
        self._last_sent.pop(track, None)

    def count_drops(self, count: int) -> None:
        """Add sightings that were dropped before they reached Redis to the totals."""
        self._bus.script("drop", count)

    def close(self) -> None:
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keep_alive(self) -> None:
        while not self._closed.wait(self._settings.sweep_s / KEEP_ALIVES_PER_SWEEP):
            for track, sent in self._last_sent.copy().items():
                if time.monotonic() - sent > LONGEST_SILENCE_S:
                    self.abandon(track)
            if tracks := list(self._last_sent):
                with suppress(*BUS_ERRORS):  # `send` reports an outage to the caller.
                    self._bus.script("keep_alive", self._bus.origin, *tracks)
