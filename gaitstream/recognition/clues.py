"""Shortlist the people whom a probe may show, and measure what speaks for each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaitstream.recognition.bands import MOTION, rows_within
from gaitstream.recognition.cohort import Cohorts
from gaitstream.recognition.edges import LEGS
from gaitstream.recognition.ranker import Floats, Labels
from gaitstream.recognition.reading import Reading
from gaitstream.recognition.templates import MIN_DISTANCE, SAME_VIEW_DEG, Templates

SHORTLIST = 4
"""People. The others are too far to matter to the verdict."""
RIVALRY = 6.0
"""How much more the nearest rivals count than the farther ones, for each unit of log distance."""
FAR = 8.0
"""The log distance of a template that is left out."""
MAX_CLUE = 3.0
"""Nothing that the evidence was learnt from goes beyond this."""

BAND_CLUES = (
    "distance",
    "walk to cohort",
    "walk to rivals",
    "template to cohort",
    "walk to average",
    "template to average",
    "walk to centre",
    "template to centre",
    "own nearest",
    "cosine",
    "signature cosine",
    "motion",
    "legs",
    "head",
)
"""The first is the log distance from walk to template, and the next eight are log ratios to it."""
SETTING_CLUES = (
    "lonely",
    "few people",
    "few template walks",
    "few occasions",
    "blend",
    "head on",
    "turn",
    "reversal",
    "tilt",
    "few probe walks",
    "sparse",
    "adapted",
    "shown",
)
"""Each runs from 0 to 1."""

_KINDS = {"motion": MOTION, "legs": rows_within(LEGS.start, LEGS.stop), "head": rows_within(0, 6)}


@dataclass(frozen=True, slots=True, eq=False)
class Clues:
    people: Labels
    """The shortlist."""
    templates: Labels
    """The nearest of each."""
    bands: Floats
    """Shape (shortlist, bands, BAND_CLUES)."""
    weights: Floats
    """Shape (shortlist, bands): each band's say. 0 where the walk or the template is hidden."""
    setting: Floats
    """Shape (shortlist, SETTING_CLUES)."""
    pull: Floats
    """For everyone: a rough likeness, which is 0 for those who are left out."""


def clues_of(
    reading: Reading, templates: Templates, cohorts: Cohorts, include: int | None = None
) -> Clues:
    """The person `include` is always shortlisted."""
    t, probe, walk, distances = templates, reading.probe, reading.whitened, reading.distances
    pulls = reading.pulls * ~cohorts.left_out
    pull = np.maximum.reduceat(pulls, t.firsts)
    enrolled = int(np.count_nonzero(pull))
    people = np.argsort(-pull)[: min(SHORTLIST, enrolled)]
    if include is not None and include not in people:
        people[-1] = include
    best = np.where(t.owners == people[:, None], pulls, -1).argmax(axis=1)

    own = [cohorts.of(t, index) for index in best.tolist()]
    signatures, occasions = zip(*(cohorts.signature(t, n) for n in people.tolist()), strict=True)
    sizes = np.array([cohort.size for cohort in own], np.float32)
    trust = (sizes / (sizes + 1))[:, None]
    centres = np.array([cohort.centre for cohort in own])
    from_centre = walk - centres, t.whitened_points[:, best].swapaxes(0, 1) - centres
    offsets = np.array([*from_centre, signatures])
    lengths = np.vecdot(offsets, offsets) + MIN_DISTANCE
    cosines = np.vecdot(offsets[0], offsets[1:]) / np.sqrt(lengths[0] * lengths[1:])

    near = distances[:, best].T
    nearest = np.minimum.reduceat(np.where(cohorts.left_out, FAR, distances), t.firsts, axis=1)
    to_cohort = np.array([distances[:, cohort.members] @ cohort.shares for cohort in own])
    bands = {
        "distance": near,
        "walk to cohort": (to_cohort - near) * trust,
        "walk to rivals": _rivals(nearest, people, enrolled) - near if enrolled > 1 else 0,
        "template to cohort": (np.array([cohort.apart for cohort in own]) - near) * trust,
        "walk to average": np.log(np.vecdot(walk, walk) + MIN_DISTANCE) - near,
        "template to average": np.log(t.lengths[:, best].T + MIN_DISTANCE) - near,
        "walk to centre": np.log(lengths[0]) - near,
        "template to centre": np.log(lengths[1]) - near,
        "own nearest": nearest[:, people].T - near,
        "cosine": cosines[0],
        "signature cosine": cosines[1],
        **_KINDS,
    }

    weights = (probe.weights * probe.visible) * t.visible[:, best].T
    turn, reversal, tilt = np.tanh(abs(probe.view - t.views[best]) / SAME_VIEW_DEG).T
    setting = {
        "lonely": 1 - trust[:, 0],
        "few people": 1 / enrolled,
        "few template walks": 1 / t.walks[best],
        "few occasions": [1 / len(each) for each in occasions],
        "blend": t.blend[best],
        "head on": t.head_on[best],
        "turn": turn,
        "reversal": reversal,
        "tilt": tilt,
        "few probe walks": 1 / probe.walks,
        "sparse": probe.sparse,
        "adapted": reading.adapted,
        "shown": weights.sum(axis=1),
    }
    by_band = _stacked(bands, BAND_CLUES, near.shape).clip(-MAX_CLUE, MAX_CLUE)
    return Clues(people, best, by_band, weights, _stacked(setting, SETTING_CLUES, best.shape), pull)


def _stacked(clues: Mapping[str, Any], names: Sequence[str], shape: tuple[int, ...]) -> Floats:
    stacked = np.empty((*shape, len(names)), np.float32)
    for place, name in enumerate(names):
        stacked[..., place] = clues[name]
    return stacked


def _rivals(nearest: Floats, people: Labels, enrolled: int) -> Floats:
    """Return shape (shortlist, bands): a soft minimum of everyone else's log distance."""
    terms = np.exp(-RIVALRY * nearest.T.astype(np.float64))
    others = np.arange(len(terms)) != people[:, None]
    return np.asarray(-np.log(others @ terms / (enrolled - 1)) / RIVALRY, np.float32)
