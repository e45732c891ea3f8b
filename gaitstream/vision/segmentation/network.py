"""A small U-Net, run in 16-bit integers.

The first layer works at half of the mask's resolution: a cell holds a square of four pixels in its
channels. Every layer's output lies in one array, in the shape (rows, columns, channels) with a
border of zeros. The kinds of layer then differ only in which places they read and write.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numba import types

from gaitstream.vision.compiled import INTEGER, compiled
from gaitstream.vision.grid import Image
from gaitstream.vision.segmentation.products import (
    CELLS,
    LANES,
    WEIGHT_BITS,
    Fixed,
    Places,
    apply_layer,
)

CHANNELS = 16
"""Of the input."""
MULTIPLE = 4
"""The input's rows and columns are halved twice."""
UNIT = 256
"""What 1 is stored as, in the inputs and in each layer's output. A value past 128 is cut off."""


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


class Network:
    """Rounds the fitted weights once. Threads may share it."""

    def __init__(self, weights: Weights) -> None:
        self._layers = [_rounded(matrix, bias) for matrix, bias in weights]

    def log_odds(self, inputs: Fixed) -> Fixed:
        """Return each pixel's log-odds of being body, in UNITs, from `network_inputs`."""
        rows, columns, _ = inputs.shape
        steps, size = _plan(rows, columns)
        memory = _memory(inputs, size)
        for step, (factors, biases) in zip(steps, self._layers, strict=True):
            apply_layer(memory, factors, biases, *step)
        return _pixels(memory, rows, columns, LANES)


@compiled((types.int16[:, :, ::1], INTEGER))
def _memory(inputs: Fixed, size: int) -> Fixed:
    """Return zeros, with the inputs at their start."""
    memory, (rows, columns, channels) = np.zeros(size, np.int16), inputs.shape
    for row in range(rows):
        line, given = memory[((row + 1) * (columns + 2) + 1) * channels :], inputs[row].ravel()
        for at in range(len(given)):
            line[at] = given[at]
    return memory


@compiled((types.int16[::1], INTEGER, INTEGER, INTEGER))
def _pixels(memory: Fixed, rows: int, columns: int, channels: int) -> Fixed:
    """Return the four pixels of each cell of the last layer."""
    cells = memory[-(rows + 2) * (columns + 2) * channels :].reshape(
        rows + 2, columns + 2, channels
    )
    pixels = np.empty((2 * rows, 2 * columns), np.int16)
    for row in range(2 * rows):
        for x in range(2 * columns):
            pixels[row, x] = cells[(row >> 1) + 1, (x >> 1) + 1, 2 * (row & 1) + (x & 1)]
    return pixels


class _Step(NamedTuple):
    """The last arguments of `apply_layer`."""

    sources: Places
    taps: Places
    targets: Places
    lanes: Places
    skip: int
    lowest: int


def _rounded(matrix: Image, bias: Image) -> tuple[Fixed, Places]:
    """Return a layer's weights in the order in which `apply_layer` reads them."""
    matrix = matrix.reshape(-1, matrix.shape[-1])
    spare = -matrix.shape[1] % LANES
    bias = np.pad(np.resize(bias, matrix.shape[1]), (0, spare)).reshape(-1, LANES)
    pairs = np.pad(matrix, ((0, 0), (0, spare))).reshape(-1, 2, len(bias), LANES)
    factors = pairs.transpose(2, 0, 3, 1).reshape(len(bias), -1) * 2**WEIGHT_BITS
    biases = (bias * UNIT + 0.5) * 2**WEIGHT_BITS  # The half makes the last shift round.
    return factors.round().astype(np.int16), biases.round().astype(np.int32)


@lru_cache(maxsize=128)
def _plan(rows: int, columns: int) -> tuple[list[_Step], int]:
    """Return where each layer reads and writes, and the length of the array."""
    given = _places(0, rows, columns, CHANNELS)
    steps, starts, size = [], list[int](), given.size
    for layer in LAYERS:
        scale = {"3x3": 1, "halve": 0.5, "double": 2}[layer.kind]
        rows, columns = int(rows * scale), int(columns * scale)
        # To save cache, a layer that doubles writes over the output that it adds, now of no use.
        starts.append(
            starts[layer.skip] if layer.kind == "double" and layer.skip is not None else size
        )
        made = _places(starts[-1], rows, columns, layer.channels + -layer.channels % LANES)
        size = max(size, starts[-1] + made.size)
        read, written = given[1:-1, 1:-1], made[1:-1, 1:-1]
        sources, window, targets, square = {
            "3x3": (read, given[:3, :3], written, written[:1, :1]),
            "halve": (read[::2, ::2], read[:2, :2], written, written[:1, :1]),
            "double": (read, read[:1, :1], written[::2, ::2], written[:2, :2]),
        }[layer.kind]
        taps, lanes = window[..., ::2] - read[0, 0, 0], square[..., ::LANES] - written[0, 0, 0]
        # With no skip, a layer adds its own output, which is still zero.
        skip = 0 if layer.skip is None else starts[layer.skip] - starts[-1]
        lowest = -(2**15) if layer is LAYERS[-1] else 0
        steps.append(
            _Step(_tiles(sources), taps.ravel(), _tiles(targets), lanes.ravel(), skip, lowest)
        )
        given = made
    return steps, size


def _places(start: int, rows: int, columns: int, channels: int) -> Places:
    end = start + (rows + 2) * (columns + 2) * channels
    return np.arange(start, end, dtype=np.int32).reshape(rows + 2, columns + 2, channels)


def _tiles(places: Places) -> Places:
    """Return where each cell starts, CELLS to a row. The last cell fills up the last row."""
    firsts = places[..., 0].ravel()
    return firsts.take(np.arange(len(firsts) + -len(firsts) % CELLS), mode="clip").reshape(
        -1, CELLS
    )
