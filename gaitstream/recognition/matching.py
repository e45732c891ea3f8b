"""How far a walk is from each enrolled person, band by band.

Distances are squared, and in units of this gallery's distance between two different people: about
1 for a stranger, and well under for the same person.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import Description
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

SAME_ANGLE_DEG = 25.0
"""Walks this close in angle are averaged into one template, and their people can be compared."""
PEOPLE_APART = 34.0
"""The distance between two people in a narrow band of clean video, on the prior's axes."""
CLEAN_SCATTER = 5.5
"""The same for a walk and its walker's mean. It stands in until someone has two walks."""
SCATTER_WEIGHT = 2.8
"""A new walk strays more than those that the whitening was fitted on, and so does the template."""
PRIOR_PEOPLE = 3
"""With this many other people enrolled, the gallery's own distances get half the weight."""
ADAPTATION = 2.5
"""Weight of each repeated walk against the prior, which weighs as much as AXES in all."""
HEAD_ON_DEG, HEAD_ON_SHARE = (25, 50), 0.8
"""Head-on, people differ only by this share. It rises to 1 between these angles."""
MAX_COMPARED_TEMPLATES = 300
"""Enough to find the typical distance between people. All pairs of thousands would be slow."""

_CLEAN_APART = PEOPLE_APART * np.array([band.breadth for band in BANDS.values()], np.float32)


class Distances(NamedTuple):
    """From walks to each person's nearest template. Both have shape (bands, walks, people)."""

    plain: Floats
    """For ranking: in one common unit, and from a head-on walk's mirror image if nearer."""
    strict: Floats
    """In each template's own unit, where that is smaller. For the gate: a noisy camera
    must not make it lenient with a clean one's templates."""


@dataclass(frozen=True, eq=False)
class Matcher:
    """The enrolled templates. A template is the mean of one person's walks from one angle."""

    transform: Floats
    """Shape (bands, AXES, AXES): from the prior's axes to this gallery's."""
    templates: Floats
    """Shape (bands, templates, AXES), on this gallery's axes, in the order of their people."""
    owners: Labels
    angles_deg: Floats
    strictness: Floats
    """Shape (bands, templates), from 1 up: the gallery's unit over the template's own."""

    def project(self, walks: Sequence[Description]) -> Floats:
        """Return shape (bands, walks, AXES): the walks on this gallery's axes."""
        return np.stack([walk.coordinates for walk in walks], axis=1) @ self.transform

    def distances(self, walks: Sequence[Description]) -> Distances:
        """Return how far the walks are from each person."""
        to_templates = _squared_distances(
            self.project(walks), self.templates, self._template_lengths
        )
        strict = self._nearest(to_templates * self.strictness[:, None])
        for index, walk in enumerate(walks):
            if walk.mirrored is not None:
                point = walk.mirrored[:, None] @ self.transform
                other = _squared_distances(point, self.templates, self._template_lengths)[:, 0]
                to_templates[:, index] = np.minimum(to_templates[:, index], other)
        return Distances(self._nearest(to_templates), strict)

    def separations(self) -> Floats:
        """Return shape (templates, templates): whole distances, infinite within one person."""
        whole = np.hstack(list(self.templates))[None]
        (distances,) = _squared_distances(whole, whole, _lengths(whole))
        return np.where(self.owners[:, None] == self.owners, np.inf, distances)

    def export(self) -> Arrays:
        """Return the arrays that `load` takes."""
        return asdict(self)

    @classmethod
    def load(cls, arrays: Arrays, people: int) -> Self:
        """Rebuild a matcher. Raises ValueError unless the arrays fit together."""
        owners = checked(arrays, "owners", np.intp, None)
        if (np.diff(owners) < 0).any() or not np.array_equal(np.unique(owners), np.arange(people)):
            raise ValueError("the model's templates do not belong to its people")
        strictness = checked(arrays, "strictness", np.float32, len(BANDS), len(owners))
        if (strictness < 1).any():
            raise ValueError("the model's strictness is under 1")
        return cls(
            checked(arrays, "transform", np.float32, len(BANDS), AXES, AXES),
            checked(arrays, "templates", np.float32, len(BANDS), len(owners), AXES),
            owners,
            checked(arrays, "angles_deg", np.float32, len(owners)),
            strictness,
        )

    def _nearest(self, to_templates: Floats) -> Floats:
        if len(self._first_templates) == len(
            self.owners
        ):  # One template each: spare the slow reduction.
            return to_templates
        return np.minimum.reduceat(to_templates, self._first_templates, axis=2)

    @cached_property
    def _template_lengths(self) -> Floats:
        return _lengths(self.templates)

    @cached_property
    def _first_templates(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.diff(self.owners, prepend=-1))


