"""Linear discriminant analysis for far more features than samples."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh, svd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gaitstream.recognition.ranker import Floats


class LDA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Projects on the axes that best part the classes: one fewer than there are classes.

    A few samples of thousands of features leave the within-class scatter singular, so `shrinkage`
    times its mean variance is added to every direction. More of it trusts the samples less.
    Unlike scikit-learn's, this works in the samples' span, and takes classes of one sample.
    """

    def __init__(self, shrinkage: float = 0.03):
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on samples of shape (samples, features) and their classes."""
        samples, classes = validate_data(self, X, y, dtype=np.float32)
        _, labels, counts = np.unique(classes, return_inverse=True, return_counts=True)
        self.mean_ = samples.mean(axis=0)
        span = svd(samples - self.mean_, full_matrices=False)[2]
        points = ((samples - self.mean_) @ span.T).astype(np.float64)
        centres = (np.eye(len(counts))[labels].T @ points / counts[:, None])[labels]
        within = (points - centres).T @ (points - centres) / len(points)
        between = centres.T @ centres / len(points)
        variance = np.trace(within) / len(span) or 1.0
        axes = eigh(between, within + self.shrinkage * variance * np.eye(len(span)))[1]
        self.components_ = axes.T[::-1][: max(len(counts) - 1, 1)].astype(np.float32) @ span
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return shape (samples, classes - 1)."""
        check_is_fitted(self)
        samples = validate_data(self, X, reset=False)
        return np.asarray((samples - self.mean_) @ self.components_.T)
