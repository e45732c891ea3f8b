"""The `golden-ratio` method: Liang et al. 2016, which leaves out what the clothing covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from gaitstream.gait.walk import SIZE, Walk
from gaitstream.recognition.golden_ratio import (
    ClothingType,
    clothing_edge,
    clothing_type,
    subset_rows,
)
from gaitstream.recognition.papers.gabor import GaborBank
from gaitstream.recognition.papers.matrices import ColumnNeighbour, TwoDPCA, matrices
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

ROW_STEP = 6
"""Pixels between sampled rows of a response: near the finer kernels' width, so little is lost."""


class GoldenRatioClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names gait energy images of shape (samples, rows, columns), with values from 0 to 1.

    The gallery is fitted once for each of the five subsets: Gabor, 2DPCA to `n_components`
    columns, nearest neighbour. A probe is compared on the subset that its own clothing leaves free.
    """

    def __init__(self, n_components: int = 30):
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on the gallery's images and their people."""
        geis = matrices(X)
        self.classes_ = np.unique(y)
        self.shape_ = geis.shape[1:]
        self.subsets_ = {kind: self._pipeline(kind).fit(geis, y) for kind in ClothingType}
        return self

    def distances(self, X: ArrayLike) -> Floats:
        """Return the distance to each person's nearest image, with shape (samples, people)."""
        check_is_fitted(self)
        geis = matrices(X, self.shape_)
        kinds = np.array([clothing_type(clothing_edge(gei)) for gei in geis])
        distances = np.empty((len(geis), len(self.classes_)), dtype=np.float32)
        for kind in np.unique(kinds):
            subset = self.subsets_[kind]
            features = subset[:-1].transform(geis[kinds == kind])
            distances[kinds == kind] = subset[-1].distances(features)
        return distances

    def predict(self, X: ArrayLike) -> Any:
        """Return the nearest person for each image."""
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def _pipeline(self, kind: ClothingType) -> Pipeline:
        height, width = self.shape_
        rows = subset_rows(kind, height)
        return make_pipeline(
            # Cut first: a kernel would carry the clothing into the rows beside it.
            FunctionTransformer(np.take, kw_args={"indices": rows, "axis": 1}),
            GaborBank(rows=-(-len(rows) // ROW_STEP), columns=width),
            TwoDPCA(self.n_components),
            ColumnNeighbour(),
        )


@dataclass(eq=False)
class GoldenRatioRanker:
    """Exports the gallery's images and fits again on loading: the features are 30 times larger."""

    geis: NDArray[np.uint8]
    labels: Labels

    def __post_init__(self) -> None:
        self._classifier = GoldenRatioClassifier().fit(self.geis / np.float32(255), self.labels)

    def scores(self, walks: Sequence[Walk]) -> Floats:
        return -self._classifier.distances([walk.gei for walk in walks])

    def export(self) -> Arrays:
        return {"geis": self.geis, "labels": self.labels.astype(np.int32)}


def fit(walks: Sequence[Walk], labels: Labels) -> GoldenRatioRanker:
    """Fit the method on enrolled walks."""
    return GoldenRatioRanker(np.rint([255 * walk.gei for walk in walks]).astype(np.uint8), labels)


def load(arrays: Arrays, people: int) -> GoldenRatioRanker:
    """Rebuild an exported ranker. Raises ValueError if the arrays are not one."""
    geis = checked(arrays, "geis", np.uint8, None, SIZE, SIZE)
    labels = checked(arrays, "labels", np.int32, len(geis))
    if not np.array_equal(np.unique(labels), np.arange(people)):
        raise ValueError(f"the model's labels do not number {people} people")
    return GoldenRatioRanker(geis, labels.astype(np.intp))