def fit_matcher(walks: Sequence[Description], labels: Labels) -> Matcher:
    """Average the walks into templates, and learn how walks vary and people differ here."""
    points = np.stack([walk.coordinates for walk in walks], axis=1)
    walk_angles = np.array([walk.angle_deg for walk in walks], np.float32)
    groups = _group(labels, walk_angles)
    templates = np.stack([points[:, group].mean(axis=1) for group in groups], axis=1)
    owners = labels[[group[0] for group in groups]]
    angles_deg = np.array([walk_angles[group].mean() for group in groups])

    residuals = [_residuals(points[:, group]) for group in groups]
    all_residuals = np.concatenate(residuals, axis=1)
    whitening = _whitening(all_residuals, freedom=len(walks) - len(groups))
    expected = _expected(all_residuals @ whitening)
    unit = _unit(templates @ whitening, owners, angles_deg, expected)
    transform = np.ascontiguousarray(whitening / np.sqrt(unit)[:, None, None], np.float32)

    by_quality = [_expected(own @ whitening) if own.size else expected for own in residuals]
    own_units = by_quality * np.interp(angles_deg, HEAD_ON_DEG, (HEAD_ON_SHARE, 1))[:, None]
    strictness = np.ascontiguousarray(np.maximum(unit / own_units, 1).T, np.float32)
    return Matcher(transform, templates @ transform, owners, angles_deg, strictness)


def distances_among(walks: Sequence[Description]) -> Floats:
    """Return shape (bands, walks, walks) for one person: infinite from itself and across angles.

    A gallery's axes would not do: they have learned to overlook however these walks differ.
    """
    points = np.stack([walk.coordinates for walk in walks], axis=1)
    angles_deg = np.array([walk.angle_deg for walk in walks])
    apart = abs(angles_deg[:, None] - angles_deg) >= SAME_ANGLE_DEG
    np.fill_diagonal(apart, True)
    distances = np.where(apart, np.inf, _squared_distances(points, points, _lengths(points)))
    if (paired := ~apart.all(axis=1)).any():
        usual = np.median(distances[:, paired].min(axis=2), axis=1)
        distances /= (_CLEAN_APART + usual)[:, None, None]
    return distances


def _squared_distances(points: Floats, others: Floats, other_lengths: Floats) -> Floats:
    """Map shapes (bands, m, AXES) and (bands, n, AXES) to (bands, m, n)."""
    products = points @ others.mT
    distances: Floats = _lengths(points)[:, :, None] + other_lengths[:, None] - 2 * products
    return np.maximum(distances, 0, out=distances)


def _lengths(points: Floats) -> Floats:
    return np.asarray(np.vecdot(points, points))


def _group(labels: Labels, angles_deg: Floats) -> list[list[int]]:
    """Return the walks of each template."""
    groups: list[list[int]] = []
    for walk in np.lexsort((angles_deg, labels)).tolist():
        first = groups[-1][0] if groups else walk
        turn_deg = angles_deg[walk] - angles_deg[first]
        if groups and labels[walk] == labels[first] and turn_deg < SAME_ANGLE_DEG:
            groups[-1].append(walk)
        else:
            groups.append([walk])
    return groups


def _residuals(points: Floats) -> Floats:
    """Return how each walk strays from their template, scaled up for its own share in it."""
    count = points.shape[1]
    if count == 1:
        return points[:, :0]
    return np.asarray((points - points.mean(axis=1)[:, None]) * (count / (count - 1)) ** 0.5)


def _expected(residuals: Floats) -> Floats:
    """Return each band's distance to a stranger, in video whose walks stray by this much."""
    scatter = np.median(_lengths(residuals), axis=1) if residuals.size else CLEAN_SCATTER
    return np.asarray(_CLEAN_APART + SCATTER_WEIGHT * scatter, np.float32)


def _whitening(residuals: Floats, freedom: int) -> Floats:
    """Shrink the directions in which one person's walks differ, the more the surer they are.

    No direction is dropped: a stranger may differ in one that no enrolled person does.
    """
    scatter = (residuals.mT @ residuals).astype(np.float64)
    total = np.trace(scatter, axis1=1, axis2=2)[:, None, None] + freedom * 1e-3 + 1e-9
    factor = np.linalg.cholesky(np.eye(AXES) + ADAPTATION * freedom * scatter / total)
    return np.linalg.inv(factor).mT.astype(np.float32)


def _unit(templates: Floats, owners: Labels, angles_deg: Floats, expected: Floats) -> Floats:
    """Return each band's typical distance between two people seen from one angle."""
    some = slice(None, None, -(-len(owners) // MAX_COMPARED_TEMPLATES))
    templates, owners, angles_deg = templates[:, some], owners[some], angles_deg[some]
    pairs = (owners[:, None] != owners) & (abs(angles_deg[:, None] - angles_deg) < SAME_ANGLE_DEG)
    if not pairs.any():
        return expected
    found = np.median(
        _squared_distances(templates, templates, _lengths(templates))[:, pairs], axis=1
    )
    others = len(np.unique(owners[pairs.any(axis=1)])) - 1
    weight = others / (others + PRIOR_PEOPLE)
    return np.asarray(np.maximum(found, 1) ** weight * expected ** (1 - weight))
