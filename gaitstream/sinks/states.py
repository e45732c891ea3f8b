"""The states that MQTT retains: each camera's status and its last walk."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from gaitstream.events import WalkData
from gaitstream.gallery import deliveries, history, people
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery
from gaitstream.settings.sinks import MqttSettings
from gaitstream.sinks.topics import Topics

WALK_FACTS = (
    "person",
    "person_id",
    "reason",
    "score",
    "threshold",
    "direction",
    "ended_at",
    "track",
)
"""What the `walk` topic holds, and Home Assistant shows as attributes."""
LONG_AGO = datetime.min.replace(tzinfo=UTC)


class CameraStates:
    """`walks` holds an empty object for a camera whose last walk was erased or has expired."""

    def __init__(self, settings: MqttSettings) -> None:
        self.names: set[str] = set()
        self.statuses: dict[str, str] = {}
        self.walks: dict[str, Json] = {}
        self._settings = settings
        self._topics = Topics(settings.prefix)

    def recall(self, camera: str, gallery: Gallery, held: Mapping[str, str]) -> None:
        """Take up a camera, with the later of the walks that the broker and the history have."""
        self.names.add(camera)
        walk = read_walk(held.get(self._topics.camera(camera, "walk")))
        if walk != {} and self._settings.takes("walk.ended"):
            where = history.Filter(
                camera=camera, type="walk", known=self._settings.known_only or None
            )
            for event in history.page(gallery, where, limit=1).events:
                old = (event["data"].get("recording") or {}).get("old")
                if not old and (walk is None or ended_at(event["data"]) >= ended_at(walk)):
                    walk = _facts(event["data"])
        if walk is not None:
            self.walks[camera] = walk

    def see(self, walk: WalkData) -> None:
        self.walks[walk.camera] = _facts(walk.model_dump(mode="json", include=set(WALK_FACTS)))

    def revise(self, walk: WalkData) -> bool:
        """Take a past walk's new name, and return whether it is its camera's last."""
        if last := self.walks.get(walk.camera, {}).get("track") == walk.track:
            self.see(walk)
        return last

    def forget(self, person_id: str) -> set[str]:
        """Take the person out, and return the cameras that showed them.

        The topics are overwritten, not deleted, so that Home Assistant loses the name too.
        """
        shown = {name for name, walk in self.walks.items() if walk.get("person_id") == person_id}
        self.walks |= {name: {} for name in shown}
        return shown

    def follow(self, gallery: Gallery, days: float) -> set[str]:
        """Apply renames, merges, erasures and expiry. Return the cameras that changed."""
        names, merged, before = people.names(gallery), people.merged(gallery), dict(self.walks)
        oldest = datetime.now(UTC) - timedelta(days)
        for camera, walk in before.items():
            person_id = walk.get("person_id")
            if ended_at(walk) < oldest or (person_id and deliveries.is_erased(gallery, person_id)):
                self.walks[camera] = {}
            elif (person_id := merged.get(person_id or "", person_id)) in names:
                self.walks[camera] = walk | {"person": names[person_id], "person_id": person_id}
        return {camera for camera, walk in before.items() if walk != self.walks[camera]}

    def messages(self, camera: str) -> dict[str, str]:
        messages = {}
        if camera in self.statuses and self._settings.takes("camera.status"):
            messages[self._topics.camera(camera, "status")] = self.statuses[camera]
        if (walk := self.walks.get(camera)) is not None:
            messages[self._topics.camera(camera, "walk")] = to_payload(walk)
            messages[self._topics.camera(camera, "person")] = walk.get("person") or "unknown"
        return messages


def to_payload(facts: Json) -> str:
    return json.dumps(facts, ensure_ascii=False, separators=(",", ":"))


def read_walk(payload: str | None) -> Json | None:
    """Return what a `walk` topic holds, or None if that is not a walk. Others may write there."""
    try:
        walk = json.loads(payload or "")
        ended_at(walk)
        texts = (walk.get("person"), walk.get("person_id"))
        return dict(walk) if all(isinstance(text, str | None) for text in texts) else None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None


def ended_at(walk: Json) -> datetime:
    return datetime.fromisoformat(walk["ended_at"]).astimezone(UTC) if walk else LONG_AGO


def _facts(data: Json) -> Json:
    return {key: data[key] for key in WALK_FACTS}
