"""The events that other systems receive: CloudEvents 1.0 in JSON."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Literal
from urllib.parse import quote
from uuid import uuid4

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter

SCORE_DIGITS = 4
"""Decimals kept of a score. Beyond them machines differ."""

CameraState = Literal["up", "down", "poor"]


class _Record(BaseModel):
    """Ignores fields that it does not know, so a subscriber outlives the server's upgrades."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


class NamedCandidate(_Record):
    """An enrolled person whom the walk resembles. This is not an identification."""

    person: str
    person_id: str
    score: float


class Clothing(_Record):
    """What the walker wore, and which parts of the body matched the first candidate."""

    type: int = Field(ge=1, le=5)
    """From 1 (a short top) to 5 (full length)."""
    parts: tuple[int, ...]
    """From 1 (the head) to 6 (shins and feet)."""


class Recording(_Record):
    """The file that a passage was found in."""

    id: str
    """The same whenever that file is read."""
    read_at: AwareDatetime
    """When the command that read it began."""
    time_from: str
    """What gave the time of filming: start, name, metadata, modified or reading."""
    old: bool
    """It was filmed well before it was read, so nothing should chime or change state."""


class PassageData(_Record):
    """Who passed, where and when: what every `gaitstream.walk.*` event holds."""

    person: str | None
    """The name, or null for someone unknown."""
    person_id: str | None
    """Stays the same when a person is renamed, and is never reused."""
    reason: str | None
    """Why the walker is unknown; null when named."""
    camera: str
    input: str | None
    """A file or folder as it was typed; null for a live camera."""
    track: str
    """Unique across cameras and restarts. All events of one walk share it."""
    box: tuple[int, int, int, int]
    """The position: left, top, right, bottom in pixels."""
    started_at: AwareDatetime
    ended_at: AwareDatetime
    start_s: float | None
    """Seconds into a file or folder; null for a live camera."""
    end_s: float | None
    frame_size: tuple[int, int] | None = None
    """Width and height of the upright picture, in pixels."""
    crossed: dict[str, Literal["in", "out"]] = {}
    """The camera's lines that were crossed, in order."""
    recording: Recording | None = None
    """Null for a live camera."""

    @property
    def old(self) -> bool:
        """It is from an old recording."""
        return self.recording is not None and self.recording.old


class WalkData(PassageData):
    """A walk and the verdict on it."""

    candidates: tuple[NamedCandidate, ...] = ()
    """The best few, best first. MQTT and webhooks leave them out by default."""
    score: float
    threshold: float
    cycles: int
    clothing: Clothing
    direction: str
    """left, right, towards, away or unknown."""
    path: tuple[tuple[int, int], ...] = ()
    """The feet in pixels, at even intervals from `started_at` to `ended_at`."""
    model: str
    """The version of the model that judged the walk."""


class RevisedData(WalkData):
    """A past walk with its new verdict."""

    by: Literal["person", "evidence"]
    """A person said who it was, or it was judged again after the gallery changed."""


class MissedData(PassageData):
    """Someone who gave no usable gait, and so has no name."""

    person: None = None
    person_id: None = None
    reason: str
    message: str
    """The cause and the next step, as one sentence."""


class ErasedData(_Record):
    """Whose data to erase."""

    person_id: str


class CameraData(_Record):
    """A camera's new state."""

    camera: str
    status: CameraState
    reason: str | None = None


class _Envelope(_Record):
    specversion: Literal["1.0"] = "1.0"
    id: str
    """The same on redelivery."""
    source: str
    time: AwareDatetime
    datacontenttype: Literal["application/json"] = "application/json"


class WalkEvent(_Envelope):
    """`identified` names a walker who is still in view; `ended` is final, and overrules it."""

    type: Literal["gaitstream.walk.identified", "gaitstream.walk.ended"]
    data: WalkData


class RevisedEvent(_Envelope):
    """A past walk's name changed. Nobody is passing now: `time` is that of the change."""

    type: Literal["gaitstream.walk.revised"]
    data: RevisedData


class MissedEvent(_Envelope):
    """Someone passed and gave no usable gait."""

    type: Literal["gaitstream.walk.missed"]
    data: MissedData


class ErasedEvent(_Envelope):
    """A person was erased. Subscribers should erase their own copies."""

    type: Literal["gaitstream.person.erased"]
    data: ErasedData


class CameraEvent(_Envelope):
    """A camera went down, came back, or gives walks too poor to use."""

    type: Literal["gaitstream.camera.status"]
    data: CameraData


Event = WalkEvent | RevisedEvent | MissedEvent | ErasedEvent | CameraEvent


@cache
def event_adapter() -> TypeAdapter[Event]:
    """Return the validator, and source of the JSON Schema, for any event."""
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


def event_schema() -> dict[str, Any]:
    """Return the JSON Schema that every event meets."""
    schema = event_adapter().json_schema()
    del schema["discriminator"]  # An OpenAPI keyword, which strict validators refuse.
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "gaitstream event", **schema}


def parse_event(text: bytes | str) -> Event:
    """Read one event's JSON. Raises ValueError for anything else."""
    return event_adapter().validate_json(text)


def revised_event(ended: dict[str, Any], by: str, time: datetime) -> RevisedEvent:
    """Announce the present verdict on the walk whose `walk.ended` is `ended`."""
    return RevisedEvent(
        id=f"{ended['data']['track']}-revised-{time:%Y%m%d%H%M%S%f}",
        source=ended["source"],
        type="gaitstream.walk.revised",
        time=time,
        data=RevisedData.model_validate(ended["data"] | {"by": by}),
    )


def erased_event(person_id: str) -> ErasedEvent:
    """Announce that a person was erased."""
    return ErasedEvent(
        id=f"{person_id}-erased",
        source="/gaitstream/gallery",
        type="gaitstream.person.erased",
        time=datetime.now(UTC),
        data=ErasedData(person_id=person_id),
    )


def camera_event(camera: str, status: CameraState, reason: str | None = None) -> CameraEvent:
    """Announce a camera's new state."""
    return CameraEvent(
        id=uuid4().hex,
        source=camera_source(camera),
        type="gaitstream.camera.status",
        time=datetime.now(UTC),
        data=CameraData(camera=camera, status=status, reason=reason),
    )


def camera_source(camera: str) -> str:
    return f"/gaitstream/cameras/{quote(camera, safe='')}"
