"""A template's cohort: the other people, each by the template of theirs that is most like it.

They show how near a stranger who is filmed in the same way would come.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from gaitstream.recognition.bands import WEIGHTS
from gaitstream.recognition.description import Flags
from gaitstream.recognition.ranker import Floats, Labels
from gaitstream.recognition.templates import Templates

MAX_MEMBERS = 32
"""Those who were filmed most alike. More would hardly move the means."""
OTHER_CAMERA = 0.5
"""How alike two cameras are taken to be, however alike their views."""
LEAST_SHARE = 0.05
"""Someone who was filmed quite differently still counts as this much of a member."""
PRIOR_MEMBERS = 0.5
"""The average generated walker counts as this many in the centre, in case there is nobody else."""


@dataclass(frozen=True, slots=True, eq=False)
class Cohort:
    members: Labels
    """Templates."""
    shares: Floats
    """Each member's weight. They add up to 1, if there are any."""
    size: float
    """In people who were filmed exactly alike."""
    centre: Floats
    """Shape (bands, AXES), whitened."""
    apart: Floats
    """For each band, the mean log distance from the template to the members."""


class Cohorts:
    """Works each cohort out when it is first needed. `left_out` templates join none."""

    def __init__(self, left_out: Flags) -> None:
        self.left_out = left_out
        self._cohorts: dict[int, Cohort] = {}
        self._signatures: dict[int, tuple[Floats, Labels]] = {}

    def of(self, templates: Templates, index: int) -> Cohort:
        if index not in self._cohorts:
            self._cohorts[index] = _cohort(templates, index, self.left_out)
        return self._cohorts[index]

    def signature(self, templates: Templates, person: int) -> tuple[Floats, Labels]:
        """Return how the person differs from their cohorts over all occasions, and the occasions.

        An outfit or a room that moves everyone alike cancels out of it.
        """
        if person not in self._signatures:
            own = np.flatnonzero((templates.owners == person) & ~templates.blend & ~self.left_out)
            centres = np.stack([self.of(templates, index).centre for index in own.tolist()], axis=1)
            weights = np.sqrt(templates.walks[own], dtype=np.float32)
            offsets = templates.whitened_points[:, own] - centres
            self._signatures[person] = (weights / weights.sum()) @ offsets, own
        return self._signatures[person]


_kept: WeakKeyDictionary[Templates, list[Cohorts]] = WeakKeyDictionary()


def cohorts_of(templates: Templates) -> list[Cohorts]:
    """Return those of the whole gallery, which are kept for as long as the templates are.

    If some templates are learnt, those of the labelled ones alone come first.
    """
    if templates not in _kept:
        learnt = templates.learnt
        _kept[templates] = [Cohorts(np.zeros_like(learnt))]
        if learnt.any() and np.logical_or.reduceat(~learnt, templates.firsts).all():
            _kept[templates].insert(0, Cohorts(learnt))
    return _kept[templates]


def _cohort(templates: Templates, index: int, left_out: Flags) -> Cohort:
    distances = templates.log_distances(templates.whitened_points[:, index])
    barred = left_out | (templates.owners == templates.owners[index])
    order = np.lexsort((WEIGHTS @ distances, barred, templates.owners))
    members = (nearest := order[templates.firsts])[~barred[nearest]]

    alike = np.exp(-np.minimum(templates.squared_turns(templates.views[index])[members], 20))
    alike[templates.cameras[members] != templates.cameras[index]] *= OTHER_CAMERA
    kept = np.argsort(-alike)[:MAX_MEMBERS]
    members, weights = members[kept], alike[kept] + np.float32(LEAST_SHARE)

    size = float(weights.sum())
    shares = weights / max(size, LEAST_SHARE)
    centre = (weights / (size + PRIOR_MEMBERS)) @ templates.whitened_points[:, members]
    return Cohort(members, shares, size, centre, distances[:, members] @ shares)
