"""The recognition side of the queue."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from gaitstream.bus.connection import BLOCK_MS, Bus
from gaitstream.bus.gei import MAX_GEI_BYTES, with_gei
from gaitstream.bus.messages import MAX_MESSAGE_BYTES, decode_sighting
from gaitstream.events import WalkEvent
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings

BATCH = 16
"""Messages taken at once, if that many wait. Never waited for, so it adds no delay."""
MAX_REASON_CHARS = 300


class Message(NamedTuple):
    id: bytes
    final: bool
    """The sweep has made this its track's last message."""
    payload: bytes
    gei: bytes

    def sighting(self) -> Sighting:
        """Decode it, or raise FormatError."""
        sent = decode_sighting(self.payload)
        return replace(sent, walk=with_gei(sent.walk, self.gei), last=sent.last or self.final)

    @property
    def queued_ms(self) -> int:
        return int(self.id.partition(b"-")[0])


class Outcome(NamedTuple):
    """What a worker made of a message."""

    id: bytes
    last: int
    event: str
    """As JSON: the final event if `last`; otherwise `identified`, or nothing."""
    person_id: str
    keep: int
    """Its silhouettes may be passed on to the gallery."""

    @classmethod
    def of(cls, message: Message, last: bool, event: WalkEvent | None, keep: bool = True) -> Self:
        if event is None:
            return cls(message.id, int(last), "", "", 0)
        return cls(
            message.id, int(last), event.model_dump_json(), event.data.person_id or "", int(keep)
        )


class Consumer:
    """One member of the consumer group.

    `take` and `settle` name the worker's model, and do nothing unless it is the published one.
    """

    def __init__(self, bus: Bus, settings: Settings, name: str) -> None:
        self._bus = bus
        self._settings = settings.redis
        self._keep_walks = settings.history.silhouette_hours > 0
        self._name = name

    def take(self, model_version: str) -> list[Message] | None:
        """Return a dead worker's message or else new ones, or None for an outdated model."""
        reclaim_ms = round(self._settings.reclaim_s * 1000)
        limits = (BATCH, reclaim_ms, MAX_MESSAGE_BYTES, MAX_GEI_BYTES)
        taken = self._bus.script("take", self._name, model_version, *limits)
        if taken is None:
            return None
        return [Message(id_, final == b"1", *rest) for id_, final, *rest in taken]

    def wait(self) -> None:
        """Return when there may be something to take, or after BLOCK_MS."""
        self._bus.redis.blpop([self._bus.keys.wakeup], BLOCK_MS / 1000)

    def settle(self, model_version: str, outcomes: Sequence[Outcome]) -> bool:
        """Acknowledge the messages and emit their events, or return False for an outdated model."""
        arguments = (field for outcome in outcomes for field in outcome)
        options = (self._settings.events_size, int(self._keep_walks))
        return bool(self._bus.script("settle", model_version, *options, *arguments))

    def set_aside(self, message: Message, reason: str) -> None:
        self._bus.script("aside", message.id, reason[:MAX_REASON_CHARS].encode(errors="replace"))

    def tidy(self) -> None:
        """Sweep silent tracks, and drop what has expired."""
        self._bus.script("tidy", round(self._settings.sweep_s * 1000), self._settings.queue_size)

    def backlog(self) -> int:
        """Return how many messages are queued or pending, over all workers."""
        return int(self._bus.redis.xlen(self._bus.keys.cycles))
