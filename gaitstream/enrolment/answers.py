"""A person says who past walks were. That corrects the history and teaches the recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from gaitstream.enrolment.rejudging import follow_up
from gaitstream.gallery import (
    audit,
    history,
    people,
    revisions,
    second_looks,
    silhouettes,
    suggestions,
    walks,
)
from gaitstream.gallery.erasure import erase_expired
from gaitstream.gallery.people import Person
from gaitstream.gallery.store import Gallery
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.text import count

Answer = Literal["yes", "no", "nobody", "undo"]


@dataclass
class Outcome:
    """What came of an answer."""

    tracks: list[str]
    """The walks that it was about, in full."""
    learnt: list[str] = field(default_factory=list)
    """Those that are now enrolled walks of the person."""
    named: list[str] = field(default_factory=list)
    """Other walks that were unknown, and now pass the gate."""
    notes: list[str] = field(default_factory=list)
    """Why a walk was not learnt from."""
    warning: str | None = None
    """What has not reached Redis yet."""


def answer(
    gallery: Gallery,
    settings: Settings,
    tracks: Sequence[str],
    said: Answer,
    who: str | None = None,
) -> Outcome:
    """Record one answer about all of `tracks`, or raise and change nothing.

    "yes" and "no" are about `who`. "undo" takes back every answer, or with `who`, a "no" to them.
    """
    with gallery.lock():
        erase_expired(gallery)
        person = None if who is None else people.find(gallery, who)
        with gallery.transaction():
            found = dict.fromkeys(history.full_track(gallery, track) for track in tracks)
            outcome = Outcome(list(found))
            for track in found:
                history.refuse_missed(gallery, track)
                if said == "undo":
                    _undo(gallery, track, person)
                elif person is None:
                    _unlearn(gallery, track)
                    revisions.confirm(gallery, track, None)
                elif said == "no":
                    _refuse(gallery, track, person)
                else:
                    _confirm(gallery, track, person, outcome)
            second_looks.queue_beside(
                gallery, found
            )  # Even a "no" can take a name from other walks.
            detail = f"{said}: {count(len(found), 'walk')}"
            audit.log(gallery, "confirm", person.id if person else None, detail)
        outcome.named, outcome.warning = follow_up(gallery, settings, outcome.tracks[0])
    return outcome


def _confirm(gallery: Gallery, track: str, person: Person, outcome: Outcome) -> None:
    revisions.confirm(gallery, track, person.id)
    if (note := _learn(gallery, track, person)) is None:
        outcome.learnt.append(track)
    elif note not in outcome.notes:
        outcome.notes.append(note)


def _learn(gallery: Gallery, track: str, person: Person) -> str | None:
    """Make the walk one of the person's enrolled walks, or return why it cannot be."""
    if walk_id := walks.from_track(gallery, track):
        walks.move(gallery, walk_id, person.id)
        return None
    if track not in history.kept_tracks(gallery, [track]):
        return "A walk whose silhouettes are no longer kept is not learnt from."
    recent = silhouettes.load_recent(gallery, track)
    if not recent.alone:
        return "A walk with someone else in view is not learnt from."
    if copy := walks.with_digest(gallery, silhouettes.digest(recent.walk)):
        owner = people.find(gallery, walks.column_of(gallery, "person_id", copy))
        mend = f"`gaitstream people move-walk {copy} NAME` gives it to someone else."
        return (
            None
            if owner.id == person.id
            else f"This walk is already enrolled as {owner.name}. {mend}"
        )
    silhouettes.add(gallery, EnrolledWalk(person.id, recent.walk, recent.camera), track=track)
    gallery.advance()
    return None


def _unlearn(gallery: Gallery, track: str) -> None:
    if walk_id := walks.from_track(gallery, track):
        walks.remove(gallery, walk_id)


def _refuse(gallery: Gallery, track: str, person: Person) -> None:
    suggestions.refuse(gallery, track, person.id)
    event = revisions.stored(gallery, track)
    if event and event["data"]["person_id"] == person.id:
        _unlearn(gallery, track)
        revisions.confirm(gallery, track, None)


def _undo(gallery: Gallery, track: str, person: Person | None) -> None:
    suggestions.unrefuse(gallery, track, person.id if person else None)
    event = revisions.stored(gallery, track)
    if person is None or (event and event["data"]["reason"] == revisions.NOT_ENROLLED):
        _unlearn(gallery, track)
        revisions.take_back(gallery, track, "person")
