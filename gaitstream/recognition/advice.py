"""What would make a person's enrolment better."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gaitstream.recognition.description import describe
from gaitstream.recognition.doubts import look_alike, odd_occasions
from gaitstream.recognition.fitting import calibrated, fit_templates
from gaitstream.recognition.occasions import people_of
from gaitstream.recognition.sorting import Sorting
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


@dataclass(frozen=True, slots=True)
class Advice:
    person_id: str
    walk_id: int | None
    """The walk that the advice is about, if it is about one."""
    kind: Literal["more_walks", "other_direction", "odd_walk", "look_alike"]
    message: str
    other_id: str | None = None
    """Whom the person or the walk resembles, if that is the advice."""


def advise(sorting: Sorting, person_ids: Collection[str], names: Mapping[str, str]) -> list[Advice]:
    """Return advice on `person_ids`, the gravest first.

    Learnt walks neither get advice nor stand in for labelled ones.
    """
    walks_of = defaultdict(list)
    for walk in sorting.walks:
        if not walk.learnt:
            walks_of[walk.person_id].append(walk)
    doubts = list(_doubts(sorting, person_ids, names)) if walks_of else []
    gaps: list[Advice] = []
    for person in person_ids:
        doubts += _poor_walks(names[person], walks_of[person])
        gaps += _gaps(person, names[person], walks_of[person])
    return doubts + gaps


def _gaps(person: str, name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    if len(own) < ENOUGH_WALKS:
        message = f"{name} has {len(own)} of the {ENOUGH_WALKS} walks advised. Add more."
        yield Advice(person, None, "more_walks", message)
    seen = {each.walk.direction for each in own} & OPPOSITE.keys()
    if seen and not any(OPPOSITE[direction] in seen for direction in seen):
        message = f"{name} has no walk {HEADING[OPPOSITE[min(seen)]]}. Add one."
        yield Advice(person, None, "other_direction", message)


def _poor_walks(name: str, own: Sequence[EnrolledWalk]) -> Iterator[Advice]:
    for each in own:
        if not describe(each.walk).legible:
            yield _about(each, name, "has poor silhouettes: `gaitstream inspect` shows them")
        elif not describe(each.walk).visible.all():
            part = ": the legs are hidden" if describe(each.walk).shins_hidden else ""
            fault = f"is partly hidden{part}, so it names them less often. Add one that shows all"
            yield _about(each, name, fault)


def _doubts(
    sorting: Sorting, person_ids: Collection[str], names: Mapping[str, str]
) -> Iterator[Advice]:
    """Find two people under one name, and one person under two."""
    occasions = [each for each in sorting.occasions if not each.walks[0].learnt]
    people = people_of(occasions)
    templates = calibrated(fit_templates(occasions, trusted=False), occasions)
    shown = [index for index, each in enumerate(occasions) if each in sorting.mislabels]
    asked = [number for number, person in enumerate(people) if person in person_ids]
    for number in asked:
        odd = odd_occasions(occasions, templates, number, shown)
        for index in sorted({*odd, *(i for i in shown if templates.owners[i] == number)}):
            if other := sorting.mislabels.get(occasions[index]):
                fault = f"looks like {names[other]}, and is not used. Remove it, or move it to them"
            else:
                fault = "does not resemble their others. Remove it if it shows someone else"
            for each in occasions[index].walks:
                yield _about(each, names[each.person_id], fault, other)
    twins = {number: look_alike(occasions, templates, number, shown) for number in asked}
    pairs = {(one, twin) for one, twin in twins.items() if twin is not None}
    for one, twin in sorted(pairs | {(twin, one) for one, twin in pairs if twin in twins}):
        message = (
            f"{names[people[one]]} and {names[people[twin]]} look alike, so either may be reported "
            "as unknown. If they are one person, merge them. If not, add more walks of both."
        )
        yield Advice(people[one], None, "look_alike", message, people[twin])


def _about(walk: EnrolledWalk, name: str, fault: str, other_id: str | None = None) -> Advice:
    message = f"Walk {walk.walk_id} of {name} {fault}."
    return Advice(walk.person_id, walk.walk_id, "odd_walk", message, other_id)
