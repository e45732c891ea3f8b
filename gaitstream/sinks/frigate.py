"""Match walks to Frigate's people, and give those their names.

It works from the history and asks Frigate's API, so nothing is missed while either side is down.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from gaitstream.events import ErasedEvent, Event, RevisedEvent, WalkData
from gaitstream.frigate.api import Frigate, FrigateError, TrackedObject
from gaitstream.frigate.matching import LAG_S, in_view, match
from gaitstream.gallery import frigate as records
from gaitstream.gallery import people
from gaitstream.gallery.locks import open_impatient
from gaitstream.gallery.store import HOUR, Gallery, now
from gaitstream.settings.frigate import FrigateSettings
from gaitstream.sinks.frigate_labels import update_label
from gaitstream.sinks.sink import GALLERY_WAIT_S, SinkError

POLL_S = 2.0
"""Between looks for a walk that has just ended. For an older one it is a tenth of its age."""
REVIEW_S = 60.0
"""Between checks that Frigate answers, and that no label has outlived its walk."""
TURN_S = 2.0
"""Work on a backlog stops after this long, to look at the stream and at a request to stop."""
SETTLE_S = 5.0
"""By this long after a walk, Frigate has stored those who were in view, if it ever will."""
OTHERS_WAIT_S = 120.0
"""How long a match waits for other people's objects to end. Until then their trails lag."""
NOBODY_WAIT_S = 600.0
"""How long a walk waits for an object that Frigate stores late."""
LONGEST_STAY_S = 3600.0
"""An object is looked for from this long before a walk, and waited for this long after it."""
CATCH_UP = 24 * HOUR
"""At the start, walks from this far back are taken up."""


class FrigateSink:
    """Only the service matches walks. A passing command just clears the labels of the erased."""

    complaint: str | None = None

    def __init__(self, settings: FrigateSettings, *, service: bool) -> None:
        self._settings, self._service = settings, service
        self._frigate = Frigate(settings)
        self._waiting: dict[str, tuple[float, float]] | None = None
        """Each unmatched walk's event id, with when it came and when to look again."""
        self._outdated: set[str] = set()
        self._names: dict[str, str] = {}
        self._poll_due_s = self._review_due_s = 0.0

    @cached_property
    def _gallery(self) -> Gallery:
        return open_impatient(GALLERY_WAIT_S)

    def ready(self) -> None:
        if not self._service or time.monotonic() < self._poll_due_s:
            return
        if self._waiting is None:
            unmatched = records.unmatched(self._gallery, now() - CATCH_UP)
            self._waiting = dict.fromkeys(unmatched, (time.monotonic(), 0.0))
        with _as_sink_error():
            self._review()
            self._match(self._waiting)
            finished = self._label()
        self._poll_due_s = time.monotonic() + POLL_S if finished else 0.0

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, ErasedEvent):
                self._erase(event.data.person_id)
            elif isinstance(event, RevisedEvent):
                records.reopen(self._gallery, f"{event.data.track}-ended")
            elif event.type == "gaitstream.walk.ended" and self._waiting is not None:
                self._waiting[event.id] = time.monotonic(), 0.0

    def check(self) -> None:
        """Log in and read Frigate's config, or raise SinkError."""
        with _as_sink_error():
            self._frigate.config()

    def close(self) -> None:
        self._frigate.close()
        if "_gallery" in vars(self):
            self._gallery.close()

    def _review(self) -> None:
        names = people.names(self._gallery)
        if names != self._names or time.monotonic() >= self._review_due_s:
            self._frigate.config()
            self._outdated = records.outdated(self._gallery)
            self._names, self._review_due_s = names, time.monotonic() + REVIEW_S

    def _match(self, waiting: dict[str, tuple[float, float]]) -> None:
        moment_s = time.monotonic()
        due = {event_id for event_id, (_, due_s) in waiting.items() if due_s <= moment_s}
        by_camera: dict[str, dict[str, WalkData]] = {}
        for event in records.events(self._gallery, due):
            due.remove(event["id"])
            walk = WalkData.model_validate(event["data"])
            ours = not self._settings.cameras or walk.camera in self._settings.cameras
            if ours and walk.path and walk.input is None:
                by_camera.setdefault(walk.camera, {})[event["id"]] = walk
            else:
                del waiting[event["id"]]
        for event_id in due:  # The history lacks it: it is behind, or the walk was erased.
            if moment_s - waiting[event_id][0] > NOBODY_WAIT_S:
                del waiting[event_id]
        for camera, walks in by_camera.items():
            after = min(walk.started_at.timestamp() for walk in walks.values()) - LONGEST_STAY_S
            before = max(walk.ended_at.timestamp() for walk in walks.values()) + LAG_S
            seen = list(self._frigate.people(camera, after, before))
            for event_id, walk in walks.items():
                age_s = time.time() - walk.ended_at.timestamp()
                if self._decide(event_id, walk, in_view(walk, seen), age_s):
                    del waiting[event_id]
                else:
                    waiting[event_id] = waiting[event_id][0], moment_s + age_s / 10

    def _decide(
        self, event_id: str, walk: WalkData, present: list[TrackedObject], age_s: float
    ) -> bool:
        """Record the walk's object or that it has none, unless it is too early to say."""
        found = match(walk, present)
        others_go_on = any(each.end_time is None for each in present if each is not found)
        if found:
            wait_s = OTHERS_WAIT_S if others_go_on else SETTLE_S
        else:
            wait_s = LONGEST_STAY_S if others_go_on else NOBODY_WAIT_S
        if age_s >= wait_s:
            records.decide(self._gallery, event_id, found.id if found else None)
        return age_s >= wait_s

    def _label(self) -> bool:
        """Return False if there is more to do at once."""
        deadline_s, done = time.monotonic() + TURN_S, False
        for object_id in sorted(self._outdated | records.unsettled(self._gallery)):
            if done and time.monotonic() > deadline_s:
                return False
            if update_label(self._gallery, self._frigate, object_id, write=self._settings.labels):
                self._outdated.discard(object_id)
                done = True
        return True

    def _erase(self, person_id: str) -> None:
        with _as_sink_error():
            for object_id in records.labelled_as(self._gallery, person_id):
                update_label(self._gallery, self._frigate, object_id, write=self._settings.labels)


@contextmanager
def _as_sink_error() -> Iterator[None]:
    try:
        yield
    except FrigateError as error:
        raise SinkError(error.reason, error.next_step, error.retry_after_s) from None
