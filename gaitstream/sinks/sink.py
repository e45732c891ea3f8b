"""What MQTT and webhooks share: which events a sink gets, and in what form."""

import json
import ssl
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Protocol
from uuid import uuid4

from gaitstream.events import CameraEvent, ErasedEvent, Event, RevisedEvent
from gaitstream.settings.sinks import SinkSettings

REMEMBERED_TRACKS = 1000
"""Far more walkers than are in view at once."""
GALLERY_WAIT_S = 5.0
"""A sink waits this long for a locked gallery, then says so and tries again."""


class SinkError(Exception):
    """The receiver did not take the event. The text holds no URL or password."""

    def __init__(self, reason: str, next_step: str, retry_after_s: float = 0.0) -> None:
        super().__init__(f"{reason.rstrip('.')}. {next_step}.")
        self.retry_after_s = retry_after_s


class Sink(Protocol):
    @property
    def complaint(self) -> str | None:
        """What is wrong while events still get through, with its next step."""

    def ready(self) -> None:
        """Connect, if the sink keeps a connection and has none. Raises SinkError."""

    def send(self, events: Sequence[Event]) -> None:
        """Return once the receiver has those of the events that it wants. Raises SinkError."""

    def close(self) -> None: ...


class Filter:
    """Applies the settings that choose a sink's events and their fields."""

    def __init__(self, settings: SinkSettings) -> None:
        self._settings = settings
        self._named_early: deque[str] = deque(maxlen=REMEMBERED_TRACKS)

    def admits(self, event: Event) -> bool:
        settings = self._settings
        if not settings.takes(event.type):
            return False
        if isinstance(event, ErasedEvent):
            return True  # A late erasure is still owed.
        if not settings.watches(event.data.camera):
            return False
        if isinstance(event, CameraEvent):
            return True  # However late, or the receiver would keep the state before it.
        if event.data.old and not settings.recordings:
            return False
        if isinstance(event, RevisedEvent):
            return True  # It may take back a name that the receiver has had.
        age_s = (datetime.now(UTC) - event.time).total_seconds()
        if settings.max_age_s is not None and age_s > settings.max_age_s:
            return False
        if not settings.known_only:
            return True
        if event.type == "gaitstream.walk.identified":
            self._named_early.append(event.data.track)
        # A final "unknown" that takes back an early name must get through.
        return event.data.person is not None or event.data.track in self._named_early

    def payload(self, event: Event) -> str:
        left_out = None if self._settings.candidates else {"data": {"candidates"}}
        return event.model_dump_json(exclude=left_out)


def trial_event() -> tuple[str, str]:
    """Return the id and the JSON of an event that only shows that a sink works."""
    event = {
        "specversion": "1.0",
        "id": uuid4().hex,
        "source": "/gaitstream",
        "type": "gaitstream.test",
        "time": datetime.now(UTC).isoformat(),
        "datacontenttype": "application/json",
    }
    return event["id"], json.dumps(event | {"data": {}})


def tls_context(settings: SinkSettings) -> ssl.SSLContext:
    """Trust the authority in `ca_file`, or with none, those that the system trusts."""
    return ssl.create_default_context(cafile=settings.ca_file and settings.ca_file.expanduser())
