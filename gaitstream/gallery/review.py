"""The questions of a review: unknown walks, grouped by the enrolled person whom they resemble."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from gaitstream.gallery import history, people, revisions, suggestions
from gaitstream.gallery.history import Kept
from gaitstream.gallery.store import Gallery

PEOPLE = 10
WALKS_EACH = 12
"""As many as can be checked at a glance. The answer to those names most of the others."""


@dataclass(frozen=True)
class Question:
    track: str
    time: datetime
    started_at: datetime
    camera: str
    input: str | None
    direction: str
    kept: Kept
    suggested_by: str | None
    """The other system that gave the name; null for the recogniser."""


@dataclass(frozen=True)
class Group:
    person_id: str
    person: str
    waiting: int
    """How many walks may be theirs."""
    walks: list[Question]
    """The most instructive of those, first."""


@dataclass(frozen=True)
class Review:
    waiting: int
    groups: list[Group]
    """Those with the most walks first."""


def review(gallery: Gallery, most_people: int = PEOPLE, walks_each: int = WALKS_EACH) -> Review:
    """Return what to ask. It reads the suggestions as they stand, and judges nothing."""
    with gallery.transaction(write=False):
        counts, names = suggestions.counts(gallery), people.names(gallery)
        groups = [
            Group(person_id, names[person_id], waiting, _questions(gallery, person_id, walks_each))
            for person_id, waiting in islice(counts.items(), most_people)
        ]
    return Review(sum(counts.values()), groups)


def _questions(gallery: Gallery, person_id: str, limit: int) -> list[Question]:
    chosen = suggestions.most_instructive(gallery, person_id, limit)
    kept = history.kept_tracks(gallery, [one.track for one in chosen])
    questions = []
    for track, _, suggested_by in chosen:
        if event := revisions.stored(gallery, track):
            data = event["data"]
            times = map(datetime.fromisoformat, (event["time"], data["started_at"]))
            place = data["camera"], data["input"], data["direction"]
            questions.append(
                Question(track, next(times), next(times), *place, kept[track], suggested_by)
            )
    return questions
