"""The enrolled templates. A template is the mean of one person's walks on one occasion."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import Flags
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

MIN_DISTANCE = 0.02
"""Far under that between any two walks. It bounds the evidence from a copy of an enrolled one."""
SAME_VIEW_DEG = np.array([17, 45, 16], np.float32)
"""For each of a view's three angles, the difference at which two views are 37% alike."""
SIDE_DEG = 80.0
"""The angle that is estimated for a side view."""
OTHER_CAMERA = 0.5
"""How alike two cameras are taken to be, however alike their views."""
BLOCK = 500
"""Templates that are compared with all the others at once, which bounds the memory."""


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Map shapes (bands, m, AXES) and (bands, n, AXES) to (bands, m, n).

    Two different people lie about 2 apart.
    """
    lengths = np.vecdot(points, points)[:, :, None] + np.vecdot(others, others)[:, None]
    return np.asarray(np.maximum(lengths - 2 * (points @ others.mT), MIN_DISTANCE))


@dataclass(frozen=True, eq=False)
class Templates:
    """They are in the order of their people."""

    points: Floats
    """Shape (bands, templates, AXES)."""
    visible: Flags
    """Shape (bands, templates)."""
    owners: Labels
    walks: Labels
    """How many are averaged in it."""
    views: Floats
    """Shape (templates, 3)."""
    cameras: Labels
    """Templates from one camera have one number."""
    noise: Floats
    """The usual distance between two of one person's walks, in video like this template's."""
    learnt: Flags
    """No person labelled its walks."""
    whitening: Floats | None = None
    """Shape (bands, AXES, AXES): plays down the ways in which one person's walks differ here."""

    def whitened(self, points: Floats) -> Floats:
        return points if self.whitening is None else points @ self.whitening

    def log_distances(self, points: Floats) -> Floats:
        """Map shape (bands, n, AXES) to (bands, n, templates)."""
        return np.log(squared_distances(self.whitened(points), self._whitened_points))

    @cached_property
    def _whitened_points(self) -> Floats:
        return self.whitened(self.points)

    @cached_property
    def offsets(self) -> Floats:
        """Shape (bands, templates): the squared distance from the gallery's mean."""
        offsets = self._whitened_points - self._whitened_points.mean(axis=1, keepdims=True)
        return np.asarray(np.vecdot(offsets, offsets) + MIN_DISTANCE)

    @cached_property
    def head_on(self) -> Floats:
        """From 0 for a template from the side to 1 for one from the front or back."""
        return np.clip(1 - self.views[:, 0] / SIDE_DEG, 0, 1)

    @cached_property
    def firsts(self) -> Labels:
        """Where each person's templates start."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def cohorts(self) -> Floats:
        """Shape (templates, people), from 0 to 1: each other person was filmed like this template.

        Only they can show how near a stranger would come to it.
        """
        views = (self.views / SAME_VIEW_DEG)[None]

        def rows(some: slice) -> Floats:
            alike = np.exp(-np.minimum(squared_distances(views[:, some], views)[0], 20))
            alike[self.cameras[some, None] != self.cameras] *= OTHER_CAMERA
            alike[self.owners[some, None] == self.owners] = 0
            return np.asarray(np.maximum.reduceat(alike, self.firsts, axis=1))

        starts = range(0, len(self.owners), BLOCK)
        return np.concatenate([rows(slice(start, start + BLOCK)) for start in starts])

    @cached_property
    def rarity(self) -> Floats:
        """Shape (bands, templates): the `rarity` of each template and its cohort, averaged."""
        own = np.where(self.visible, rarity(self.points), 1)
        people = np.add.reduceat(own, self.firsts, axis=1) / np.bincount(self.owners)
        return np.asarray(
            (own + people @ self.cohorts.T) / (1 + self.cohorts.sum(axis=1)), np.float32
        )

    def export(self) -> Arrays:
        """Return the arrays that `load` takes."""
        return asdict(self)

    @classmethod
    def load(cls, arrays: Arrays, people: int) -> Self:
        """Rebuild the templates. Raises ValueError unless the arrays fit together."""
        owners = checked(arrays, "owners", np.intp, None)
        if (np.diff(owners) < 0).any() or not np.array_equal(np.unique(owners), np.arange(people)):
            raise ValueError("the model's templates do not belong to its people")
        count = len(owners)
        templates = cls(
            checked(arrays, "points", np.float32, len(BANDS), count, AXES),
            checked(arrays, "visible", np.bool_, len(BANDS), count),
            owners,
            checked(arrays, "walks", np.intp, count),
            checked(arrays, "views", np.float32, count, 3),
            checked(arrays, "cameras", np.intp, count),
            checked(arrays, "noise", np.float32, count),
            checked(arrays, "learnt", np.bool_, count),
            checked(arrays, "whitening", np.float32, len(BANDS), AXES, AXES),
        )
        if (templates.walks <= 0).any() or (templates.noise <= 0).any():
            raise ValueError("the model's counts and noise are not all positive")
        return templates


def rarity(points: Floats) -> Floats:
    """Return the log of the distance from each point to the average generated person's walks."""
    return np.asarray(np.log1p(np.vecdot(points, points)))
