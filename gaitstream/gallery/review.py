"""The questions of a review: unknown walks, grouped by the enrolled person whom they resemble."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from gaitstream.gallery import history, people, revisions, suggestions
from gaitstream.gallery.history import Kept
from gaitstream.gallery.links import links_to
from gaitstream.gallery.store import Gallery

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings

PEOPLE = 10
WALKS_EACH = 12
"""As many as can be checked at a glance. The answer to those names most of the others."""


@dataclass(frozen=True)
class Question:
    track: str
    time: datetime
    camera: str
    input: str | None
    direction: str
    kept: Kept
    suggested_by: str | None
    """The other system that gave the name; null for the recogniser."""
    link: str | None
    """That moment in the user's recorder."""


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


def review(
    gallery: Gallery,
    most_people: int = PEOPLE,
    walks_each: int = WALKS_EACH,
    settings: Settings | None = None,
) -> Review:
    """Return what to ask. It reads the suggestions as they stand, and judges nothing."""
    with gallery.transaction(write=False):
        counts, names = suggestions.counts(gallery), people.names(gallery)
        groups = [
            Group(
                person_id,
                names[person_id],
                waiting,
                _questions(gallery, person_id, walks_each, settings),
            )
            for person_id, waiting in islice(counts.items(), most_people)
        ]
    return Review(sum(counts.values()), groups)


def _questions(
    gallery: Gallery, person_id: str, limit: int, settings: Settings | None
) -> list[Question]:
    chosen = suggestions.most_instructive(gallery, person_id, limit)
    kept = history.kept_tracks(gallery, [one.track for one in chosen])
    questions = []
    for track, _, suggested_by in chosen:
        if event := revisions.stored(gallery, track):
            data = event["data"]
            place = data["camera"], data["input"], data["direction"]
            link = links_to(gallery, settings, [event]).get(track) if settings else None
            time = datetime.fromisoformat(event["time"])
            questions.append(Question(track, time, *place, kept[track], suggested_by, link))
    return questions
