"""The state that MQTT retains of each person: last seen, where, and home or away."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, ValidationError

from gaitstream.gallery import people, whereabouts
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.sinks.retained import retained_days
from gaitstream.sinks.topics import Topics
from gaitstream.video.source import FILE_CAMERA


class Presence(BaseModel):
    """The payload of a person's topic. Null stands for not known."""

    person: str
    person_id: str
    last_seen: AwareDatetime | None = None
    camera: str | None = None
    presence: Literal["home", "away"] | None = None
    since: AwareDatetime | None = None


class _Fact(NamedTuple):
    time: datetime
    value: str


class PersonStates:
    """Takes walks in any order, and keeps what the latest say."""

    def __init__(self, settings: Settings) -> None:
        assert settings.mqtt is not None
        self.names: dict[str, str] = {}
        self._mqtt, self._cameras, self._days = (
            settings.mqtt,
            settings.cameras,
            retained_days(settings),
        )
        self._topics = Topics(settings.mqtt.prefix)
        self._seen: dict[str, _Fact] = {}
        self._crossed: dict[str, _Fact] = {}
        self._has_lines = any(
            line.presence for camera in self._cameras.values() for line in camera.lines.values()
        )

    def is_shown(self, person_id: str) -> bool:
        """Say whether they have a walk that has not expired. Only then is their name retained."""
        return person_id in self.names and person_id in self._seen

    def is_tracked(self, person_id: str) -> bool:
        """Say whether a line can tell that they are home. Another machine's config may have it."""
        return self._has_lines or person_id in self._crossed

    def follow(self, gallery: Gallery, held: Mapping[str, str]) -> set[str]:
        """Apply enrolments, renames, merges, erasures and expiry. Return whose state changed."""
        wanted = self._mqtt.people and self._mqtt.takes("walk.ended")
        before, self.names = self.names, people.names(gallery) if wanted else {}
        changed = {person_id for person_id, _ in before.items() ^ self.names.items()}
        gone = before.keys() - self.names.keys()
        heirs = {new for old, new in people.merged(gallery).items() if old in gone}
        for person_id in gone:
            self.forget(person_id)
        for person_id in self.names.keys() - before.keys():
            self._take_up(person_id, held.get(self._topics.presence(person_id), ""))
        for person_id in (self.names.keys() - before.keys()) | (heirs & self.names.keys()):
            self._recall(gallery, person_id)
        return changed | heirs | self._expire()

    def forget(self, person_id: str) -> None:
        for facts in (self.names, self._seen, self._crossed):
            facts.pop(person_id, None)

    def see(self, walk: Json) -> bool:
        """Take the `data` of a final verdict. Return False if it does not count."""
        person_id, camera = walk["person_id"], walk["camera"]
        if person_id not in self.names or camera == FILE_CAMERA or not self._mqtt.watches(camera):
            return False
        time = datetime.fromisoformat(walk["ended_at"])
        _keep_latest(self._seen, person_id, _Fact(time, camera))
        if presence := self._presence_after(walk):
            _keep_latest(self._crossed, person_id, _Fact(time, presence))
        return True

    def revise(self, gallery: Gallery, walk: Json) -> set[str]:
        """Take a walk away from whoever had it, and give it to its new name. Return them all."""
        time, changed = datetime.fromisoformat(walk["ended_at"]), set()
        for facts in (self._seen, self._crossed):
            for person_id in [each for each, fact in facts.items() if fact.time == time]:
                del facts[person_id]
                changed.add(person_id)
        changed |= self.names.keys() & {walk["person_id"]}
        for person_id in changed:
            self._recall(gallery, person_id)
        return changed

    def messages(self, person_id: str) -> dict[str, str]:
        state = {"person": self.names[person_id], "person_id": person_id}
        if seen := self._seen.get(person_id):
            state |= {"last_seen": seen.time.isoformat(), "camera": seen.value}
        if crossed := self._crossed.get(person_id):
            state |= {"since": crossed.time.isoformat(), "presence": crossed.value}
        return {self._topics.presence(person_id): Presence.model_validate(state).model_dump_json()}

    def _presence_after(self, walk: Json) -> str | None:
        camera = self._cameras.get(walk["camera"])
        lines = camera.lines if camera else {}
        crossed = walk.get("crossed", {}).items()
        ways = [way for name, way in crossed if name not in lines or lines[name].presence]
        return {"in": "home", "out": "away"}[ways[-1]] if ways else None

    def _take_up(self, person_id: str, payload: str) -> None:
        """Start from what the broker holds, which is all there is where no history is kept."""
        try:
            held = Presence.model_validate_json(payload)
        except ValidationError:
            return
        if held.last_seen and held.camera:
            self._seen[person_id] = _Fact(held.last_seen, held.camera)
        if held.since and held.presence:
            self._crossed[person_id] = _Fact(held.since, held.presence)

    def _recall(self, gallery: Gallery, person_id: str) -> None:
        any(self.see(walk) for walk in whereabouts.live_walks(gallery, person_id))
        crossings = whereabouts.live_walks(gallery, person_id, crossing=True)
        any(self._presence_after(walk) and self.see(walk) for walk in crossings)

    def _expire(self) -> set[str]:
        oldest, expired = datetime.now(UTC) - timedelta(self._days), set()
        for facts in (self._seen, self._crossed):
            for person_id in [each for each, fact in facts.items() if fact.time < oldest]:
                del facts[person_id]
                expired.add(person_id)
        return expired


def _keep_latest(facts: dict[str, _Fact], person_id: str, fact: _Fact) -> None:
    if person_id not in facts or fact.time >= facts[person_id].time:
        facts[person_id] = fact
