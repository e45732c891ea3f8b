"""What would make a person's enrolment better."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitstream.recognition.comparison import compare
from gaitstream.recognition.description import describe
from gaitstream.recognition.evidence import probe_of
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.mislabels import mislabels
from gaitstream.recognition.occasions import Occasion, occasions_of, templates_of
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.verdict import EnrolledWalk

ENOUGH_WALKS = 4
"""Two each way. With fewer, the gate knows little of how a person varies and names less."""
OPPOSITE = {"left": "right", "right": "left", "towards": "away", "away": "towards"}
HEADING = {
    "left": "to the left",
    "right": "to the right",
    "towards": "towards the camera",
    "away": "away from the camera",
}
ODD_SCORE = 1.0
"""An occasion with a lower score for its own person, on their other occasions, is odd."""
SAME_ANGLE_DEG = 25.0
"""Occasions that differ more in angle are not expected to resemble each other."""
ALIKE_RATE = 0.001
"""Two people look alike when the gate, at this rate, would take one for the other."""


@dataclass(frozen=True, slots=True)
class Advice:
    person_id: str
    walk_id: int | None
    """The walk that the advice is about, if it is about one."""
    kind: Literal["more_walks", "other_direction", "odd_walk", "look_alike"]
    message: str
    other_id: str | None = None
    """Whom the person or the walk resembles, if that is the advice."""


def advise(
    recogniser: Recogniser,
    walks: Sequence[EnrolledWalk],
    person_ids: Collection[str],
    names: Mapping[str, str],
) -> list[Advice]:
    """Return advice on `person_ids`, the gravest first. `recogniser` was fitted on `walks`."""
    walks_of = defaultdict(list)
    for walk in walks:
        walks_of[walk.person_id].append(walk)
    occasions = occasions_of(walks) if walks else []
    doubts = list(_odd_walks(occasions, recogniser.people, person_ids, names))
    gaps: list[Advice] = []
    told: set[frozenset[str]] = set()
    for person in person_ids:
        own = walks_of[person]
        gaps += _gaps(person, names[person], own)
        doubts += _illegible(names[person], own)
        twin = _look_alike(recogniser, person, occasions)
        if twin is not None and (pair := frozenset((person, twin))) not in told:
            told.add(pair)
            message = (
                f"{names[person]} and {names[twin]} look alike, so either may be reported as "
                "unknown. Check that they are two people, then add more walks of both."
            )
            doubts.append(Advice(person, None, "look_alike", message, twin))
    return doubts + gaps


def _gaps(person: str, name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    if len(own) < ENOUGH_WALKS:
        message = f"{name} has {len(own)} of the {ENOUGH_WALKS} walks advised. Add more."
        yield Advice(person, None, "more_walks", message)
    seen = {each.walk.direction for each in own} & OPPOSITE.keys()
    if seen and not any(OPPOSITE[direction] in seen for direction in seen):
        message = f"{name} has no walk {HEADING[OPPOSITE[min(seen)]]}. Add one."
        yield Advice(person, None, "other_direction", message)


def _illegible(name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    for each in own:
        if not describe(each.walk).legible:
            fault = "has poor silhouettes: `gaitstream inspect` shows them"
            yield _about(each, name, fault)


def _odd_walks(
    occasions: Sequence[Occasion],
    people: Sequence[str],
    person_ids: Collection[str],
    names: Mapping[str, str],
) -> Iterator[Advice]:
    """Find the occasions that show someone else, or are like none of their person's others."""
    if not occasions:
        return
    templates = templates_of(occasions, people)
    shown = mislabels(occasions, templates)
    for index, occasion in enumerate(occasions):
        if occasion.person_id not in person_ids:
            continue
        other = people[shown[index]] if index in shown else None
        if other:
            fault = f"looks like {names[other]}, and is not used. Remove it, or move it to them"
        elif _unlike_own(index, occasion, templates):
            fault = "does not resemble their others. Remove it if it shows someone else"
        else:
            continue
        yield from (_about(each, names[each.person_id], fault, other) for each in occasion.walks)


def _unlike_own(index: int, occasion: Occasion, templates: Templates) -> bool:
    owner, itself = int(templates.owners[index]), np.arange(len(templates.owners)) == index
    in_view = abs(templates.views[:, 0] - templates.views[index, 0]) < SAME_ANGLE_DEG
    others = (templates.owners == owner) & in_view & ~itself
    if templates.walks[others].sum() < max(2, len(occasion.walks)):
        return False
    probe = probe_of([describe(each.walk) for each in occasion.walks])
    return compare(probe, templates, owner, left_out=itself).score < ODD_SCORE


def _about(walk: EnrolledWalk, name: str, fault: str, other_id: str | None = None) -> Advice:
    message = f"Walk {walk.walk_id} of {name} {fault}."
    return Advice(walk.person_id, walk.walk_id, "odd_walk", message, other_id)


def _look_alike(recogniser: Recogniser, person: str, occasions: Sequence[Occasion]) -> str | None:
    """Return whom the person's largest occasion would be taken for, were they not enrolled."""
    own = [occasion.walks for occasion in occasions if occasion.person_id == person]
    if not own or recogniser.templates is None or len(recogniser.people) < 2:
        return None
    probe = probe_of([describe(each.walk) for each in max(own, key=len)])
    left_out = recogniser.templates.owners == recogniser.people.index(person)
    found = compare(probe, recogniser.templates, left_out=left_out)
    return recogniser.people[found.choice] if found.score >= threshold(ALIKE_RATE) else None
