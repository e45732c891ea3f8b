"""Learn from the enrolled walks how the walks of one occasion differ at this site."""

from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import describe
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.ranker import Floats

ADAPTATION = 2.0
"""Weight of each repeated walk against the prior, which weighs as much as AXES in all."""
MAX_WALKS = 12
"""Of one occasion, so that it does not decide for all."""


def whitening_of(occasions: Sequence[Occasion]) -> Floats:
    """Return shape (bands, AXES, AXES), which shrinks those directions and keeps the mean length.

    No direction is dropped: a stranger may differ in one that no enrolled person does. Every walk
    has the same say, however far it strays, so a faulty one changes little.
    """
    scatter = np.zeros((len(BANDS), AXES, AXES))
    for occasion in occasions:
        walks = [describe(each.walk) for each in occasion.walks if not each.learnt]
        whole = [walk.coordinates for walk in walks if walk.visible.all()]
        if len(whole) > 1:
            points = np.stack(whole[:: -(-len(whole) // MAX_WALKS)], axis=1)
            strays = points - points.mean(axis=1, keepdims=True)
            strays /= np.linalg.norm(strays, axis=2, keepdims=True) + 1e-6
            scatter += strays.mT @ strays * (1 - 1 / points.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(np.eye(AXES) + ADAPTATION * scatter)).mT
    gain = np.sqrt((whitening**2).sum(axis=(1, 2), keepdims=True) / AXES)
    return np.ascontiguousarray(whitening / gain, np.float32)
