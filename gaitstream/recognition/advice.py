"""What would make a person's enrolment better."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitstream.recognition.description import describe
from gaitstream.recognition.evidence import evidence
from gaitstream.recognition.matching import Matcher, distances_among
from gaitstream.recognition.recogniser import Recogniser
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
ODD_EVIDENCE = 0.14
"""With less for every other walk of its person, a walk is odd. Most strangers have less."""
ODD_SHARE = 0.3
"""So is one with under this share of what its person's walks usually have, as in clean video."""
ALIKE_EVIDENCE = 0.35
"""Two people look alike when one's walks have this much for the other. Few real pairs reach 0.3."""


@dataclass(frozen=True, slots=True)
class Advice:
    person_id: str
    walk_id: int | None
    """The walk that the advice is about, if it is about one."""
    kind: Literal["more_walks", "other_direction", "odd_walk", "look_alike"]
    message: str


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
    doubts: list[Advice] = []
    gaps: list[Advice] = []
    told: set[frozenset[str]] = set()
    for person in person_ids:
        own = walks_of[person]
        gaps += _gaps(person, names[person], own)
        if not own or recogniser.matcher is None:
            continue
        doubts += _odd_walks(names[person], own)
        twin = _look_alike(recogniser.matcher, recogniser.people, own)
        if twin is not None and (pair := frozenset((person, twin))) not in told:
            told.add(pair)
            message = (
                f"{names[person]} and {names[twin]} look alike, so either may be reported as "
                "unknown. Check that they are two people, then add more walks of both."
            )
            doubts.append(Advice(person, None, "look_alike", message))
    return doubts + gaps


def _gaps(person: str, name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    if len(own) < ENOUGH_WALKS:
        message = f"{name} has {len(own)} of the {ENOUGH_WALKS} walks advised. Add more."
        yield Advice(person, None, "more_walks", message)
    seen = {each.walk.direction for each in own} & OPPOSITE.keys()
    if seen and not any(OPPOSITE[direction] in seen for direction in seen):
        message = f"{name} has no walk {HEADING[OPPOSITE[min(seen)]]}. Add one."
        yield Advice(person, None, "other_direction", message)


def _odd_walks(name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    """Find the walks that are illegible, or like none of the person's others from their angle."""
    described = [describe(each.walk) for each in own]
    distances = distances_among(described)
    compared = np.isfinite(distances[0]).any(axis=1)
    likeness = evidence(distances, described).max(axis=1)
    odd = compared & (likeness < max(ODD_EVIDENCE, ODD_SHARE * np.median(likeness)))
    for each, description, unlike in zip(own, described, odd, strict=True):
        if not description.legible:
            fault = "has poor silhouettes: `gaitstream inspect` shows them"
        elif unlike:
            fault = "does not resemble their others. Remove it if it shows someone else"
        else:
            continue
        message = f"Walk {each.walk_id} of {name} {fault}."
        yield Advice(each.person_id, each.walk_id, "odd_walk", message)


def _look_alike(matcher: Matcher, people: Sequence[str], own: Sequence[EnrolledWalk]) -> str | None:
    described = [describe(each.walk) for each in own]
    support = evidence(matcher.distances(described).strict, described).mean(axis=0)
    support[people.index(own[0].person_id)] = 0
    return people[support.argmax()] if support.max() > ALIKE_EVIDENCE else None
