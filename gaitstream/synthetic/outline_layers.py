"""The segmentation network's layers in floating point, with every output kept for the gradients.

Pictures have the shape (batch, rows, columns, channels).
"""

import numpy as np

from gaitstream.vision.grid import Image
from gaitstream.vision.segmentation.network import LAYERS, Weights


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
