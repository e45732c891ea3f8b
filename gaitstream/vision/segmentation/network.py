"""A small U-Net in plain numpy: each layer is a few matrix products.

Pictures have the shape (batch, rows, columns, channels). The first layer works at half of the
mask's resolution, with each square of four pixels folded into its channels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitstream.vision.grid import Image

CHANNELS = 16
"""Of the input."""
MULTIPLE = 4
"""The input's rows and columns are halved twice."""


@dataclass(frozen=True, slots=True)
class Layer:
    kind: Literal["3x3", "halve", "double"]
    channels: int
    skip: int | None = None
    """The index of an earlier layer whose output is added to this one's."""


LAYERS = (
    Layer("3x3", 16),
    Layer("halve", 24),
    Layer("3x3", 24, skip=1),
    Layer("halve", 32),
    Layer("3x3", 32, skip=3),
    Layer("3x3", 32, skip=4),
    Layer("3x3", 32, skip=5),
    Layer("double", 24, skip=2),
    Layer("3x3", 24, skip=7),
    Layer("double", 16, skip=0),
    Layer("3x3", 4),
)
"""Each but the last ends in a ReLU. An output depends on about a body's height around it."""

Weights = Sequence[tuple[Image, Image]]
"""Each layer's matrix and bias."""


def activations(weights: Weights, inputs: Image) -> list[Image]:
    """Return every layer's output. The last holds the log-odds of a body, four pixels to a cell."""
    outputs: list[Image] = []
    picture = inputs
    for layer, (matrix, bias) in zip(LAYERS, weights, strict=True):
        if layer.kind == "3x3":
            picture = convolve(picture, matrix)
        elif layer.kind == "halve":
            picture = project(fold(picture), matrix)
        else:
            picture = unfold(project(picture, matrix))
        picture += bias
        if layer.skip is not None:
            picture += outputs[layer.skip]
        if layer is not LAYERS[-1]:
            np.maximum(picture, np.float32(0), out=picture)
        outputs.append(picture)
    return outputs


def project(picture: Image, matrix: Image) -> Image:
    """Multiply each cell's channels by `matrix`."""
    flat = picture.reshape(-1, picture.shape[3]) @ matrix
    return np.asarray(flat.reshape(*picture.shape[:3], -1))


def neighbours(picture: Image) -> list[Image]:
    """Return for each cell the three above it, the three level with it, and the three below.

    Each has the shape (batch, cells, 3 * channels), with zeros beyond the edges.
    """
    batch, rows, columns, channels = picture.shape
    padded = np.zeros((batch, rows + 2, columns + 2, channels), picture.dtype)
    padded[:, 1:-1, 1:-1] = picture
    shape = (batch, rows + 2, columns, 3 * channels)
    wide = np.ndarray(shape, padded.dtype, padded, 0, padded.strides).reshape(batch, -1, shape[3])
    return [wide[:, row * columns : (row + rows) * columns] for row in range(3)]


def convolve(picture: Image, matrix: Image) -> Image:
    """Apply a 3x3 kernel, given in the shape (3 rows, 3 columns * channels in, channels out)."""
    above, level, below = neighbours(picture)
    result = above @ matrix[0]
    result += level @ matrix[1]
    result += below @ matrix[2]
    return np.asarray(result.reshape(*picture.shape[:3], -1))


def fold(picture: Image) -> Image:
    """Halve the rows and columns, and keep each square of four cells as channels.

    >>> fold(np.arange(8).reshape(1, 2, 4, 1)).tolist()
    [[[[0, 1, 4, 5], [2, 3, 6, 7]]]]
    """
    batch, rows, columns, _ = picture.shape
    squares = picture.reshape(batch, rows // 2, 2, columns // 2, -1).swapaxes(2, 3)
    return squares.reshape(batch, rows // 2, columns // 2, -1)


def unfold(picture: Image) -> Image:
    """Undo `fold`."""
    batch, rows, columns, _ = picture.shape
    squares = picture.reshape(batch, rows, columns, 2, -1).swapaxes(2, 3)
    return squares.reshape(batch, 2 * rows, 2 * columns, -1)
