"""What goes into a recogniser and what comes out."""

from dataclasses import dataclass
from typing import Literal

from gaitstream.gait.walk import Walk

Reason = Literal[
    "no_match", "ambiguous", "view_not_enrolled", "legs_hidden", "poor_quality", "nobody_enrolled"
]


@dataclass(frozen=True, slots=True, eq=False)
class EnrolledWalk:
    """A walk whose walker is known."""

    person_id: str
    walk: Walk
    camera: str = ""
    walk_id: int = 0
    learnt: bool = False
    """The recogniser named it, and no person did."""


@dataclass(frozen=True, slots=True)
class Candidate:
    person_id: str
    score: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """Who a walk belongs to, or why that is unknown. Every number is finite."""

    person_id: str | None
    reason: Reason | None
    """Set exactly when `person_id` is None."""
    candidates: tuple[Candidate, ...]
    """The best few, best first, also when the walker is unknown."""
    score: float
    threshold: float
    sure: bool
    """The score also passes the stricter threshold for naming someone still in view."""
    clothing_type: int
    """1 (short) to 5 (full length)."""
    parts: tuple[int, ...]
    """The golden-ratio parts that matched, from 1 (head) to 6 (shins and feet)."""
