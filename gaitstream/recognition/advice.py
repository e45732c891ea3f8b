"""What would make a person's enrolment better."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import EnrolledWalk

ENOUGH_WALKS = 4
"""Two each way. With fewer, the gate knows little of how a person varies and names less."""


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
    """Return advice on `person_ids`. `recogniser` was fitted on `walks`, the whole gallery."""
    advice = []
    for person in person_ids:
        if (count := sum(walk.person_id == person for walk in walks)) < ENOUGH_WALKS:
            message = f"{names[person]} has {count} of the {ENOUGH_WALKS} walks advised."
            advice.append(Advice(person, None, "more_walks", message))
    return advice
