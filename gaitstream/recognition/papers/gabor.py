"""The bank of 40 Gabor filters that both papers apply to a gait energy image."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gaitstream.recognition.papers.matrices import matrices
from gaitstream.recognition.ranker import Floats

SCALES = 5
DIRECTIONS = 8
TOP_FREQUENCY = np.pi / 2
"""Radians a pixel at the finest scale. Each further scale is half an octave lower."""
SIGMA = 2 * np.pi
"""The envelope's width in radians of the wave, so that every kernel holds as many ripples."""


def wave_vectors() -> NDArray[np.float64]:
    """Return each filter's frequency down and across, with shape (40, 2), finest scale first."""
    lengths = TOP_FREQUENCY / np.sqrt(2) ** np.arange(SCALES)
    angles = np.pi * np.arange(DIRECTIONS) / DIRECTIONS
    return np.reshape(np.multiply.outer(lengths, np.c_[np.sin(angles), np.cos(angles)]), (-1, 2))


def _along_axis(axis: int, length: int, samples: int) -> tuple[NDArray[np.complex64], Floats]:
    """Return one axis's factor of each kernel's wave and envelope, shape (40, samples, length)."""
    vectors = wave_vectors()
    sharpness = np.linalg.norm(vectors, axis=1)[:, None, None] / SIGMA
    centres = (np.arange(samples) + 0.5) * length / samples - 0.5
    offsets = centres[:, None] - np.arange(length)
    envelope = sharpness * np.exp(-((sharpness * offsets) ** 2) / 2)
    envelope[envelope < 1e-9] = 0  # Products of smaller values are subnormal, and very slow.
    wave = envelope * np.exp(1j * vectors[:, axis, None, None] * offsets)
    return wave.astype(np.complex64), envelope.astype(np.float32)


class GaborBank(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Maps pictures (samples, height, width) to magnitudes (samples, 40 * rows, columns).

    The kernel for the wave vector k, with s = SIGMA, is

        (|k|^2 / s^2) exp(-|k|^2 |z|^2 / 2s^2) (exp(i k.z) - exp(-s^2 / 2))

    Each response is sampled on an even grid of `rows` by `columns`, and the 40 grids are stacked.
    The picture is black beyond its border.
    """

    def __init__(self, rows: int = 11, columns: int = 10):
        self.rows = rows
        self.columns = columns

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Build the kernels for pictures of this size."""
        self.shape_ = matrices(X).shape[1:]
        self.down_ = _along_axis(0, self.shape_[0], self.rows)
        across = _along_axis(1, self.shape_[1], self.columns)
        self.across_ = [np.ascontiguousarray(factor.mT) for factor in across]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the sampled magnitudes."""
        check_is_fitted(self)
        pictures = matrices(X, self.shape_)
        one = np.dtype((np.float32, (SCALES * DIRECTIONS * self.rows, self.columns)))
        return np.fromiter(map(self._magnitudes, pictures), one, len(pictures))

    def _magnitudes(self, picture: Floats) -> Floats:
        # Both terms of the kernel are separable, so only the sampled points are ever computed.
        wave, envelope = (
            down @ picture @ across for down, across in zip(self.down_, self.across_, strict=True)
        )
        magnitudes: Floats = np.abs(wave - np.float32(np.exp(-(SIGMA**2) / 2)) * envelope)
        return magnitudes.reshape(-1, self.columns)
