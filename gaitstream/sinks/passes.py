"""The messages that fire a camera's two event entities in Home Assistant."""

from collections import deque

from gaitstream.events import MissedEvent, WalkEvent
from gaitstream.sinks.sink import REMEMBERED_TRACKS
from gaitstream.sinks.states import to_payload
from gaitstream.sinks.topics import Topics

FACTS = {"person", "person_id", "reason", "camera", "direction", "crossed", "track"}


class Passes:
    """`pass` fires once at each passage's end, and `recognised` as soon as a walker has a name."""

    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._named_early: deque[tuple[str, str | None]] = deque(maxlen=REMEMBERED_TRACKS)

    def messages(self, event: WalkEvent | MissedEvent) -> dict[str, str]:
        data, messages = event.data, {}
        kind = "missed" if isinstance(event, MissedEvent) else "known" if data.person else "unknown"
        facts = {"event_type": kind, **data.model_dump(mode="json", include=FACTS)}
        early, naming = event.type == "gaitstream.walk.identified", (data.track, data.person_id)
        if data.person and (early or naming not in self._named_early):
            messages[self._topics.camera(data.camera, "recognised")] = to_payload(facts)
        if early:
            self._named_early.append(naming)
        else:
            messages[self._topics.camera(data.camera, "pass")] = to_payload(facts)
        return messages
