"""What MQTT and webhooks share: which events a sink gets, and in what form."""

from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Protocol

from gaitstream.events import ErasedEvent, Event, WalkEvent
from gaitstream.settings.sinks import SinkSettings

REMEMBERED_TRACKS = 1000
"""Far more walkers than are in view at once."""


class SinkError(Exception):
    """The receiver did not take the event. The text holds no URL or password."""

    def __init__(self, reason: str, retry_after_s: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_after_s = retry_after_s


class Sink(Protocol):
    def ready(self) -> None:
        """Connect, if the sink keeps a connection and has none. Raises SinkError."""

    def send(self, events: Sequence[Event]) -> None:
        """Return once the receiver has those of the events that it wants. Raises SinkError."""

    def close(self) -> None: ...


class Filter:
    """Applies a sink's `cameras`, `types`, `known_only`, `max_age_s` and `candidates`."""

    def __init__(self, settings: SinkSettings) -> None:
        self._settings = settings
        self._named_early: deque[str] = deque(maxlen=REMEMBERED_TRACKS)

    def admits(self, event: Event) -> bool:
        settings = self._settings
        if settings.types and event.type.removeprefix("gaitstream.") not in settings.types:
            return False
        if isinstance(event, ErasedEvent):
            return True  # A late erasure is still owed.
        if settings.cameras and event.data.camera not in settings.cameras:
            return False
        age_s = (datetime.now(UTC) - event.time).total_seconds()
        if settings.max_age_s is not None and age_s > settings.max_age_s:
            return False
        if not (settings.known_only and isinstance(event, WalkEvent)):
            return True
        if event.type == "gaitstream.walk.identified":
            self._named_early.append(event.data.track)
        # A final "unknown" that takes back an early name must get through.
        return event.data.person is not None or event.data.track in self._named_early

    def payload(self, event: Event) -> str:
        left_out = None if self._settings.candidates else {"data": {"candidates"}}
        return event.model_dump_json(exclude=left_out)
