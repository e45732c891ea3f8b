"""The enrolled templates. A template is the mean of one person's walks on one occasion."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gaitstream.recognition.bands import AXES, BANDS, PROPORTIONS, shipped_prior
from gaitstream.recognition.description import Flags
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

MIN_DISTANCE = 0.02
"""Far under that between any two walks. It bounds the evidence from a copy of an enrolled one."""
SAME_VIEW_DEG = np.array([17, 45, 16], np.float32)
"""For each of a view's three angles, the difference at which two views are 37% alike."""
SIDE_DEG = 80.0
"""The angle that is estimated for a side view."""


OFFSET_SHARE, SINGLE_WALK = 0.25, 0.1
"""A template's allowance for lying far from the gallery's mean, and for the noise of one walk."""
CARRIED_OVER = 0.5
"""The share of the gallery's mean that walks in other conditions are expected to have."""
HEADINGS = ("left", "right", "towards", "away")

_OF_THE_SITE = ("whitening", "proportions", "resemblance", "roughness")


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
    learnt: Flags
    """No person labelled its walks."""
    blend: Flags
    """It is the union of several occasions."""
    directions: Flags
    """Shape (templates, HEADINGS): some of its walks went that way."""
    whitening: Floats | None = None
    """Shape (bands, AXES, AXES): plays down the ways in which one person's walks differ here."""
    proportions: Floats = field(default_factory=lambda: shipped_prior().proportions)
    """Shape (bands, AXES, PROPORTIONS): the prior's, whitened likewise."""
    resemblance: float = 0.0
    """By how much the enrolled people's log odds for each other exceed those of usual strangers."""
    roughness: float = 0.0
    """From 0 for a site with clean walks to 1 for one with noisy walks."""

    def whitened(self, points: Floats) -> Floats:
        """Take and return shape (bands, AXES)."""
        return points if self.whitening is None else (points[:, None] @ self.whitening)[:, 0]

    def log_distances(self, whitened: Floats) -> Floats:
        """Map shape (bands, AXES) to (bands, templates)."""
        products = (self.whitened_points @ whitened[:, :, None])[:, :, 0]
        lengths = self.lengths + np.vecdot(whitened, whitened)[:, None]
        return np.asarray(np.log(np.maximum(lengths - 2 * products, MIN_DISTANCE)))

    def squared_turns(self, view: Floats) -> Floats:
        """Return how far each template's view is from this one, in SAME_VIEW_DEG, squared."""
        turns = (self.views - view) / SAME_VIEW_DEG
        return np.asarray(np.vecdot(turns, turns))

    def proportion_cosines(self, points: Floats, same_conditions: bool) -> Floats:
        """Map shape (bands, AXES) to (bands, templates): how alike the proportions are.

        They are measured from the gallery's mean, which holds for another camera only in part.
        """
        own = (points[:, None] @ self.proportions)[:, 0]
        own -= self._proportions[0] * (1 if same_conditions else CARRIED_OVER)
        own /= np.sqrt(np.vecdot(own, own) + 1e-9)[:, None]
        return np.asarray((self._proportions[1] @ own[:, :, None])[:, :, 0])

    @cached_property
    def _proportions(self) -> tuple[Floats, Floats]:
        """The gallery's mean, and each template's direction from it."""
        proportions, people = self.points @ self.proportions, len(self.firsts)
        mean = proportions.mean(axis=1) * np.float32(people / (people + 1))
        offsets = proportions - mean[:, None]
        return mean, offsets / np.sqrt(np.vecdot(offsets, offsets) + 1e-9)[..., None]

    @cached_property
    def whitened_points(self) -> Floats:
        return self.points if self.whitening is None else self.points @ self.whitening

    @cached_property
    def lengths(self) -> Floats:
        """Shape (bands, templates): the squared distance from the average generated walker."""
        return np.asarray(np.vecdot(self.whitened_points, self.whitened_points))

    @cached_property
    def allowances(self) -> Floats:
        """Shape (bands, templates): the log distance that each is forgiven in the shortlist.

        One near the gallery's mean would otherwise draw every walk that is far from all.
        """
        centred = self.whitened_points - self.whitened_points.mean(axis=1, keepdims=True)
        offsets = np.vecdot(centred, centred) + MIN_DISTANCE
        unusual = np.log((1 + offsets / offsets.mean(axis=1, keepdims=True)) / 2)
        return np.asarray(OFFSET_SHARE * unusual + SINGLE_WALK / self.walks, np.float32)

    @cached_property
    def head_on(self) -> Floats:
        """From 0 for a template from the side to 1 for one from the front or back."""
        return np.clip(1 - self.views[:, 0] / SIDE_DEG, 0, 1)

    @cached_property
    def firsts(self) -> Labels:
        """Where each person's templates start."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def take(self, indices: Sequence[int]) -> "Templates":
        """Return these templates, each as a person of its own."""
        taken: dict[str, Any] = {
            name: array[:, indices] if name in ("points", "visible") else array[indices]
            for name, array in vars(self).items()
            if name in self.__dataclass_fields__ and name not in _OF_THE_SITE
        }
        taken["owners"] = np.arange(len(indices))
        return replace(self, **taken)

    def export(self) -> Arrays:
        """Return the arrays that `load` takes."""
        return {name: np.atleast_1d(value) for name, value in asdict(self).items()}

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
            checked(arrays, "learnt", np.bool_, count),
            checked(arrays, "blend", np.bool_, count),
            checked(arrays, "directions", np.bool_, count, len(HEADINGS)),
            checked(arrays, "whitening", np.float32, len(BANDS), AXES, AXES),
            checked(arrays, "proportions", np.float32, len(BANDS), AXES, PROPORTIONS),
            float(checked(arrays, "resemblance", np.float64, 1)[0]),
            float(checked(arrays, "roughness", np.float64, 1)[0]),
        )
        if (templates.walks <= 0).any():
            raise ValueError("the model's counts are not all positive")
        return templates
