"""The `gabor-elm` method: Guo et al. 2020, with Gabor features, LDA and an LC-PSO-ELM."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from gaitstream.gait.walk import SIZE, Walk
from gaitstream.recognition.papers.elm import LCPSOELM
from gaitstream.recognition.papers.gabor import DIRECTIONS, SCALES, GaborBank
from gaitstream.recognition.papers.lda import LDA
from gaitstream.recognition.papers.network import Network
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

GRID = (11, 10)
"""Rows and columns sampled from each response, which gives the paper's 4400 features."""
FEATURES = SCALES * DIRECTIONS * GRID[0] * GRID[1]
MIN_NODES, MAX_NODES = 25, 128
"""Between these, two for each person. The paper's 25 serve few people; the cap bounds the time."""
RIDGE = 0.3
"""With a node or two for each person, an exact fit would learn the enrolled walks' noise."""


def gabor_elm(
    reduction: BaseEstimator | None = None, classifier: BaseEstimator | None = None
) -> Pipeline:
    """Return the paper's pipeline, for gait energy images of shape (samples, rows, columns).

    The defaults are its best pair. It also tries `sklearn.decomposition.PCA` as the `reduction`,
    and `ELM` as the `classifier`.
    """
    return Pipeline(
        [
            ("gabor", GaborBank(*GRID)),
            ("flatten", FunctionTransformer(_flatten)),
            ("reduction", reduction or LDA()),
            ("classifier", classifier or LCPSOELM(random_state=0)),
        ]
    )


def _flatten(stack: Floats) -> Floats:
    return stack.reshape(len(stack), -1)


@dataclass(frozen=True, slots=True, eq=False)
class GaborElmRanker:
    """The fitted pipeline, reduced to its arrays."""

    centre: Floats
    axes: Floats
    network: Network
    bank: GaborBank = field(default_factory=lambda: GaborBank(*GRID).fit(np.zeros((1, SIZE, SIZE))))

    def scores(self, walks: Sequence[Walk]) -> Floats:
        features = _flatten(self.bank.transform([walk.gei for walk in walks]))
        return self.network.outputs((features - self.centre) @ self.axes.T)

    def export(self) -> Arrays:
        return {"centre": self.centre, "axes": self.axes, **self.network.export()}


def fit(walks: Sequence[Walk], labels: Labels) -> GaborElmRanker:
    """Fit the method on enrolled walks."""
    nodes = int(np.clip(2 * len(np.unique(labels)), MIN_NODES, MAX_NODES))
    classifier = LCPSOELM(nodes, RIDGE, random_state=0)
    pipeline = gabor_elm(classifier=classifier).fit([walk.gei for walk in walks], labels)
    lda = pipeline["reduction"]
    return GaborElmRanker(lda.mean_, lda.components_, classifier.network_)


def load(arrays: Arrays, people: int) -> GaborElmRanker:
    """Rebuild an exported ranker. Raises ValueError if the arrays are not one."""
    centre = checked(arrays, "centre", np.float32, FEATURES)
    axes = checked(arrays, "axes", np.float32, people - 1, FEATURES)
    return GaborElmRanker(centre, axes, Network.load(arrays, len(axes), people))
