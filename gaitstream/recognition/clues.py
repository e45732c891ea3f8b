"""Shortlist the people whom a probe may show, and measure what speaks for each of them."""

from dataclasses import dataclass

import numpy as np

from gaitstream.recognition.bands import MOTION, WEIGHTS, rows_within
from gaitstream.recognition.cohort import Cohorts
from gaitstream.recognition.edges import LEGS
from gaitstream.recognition.probe import Probe
from gaitstream.recognition.ranker import Floats, Labels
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

_KINDS = np.column_stack([MOTION, rows_within(LEGS.start, LEGS.stop), rows_within(0, 6)])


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

    def means(self, place: int) -> dict[str, float]:
        """Return one candidate's BAND_CLUES, averaged over the bands."""
        weights = self.weights[place] / (self.weights[place].sum() + 1e-6)
        return dict(zip(BAND_CLUES, (weights @ self.bands[place]).tolist(), strict=True))


def clues_of(
    probe: Probe, points: Floats, templates: Templates, cohorts: Cohorts, include: int | None = None
) -> Clues:
    """`points` are one of the probe's readings. The person `include` is always shortlisted."""
    t, walk = templates, templates.whitened(points)
    distances = t.log_distances(walk)
    pulls = _pulls(probe, t, distances) * ~cohorts.left_out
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

    near = distances[:, best].T
    nearest = np.minimum.reduceat(np.where(cohorts.left_out, FAR, distances), t.firsts, axis=1)
    bands = np.empty((len(BAND_CLUES), *near.shape), np.float32)
    bands[1] = [distances[:, cohort.members] @ cohort.shares for cohort in own]
    bands[2] = _rivals(nearest, people, enrolled) if enrolled > 1 else near
    bands[3] = [cohort.apart for cohort in own]
    bands[4] = np.log(np.vecdot(walk, walk) + MIN_DISTANCE)
    bands[5] = np.log(t.lengths[:, best].T + MIN_DISTANCE)
    bands[6:8] = np.log(lengths[:2])
    bands[8] = nearest[:, people].T
    bands[0], bands[1:9] = near, bands[1:9] - near
    bands[[1, 3]] *= trust
    bands[9:11] = np.vecdot(offsets[0], offsets[1:]) / np.sqrt(lengths[0] * lengths[1:])
    bands[11:] = _KINDS.T[:, None]

    weights = (probe.weights * probe.visible) * t.visible[:, best].T
    setting = np.empty((len(SETTING_CLUES), len(people)), np.float32)
    setting[0], setting[1], setting[2] = 1 - trust[:, 0], 1 / enrolled, 1 / t.walks[best]
    setting[3], setting[4] = [1 / len(each) for each in occasions], t.blend[best]
    setting[5], setting[6:9] = (
        t.head_on[best],
        np.tanh(abs(probe.view - t.views[best]) / SAME_VIEW_DEG).T,
    )
    setting[9], setting[10], setting[11] = 1 / probe.walks, probe.sparse, points is probe.adapted
    setting[12] = weights.sum(axis=1)
    return Clues(
        people, best, bands.clip(-MAX_CLUE, MAX_CLUE).transpose(1, 2, 0), weights, setting.T, pull
    )


def _pulls(probe: Probe, templates: Templates, distances: Floats) -> Floats:
    """Return each template's likeness. A band that is far, as under a coat, only adds nothing."""
    nearness = distances.mean(axis=1, keepdims=True) - distances + templates.allowances
    shown = np.where(templates.visible, np.exp(2 * nearness), 1)
    return np.asarray((WEIGHTS * probe.visible) @ shown + 1e-6)


def _rivals(nearest: Floats, people: Labels, enrolled: int) -> Floats:
    """Return shape (shortlist, bands): a soft minimum of everyone else's log distance."""
    terms = np.exp(-RIVALRY * nearest.T.astype(np.float64))
    others = np.arange(len(terms)) != people[:, None]
    return np.asarray(-np.log(others @ terms / (enrolled - 1)) / RIVALRY, np.float32)
