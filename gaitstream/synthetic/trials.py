"""Galleries and probes from a generated community, with the right answer for each probe.

Generated walkers fit the prior better than real ones do. So each gallery's walks are distorted
afresh, in ways that leave only what should carry over to real people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import AXES, BANDS, rows_within
from gaitstream.recognition.camera import CameraStatistics, adapted
from gaitstream.recognition.clues import Clues, clues_of
from gaitstream.recognition.cohort import cohorts_of
from gaitstream.recognition.description import MAX_HIDDEN, Description, described_as
from gaitstream.recognition.fitting import fit_templates
from gaitstream.recognition.occasions import occasions_of
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.reading import readings_of
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.communities import VISITS

People = Sequence[Sequence[Sequence[Description]]]
"""By person, then by visit."""

LOOK_ALIKES = 0.15
"""The share of people who are made to resemble another."""
DISGUISES = 0.35
"""The usual share of visits on which a stretch of the body looks like nobody's in particular."""
HIDDEN, ADAPTED = 0.1, 0.15
"""The shares of probes that are partly hidden, and that come with their camera's statistics."""
MAX_STRANGERS = 40
"""Probes for one gallery. Its own people have half as many."""

_VISIT = np.repeat(range(len(VISITS)), [walks for *_, walks in VISITS])


class Trial(NamedTuple):
    clues: Clues
    walker: int
    """Their number in the gallery, or one past its end for a stranger."""


def trials(people: People, enrolled: int, rng: Generator) -> Iterator[Trial]:
    """Enrol this many people on one visit, perhaps label some walks of two others, and probe."""
    people = _distorted([people[index] for index in rng.permutation(len(people))], rng)
    first, *labelled = rng.choice([(0, 1, 2), (2, 3, 0), (1, 0, 2)], p=[0.75, 0.15, 0.1])
    walks, labels = rng.choice([1, 2, 3, 4], p=[0.15, 0.25, 0.3, 0.3]), rng.choice([0, 0, 1, 2])
    diligence, gallery = rng.choice([0.5, 1]), list[EnrolledWalk]()
    known, strangers = (list[tuple[int, int, Sequence[Description]]]() for _ in range(2))
    for person, visits in enumerate(people):
        taken = {first: walks} | {each: labels * (rng.random() < diligence) for each in labelled}
        for visit, seen in enumerate(visits):
            used, rest = seen[: taken.get(visit, 0)], seen[taken.get(visit, 0) :]
            probes: list[Sequence[Description]] = [[walk] for walk in rest[:2]]
            if len(rest) > 1 and rng.random() < 0.4:
                probes.append(rest[: int(rng.integers(2, 5))])
            (known if person < enrolled else strangers).extend((person, visit, p) for p in probes)
            if person < enrolled:
                gallery += [_enrolled(person, walk) for walk in used]

    templates = fit_templates(occasions_of(gallery))
    count = min(2 * len(known), len(strangers), MAX_STRANGERS)
    for some, wanted in ((known, count // 2), (strangers, count)):
        for index in rng.permutation(len(some))[:wanted]:
            person, visit, seen = some[index]
            probe = probe_of([_hidden(seen[0], rng)] if rng.random() < HIDDEN else seen)
            if enrolled > 1 and rng.random() < ADAPTED:
                crowd = [each[visit][0].coordinates for n, each in enumerate(people) if n != person]
                probe = adapted(probe, CameraStatistics(np.mean(crowd, 0), len(crowd)), templates)
            *_, reading = readings_of(replace(probe, alternatives=()), templates)
            clues = clues_of(reading, templates, cohorts_of(templates)[-1])
            yield Trial(clues, min(person, enrolled))


def _enrolled(person: int, walk: Description) -> EnrolledWalk:
    return EnrolledWalk(str(person), described_as(Walk((), walk.direction), walk))


def _hidden(walk: Description, rng: Generator) -> Description:
    """Put a wall in front of the legs, a beam across the body, or the head out of the picture."""
    row = rng.choice([16, 20, 24, 27])
    low, high = rng.choice([(row, 32), (row - 8, row), (0, 6)], p=[0.7, 0.25, 0.05])
    return replace(walk, visible=rows_within(low, high) <= MAX_HIDDEN)


def _distorted(people: People, rng: Generator) -> People:
    """Split each walk into its site, person, visit and noise, and put it together differently."""
    points = np.array([[walk.coordinates for own in visits for walk in own] for visits in people])
    means = np.stack([points[:, visit == _VISIT].mean(axis=1) for visit in range(len(VISITS))], 1)
    noise, sites = points - means[:, _VISIT], means.mean(axis=0)
    offsets = means - sites
    persons = offsets[:, _VISIT].mean(axis=1, keepdims=True)
    visits = persons + (offsets - persons) * rng.uniform(0.6, 1)

    for person in np.flatnonzero(rng.random(len(people)) < LOOK_ALIKES):
        like, other = rng.uniform(0.3, 0.8), (person + rng.integers(1, len(people))) % len(people)
        visits[person] = like * visits[other] + np.sqrt(1 - like**2) * visits[person]
    chances = DISGUISES * rng.uniform(0, 1.5) * np.array([1 + 0.5 * bool(v[1]) for v in VISITS])
    for person, visit in np.argwhere(rng.random(visits.shape[:2]) < chances):
        coat = rng.choice([0, 3, 5]), rng.choice([16, 20, 26], p=[0.3, 0.5, 0.2])
        rows = rows_within(*(coat if rng.random() < 0.9 else (rng.choice([16, 24]), 32)))
        one, other = offsets[rng.choice(len(people), 2, replace=False), visit]
        change = 0.7 * (one - other) - 0.4 * persons[person, 0]
        visits[person, visit] += rng.uniform(0.55, 1.4) * np.sqrt(rows)[:, None] * change

    shape = len(BANDS), AXES
    points = (sites + visits)[:, _VISIT] + rng.uniform(0.7, 1) * noise + rng.normal(0, 0.08, shape)
    gains = rng.lognormal(0, rng.uniform(0.15, 0.36), shape)
    gains /= np.sqrt((gains**2).mean(axis=1, keepdims=True))
    gains *= rng.lognormal(-0.1, 0.1, (len(BANDS), 1)) * rng.lognormal(0, 0.08)
    moved = iter((points * gains).astype(np.float32).reshape(-1, *shape))
    return [
        [[replace(walk, coordinates=next(moved)) for walk in own] for own in visits]
        for visits in people
    ]
