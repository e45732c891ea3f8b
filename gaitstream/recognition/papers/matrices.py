"""2DPCA and its nearest neighbour: estimators whose samples are matrices, not vectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from gaitstream.recognition.ranker import Floats


def matrices(X: ArrayLike, shape: tuple[int, ...] | None = None) -> Floats:
    """Return `X` as a finite stack of matrices, each of `shape` if that is given."""
    stack: Floats = check_array(X, dtype=np.float32, allow_nd=True)
    if stack.ndim != 3 or shape not in (None, stack.shape[1:]):
        raise ValueError(f"X has shape {stack.shape}, not samples of {shape or 'rows by columns'}")
    return stack


class TwoDPCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Projects each row of a matrix A on the top eigenvectors of mean((A - M)^T (A - M)).

    M is the mean matrix. The result has `n_components` columns, or all of them if A has fewer.
    """

    def __init__(self, n_components: int = 30):
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Fit on a stack of shape (samples, rows, columns)."""
        stack = matrices(X)
        self.shape_ = stack.shape[1:]
        mean = stack.mean(axis=0)
        scatter = sum((centred := matrix - mean).T @ centred for matrix in stack)
        variances, axes = np.linalg.eigh(scatter / len(stack))
        self.explained_variance_ = variances[::-1][: self.n_components]
        self.components_ = np.ascontiguousarray(axes.T[::-1][: self.n_components])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return shape (samples, rows, components)."""
        check_is_fitted(self)
        return np.asarray(matrices(X, self.shape_) @ self.components_.T)


class ColumnNeighbour(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Nearest neighbour under 2DPCA's distance: the sum of the columns' Euclidean distances."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember a stack of shape (samples, rows, columns) and its classes."""
        stack = matrices(X)
        check_consistent_length(stack, y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        self.mean_ = stack.mean(axis=0)  # Centred values keep their precision when squared.
        self.columns_ = np.subtract(stack.T, self.mean_.T[..., None], order="C")
        self.squares_ = np.einsum("crs,crs->cs", self.columns_, self.columns_)
        return self

    def distances(self, X: ArrayLike) -> Floats:
        """Return the distance to each class's nearest sample, with shape (samples, classes)."""
        check_is_fitted(self)
        probes = (matrices(X, self.mean_.shape) - self.mean_).transpose(2, 0, 1).copy()
        total = np.zeros((probes.shape[1], len(self.labels_)), dtype=np.float32)
        for probe, known, squares in zip(probes, self.columns_, self.squares_, strict=True):
            squared = np.square(probe).sum(axis=1, keepdims=True) - 2 * probe @ known + squares
            total += np.sqrt(np.maximum(squared, 0))
        nearest = np.full((len(self.classes_), len(total)), np.inf, dtype=np.float32)
        np.minimum.at(nearest, self.labels_, total.T)
        return nearest.T

    def predict(self, X: ArrayLike) -> Any:
        """Return the class of each sample's nearest neighbour."""
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]
