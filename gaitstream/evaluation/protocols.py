"""What is measured: which walks enrol and which probe, for each row of a report."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

import numpy as np

from gaitstream.evaluation.datasets import Recording

GALLERY_SIZES = (1, 2, 5, 20, 50)
"""People enrolled in the open-set trials: from one household to a ward."""
MAX_STRANGER_WALKS = 200
"""For each random gallery. More galleries say more than more strangers for each."""
SEED = 0

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Trial:
    """One gallery and the walks that are judged against it. No walk is in both."""

    gallery: tuple[Recording, ...]
    probes: tuple[Recording, ...]


@dataclass(frozen=True, slots=True)
class Protocol:
    """A row of the report. Its figures are the means over its trials."""

    name: str
    trials: tuple[Trial, ...]
    enrolled: str = ""
    """The gallery's walks, in words."""
    published: str = ""


Grid = dict[str, dict[str, Protocol]]
"""By row, then by column."""


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything to measure on one data set."""

    main: Trial
    """The split that the curves, the list of mistakes and the random galleries are drawn from."""
    enrolled: str
    """Its gallery's walks, in words."""
    protocols: list[Protocol]
    by_view: Grid = field(default_factory=dict)
    """For each view, a column for each kind of probe."""
    matrix: Grid = field(default_factory=dict)
    """For each enrolled view, a column for each probed view."""
    strangers: tuple[Recording, ...] = ()
    """Probes of people who have no walk in the main gallery."""


def closed_set(gallery: Iterable[Recording], probes: Iterable[Recording]) -> tuple[Trial, ...]:
    """Return the trial of the probes whose walker is in the gallery, or nothing if none is."""
    known = tuple(gallery)
    people, taken = people_of(known), set(known)
    asked = tuple(probe for probe in probes if probe.person in people and probe not in taken)
    return (Trial(known, asked),) if asked else ()


def people_of(recordings: Iterable[Recording]) -> Collection[str]:
    """Return each person once, in the order of their first walk."""
    return dict.fromkeys(recording.person for recording in recordings)


def by_condition(trial: Trial) -> dict[str, Trial]:
    """Split a trial by its probes' conditions."""
    conditions = grouped(trial.probes, lambda probe: probe.condition)
    return {name: Trial(trial.gallery, tuple(probes)) for name, probes in conditions.items()}


def grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """Group the items by their keys, keeping their order."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def measurable(grid: Grid) -> Grid:
    """Drop the cells for which the data set has no walks, and then the empty rows."""
    rows = {row: {c: cell for c, cell in grid[row].items() if cell.trials} for row in grid}
    return {row: cells for row, cells in rows.items() if cells}


def open_set(plan: Plan, galleries: int) -> dict[int, list[Trial]]:
    """Return trials of each size that enrol some people at random and leave the rest strangers.

    There are at least `galleries` of each size, and enough for everyone to be enrolled in one.
    """
    main = Trial(plan.main.gallery, plan.main.probes + plan.strangers)
    people = list(people_of(main.gallery))
    sizes = {size for size in GALLERY_SIZES if size < len(people)}
    if 0 < len(people) // 2 < max(GALLERY_SIZES):
        sizes.add(len(people) // 2)
    if plan.strangers:
        sizes.add(len(people))
    trials = {}
    for size in sorted(sizes) if galleries else ():
        rng = np.random.default_rng([SEED, size])
        number = max(galleries, -(-len(people) // size))
        groups = dict.fromkeys(islice(_groups(people, size, rng), number))
        trials[size] = [_among_strangers(main, group, rng) for group in groups]
    return trials


def _groups(people: Sequence[str], size: int, rng: np.random.Generator) -> Iterator[frozenset[str]]:
    """Deal the people out into groups, round after round, so that each is drawn about as often."""
    while True:
        order = rng.permutation(len(people))
        for start in range(0, len(people), size):
            yield frozenset(people[i] for i in order.take(range(start, start + size), mode="wrap"))


def _among_strangers(main: Trial, group: frozenset[str], rng: np.random.Generator) -> Trial:
    strangers = [probe for probe in main.probes if probe.person not in group]
    drawn = sorted(rng.permutation(len(strangers))[:MAX_STRANGER_WALKS])
    return Trial(
        tuple(walk for walk in main.gallery if walk.person in group),
        (
            *(probe for probe in main.probes if probe.person in group),
            *(strangers[i] for i in drawn),
        ),
    )
