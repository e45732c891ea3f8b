"""The bodies of the API's requests and answers, from which /openapi.json is made."""

from datetime import date, datetime

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from gaitstream.bus.events import CameraEvent, WalkEvent
from gaitstream.recognition.advice import Advice
from gaitstream.service.status import Snapshot


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Question(BaseModel):
    """Refuses unknown fields, so that a misspelt filter or expiry date is never just ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Problem(Answer):
    detail: str
    """What was wrong and what to do next, in one line."""


class About(Answer):
    version: str
    max_upload_mb: int
    part_cuts: list[float]
    """Part n of `clothing.parts` lies between cuts n - 1 and n, as shares of a GEI's height."""


class Status(Answer):
    healthy: bool
    problems: list[str]
    pipeline: Snapshot | None
    """What `gaitstream status --json` prints; null when there is no Redis to ask."""


class Person(Answer):
    id: str
    """Never changes, and is never given to anyone else."""
    name: str
    consent: str | None
    expires_on: date | None
    """The last day before the person is erased, in the server's time zone."""
    enrolled_at: datetime
    walks: int
    directions: list[str]
    cameras: list[str]


class EnrolledWalk(Answer):
    id: int
    camera: str
    source: str | None
    """The name of the file that it came from."""
    direction: str
    cycles: int
    enrolled_at: datetime
    track: str | None
    """The track of the events that it came from."""


class PersonChange(Question):
    """A field that is left out stays as it is. null removes a note or a date."""

    name: str | None = None
    consent: str | None = None
    expires_on: date | None = None


class Changed(Answer):
    warning: str | None
    """The change is saved. This says what has not reached Redis yet, if anything."""


class ChangedPerson(Changed):
    person: Person


class Enrolee(Question):
    name: str
    """A new name makes a new person. An enrolled one adds to that person."""
    consent: str | None = None
    expires_on: date | None = None


class Upload(Enrolee):
    videos: list[UploadFile]
    """Clips in which the person walks alone."""


class Added(Answer):
    person: Person
    walks: int
    new: bool
    """The person was not enrolled before."""


class Enrolment(Changed):
    added: list[Added]
    refused: list[str]
    """Why each unusable video was left out."""
    repeated: list[str]
    """Walks that the person already had."""
    advice: list[Advice]


class KeptWalk(Answer):
    alone: bool
    """Nobody else was in view, so the walk can be enrolled."""


class HistoryPage(Answer):
    events: list[WalkEvent | CameraEvent]
    """Newest first, with people's present names."""
    next: str | None
    """The `cursor` of the following page; null on the last."""
    kept: dict[str, KeptWalk]
    """The tracks on this page whose silhouettes are still kept."""


class Track(Answer):
    id: str
    """As `track` in events."""
    box: tuple[int, int, int, int]
    """Left, top, right, bottom in the picture's pixels."""


class Picture(Answer):
    camera: str
    jpeg: str = Field(json_schema_extra={"contentEncoding": "base64"})
    width: int
    height: int
    tracks: list[Track]
