"""Learn from the enrolled walks how one person's walks differ at this site, and play that down."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gaitstream.recognition.bands import AXES, BANDS, PROPORTIONS, shipped_prior
from gaitstream.recognition.description import describe
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.verdict import EnrolledWalk

WITHIN, BETWEEN = 2.0, 1.5
"""The weight of a walk against the prior, which weighs as much as AXES in all: for how it differs
within its occasion, and for how it differs from its person's other occasions."""
IN_PROPORTIONS = 0.35
"""The share of those weights that holds for the proportions."""
MAX_WALKS = 12
"""Of one occasion or one person, so that they do not decide for all."""


def whitenings_of(occasions: Sequence[Occasion], between: bool) -> tuple[Floats, Floats]:
    """Return the matrices that give each band's whitened points, and its whitened proportions.

    With `between`, they also play down how a person's occasions differ from each other.
    No direction is dropped: a stranger may differ in one that no enrolled person does. Every walk
    has the same say, however far it strays, so a faulty one changes little.
    """
    none = np.zeros((len(BANDS), 1, AXES), np.float32)
    strays = np.concatenate([none, *_strays(occasions, between)], axis=1)
    proportions = shipped_prior().proportions
    projected = strays @ proportions
    weights = _lengths(strays) * np.sqrt(IN_PROPORTIONS * PROPORTIONS / AXES)
    return _shrinking(strays), proportions @ _shrinking(projected / _lengths(projected) * weights)


def _strays(occasions: Sequence[Occasion], between: bool) -> Iterator[Floats]:
    """Yield shape (bands, walks, AXES): which way each walk strays, by the root of its weight."""
    of_person = defaultdict(list)
    for occasion in occasions:
        if not occasion.walks[0].learnt:
            of_person[occasion.person_id].append(occasion.walks)
    for own in of_person.values():
        for walks in own:
            yield from _about_mean(walks, WITHIN)
        if between and len(own) > 1:
            yield from _about_mean([each for walks in own for each in walks], BETWEEN)


def _about_mean(walks: Sequence[EnrolledWalk], weight: float) -> Iterator[Floats]:
    whole = [each.coordinates for one in walks if (each := describe(one.walk)).visible.all()]
    if len(whole) > 1:
        points = np.stack(whole[:: -(-len(whole) // MAX_WALKS)], axis=1)
        strays = points - points.mean(axis=1, keepdims=True)
        yield strays / _lengths(strays) * (weight * (1 - 1 / points.shape[1])) ** 0.5


def _shrinking(strays: Floats) -> Floats:
    """Return the matrices that shrink these directions and keep the mean length."""
    axes = strays.shape[2]
    whitening = np.linalg.inv(np.linalg.cholesky(np.eye(axes) + strays.mT @ strays)).mT
    gain = np.sqrt((whitening**2).sum(axis=(1, 2), keepdims=True) / axes)
    return np.ascontiguousarray(whitening / gain, np.float32)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-6)
