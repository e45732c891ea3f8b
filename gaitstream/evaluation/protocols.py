"""What is measured: which walks enrol and which probe, for each row of a report."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np

from gaitstream.evaluation.datasets import Recording

GALLERY_SIZES = (1, 2, 5, 20, 50)
"""People enrolled in the open-set trials: from one household to a ward."""
CONDITION_SIZES = (4, 12)
"""People enrolled for each row of conditions. Half of the people stand in for a larger number."""
MAX_STRANGER_WALKS = 200
"""For each random gallery. More galleries say more than more strangers for each."""
PASSERS = 30
"""Walks that a known camera has seen."""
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
    conditions: list[Protocol] = field(default_factory=list)
    """Rows that are measured among strangers, each by itself."""
    left_out: dict[int, list[Trial]] = field(default_factory=dict)
    """Trials among strangers that are not drawn at random, by the number of people enrolled."""


def closed_set(gallery: Iterable[Recording], probes: Iterable[Recording]) -> tuple[Trial, ...]:
    """Return the trial of the probes whose walker is in the gallery, or nothing if none is."""
    known = tuple(gallery)
    people, taken = people_of(known), set(known)
    asked = tuple(probe for probe in probes if probe.person in people and probe not in taken)
    return (Trial(known, asked),) if asked else ()


def in_pairs(protocol: Protocol) -> Protocol:
    """Return the protocol with each person's probes judged two by two."""

    def paired(probes: Sequence[Recording]) -> Iterator[Recording]:
        for own in grouped(probes, lambda probe: probe.person).values():
            yield from (replace(a, partner=b) for a, b in zip(own[::2], own[1::2], strict=False))

    trials = (replace(trial, probes=tuple(paired(trial.probes))) for trial in protocol.trials)
    name = f"{protocol.name}, two together"
    return replace(protocol, name=name, trials=tuple(trial for trial in trials if trial.probes))


def at_known_camera(protocol: Protocol, passers: Sequence[Recording]) -> Protocol:
    """Return the protocol with each probe's camera known from other people's walks at its view."""
    at_view = grouped(passers, lambda walk: walk.view)

    @cache
    def known(probe: Recording) -> Recording:
        others = (one for one in at_view.get(probe.view, ()) if one.person != probe.person)
        return replace(probe, passers=tuple(islice(others, PASSERS)))

    trials = (replace(trial, probes=tuple(map(known, trial.probes))) for trial in protocol.trials)
    return replace(protocol, name=f"{protocol.name}, camera known", trials=tuple(trials))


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
    drawn = {size: _drawn(main, size, galleries) for size in sorted(sizes)}
    return drawn | plan.left_out if galleries else {}


def condition_trials(protocol: Protocol, galleries: int) -> dict[int, list[Trial]]:
    """Return the same for one row of conditions."""
    half = min(len(people_of(trial.probes)) + 1 for trial in protocol.trials) // 2
    return {
        size: [one for trial in protocol.trials for one in _drawn(_probed(trial), size, galleries)]
        for size in sorted({min(size, half) for size in CONDITION_SIZES if galleries})
    }


def _probed(trial: Trial) -> Trial:
    """Leave out of the gallery those who have no probe."""
    people = people_of(trial.probes)
    return replace(trial, gallery=tuple(walk for walk in trial.gallery if walk.person in people))


def _drawn(main: Trial, size: int, galleries: int) -> list[Trial]:
    people, rng = list(people_of(main.gallery)), np.random.default_rng([SEED, size])
    number = max(galleries, -(-len(people) // size))
    groups = dict.fromkeys(islice(_groups(people, size, rng), number))
    return [_among_strangers(main, group, rng) for group in groups]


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
