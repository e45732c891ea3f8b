"""The bodies of the API's requests and answers, from which /openapi.json is made."""

from datetime import date
from typing import Literal, Self

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from gaitstream.enrolment import answers
from gaitstream.enrolment.changes import Taken
from gaitstream.events import CameraEvent, MissedEvent, RevisedData, WalkData, WalkEvent
from gaitstream.gallery.history import Kept
from gaitstream.gallery.people import Person
from gaitstream.gallery.review import Group
from gaitstream.workers.health import Health


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Question(BaseModel):
    """Refuses unknown fields, so that a misspelt filter or expiry date is never just ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Problem(Answer):
    detail: str
    """What was wrong and what to do next, in one line."""
    person_id: str | None = None
    """If a name is in use: whose it is."""
    taken: list[Taken] | None = None
    """If nothing could be enrolled: the walks that are someone else's."""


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


class Merge(Question):
    into: str
    """The id of the person who stays."""


class WalkChange(Question):
    person_id: str | None = None
    """Give the walk to this person."""
    checked: Literal[True] | None = None
    """The walk is right, so the advice is to stop doubting it."""


class Enrolee(Question):
    name: str | None = None
    """A new name makes a new person. An enrolled one adds to that person."""
    new: bool = False
    """Refuse a name that is enrolled."""
    person_id: str | None = None
    """In place of `name`: add to this person, whatever they are called by now."""
    consent: str | None = None
    expires_on: date | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.name is None) == (self.person_id is None):
            raise ValueError("Give one of name and person_id")
        return self


class Upload(Enrolee):
    videos: list[UploadFile]
    """Clips in which the person walks alone."""
    ticket: str | None = Field(default=None, max_length=64)
    """Any text that is unique to this upload, by which it can be cancelled."""


class Said(Question):
    tracks: list[str] = Field(min_length=1, max_length=1000)
    answer: answers.Answer
    """`undo` takes back every answer about the walks, or with `person_id`, a `no` to them."""
    person_id: str | None = None

    @model_validator(mode="after")
    def _about_someone(self) -> Self:
        if self.answer != "undo" and (self.person_id is None) != (self.answer == "nobody"):
            raise ValueError("Give person_id with yes and no, and leave it out with nobody")
        return self


class ReviewPage(Answer):
    waiting: int
    groups: list[Group]


class Someone(Answer):
    person_id: str | None
    person: str | None


class Original(Someone):
    reason: str | None
    score: float
    threshold: float
    model: str


class CorrectedData(RevisedData):
    original: Original
    """The verdict that the walk first had."""


class PastWalk(WalkEvent):
    data: CorrectedData | WalkData = Field(union_mode="left_to_right")


class HistoryPage(Answer):
    events: list[PastWalk | MissedEvent | CameraEvent]
    """Newest first, with people's present names."""
    next: str | None
    """The `cursor` of the following page; null on the last."""
    kept: dict[str, Kept]
    """The tracks on this page whose silhouettes are still kept."""
    likely: dict[str, Someone]
    """Whom a review would ask about, for the unknown ones among those."""
    links: dict[str, str]
    """Each track's moment in the user's recorder, from Frigate or its camera's `link`."""
    snapshot_links: dict[str, str]
    """Each track's snapshot in Frigate."""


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
