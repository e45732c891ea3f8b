"""The bodies of the API's requests and answers, from which /openapi.json is made."""

from datetime import date

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from gaitstream.events import CameraEvent, MissedEvent, WalkEvent
from gaitstream.gallery.people import Person
from gaitstream.workers.health import Health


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
    pipeline: Health | None
    """What `gaitstream status --json` prints; null when there is no Redis to ask."""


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
    ticket: str | None = Field(default=None, max_length=64)
    """Any text that is unique to this upload, by which it can be cancelled."""


class KeptWalk(Answer):
    alone: bool
    """Nobody else was in view, so the walk can be enrolled."""


class HistoryPage(Answer):
    events: list[WalkEvent | MissedEvent | CameraEvent]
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
