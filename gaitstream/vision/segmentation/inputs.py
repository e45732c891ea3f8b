"""What the network is shown of a box: how the frame differs there from the empty scene.

A shadow dims the scene by a steady ratio and keeps its colour, while a body has its own shades.
After any change here, fit the network again: `python -m gaitstream.synthetic.outline_network`.
"""

import math

import cv2
import numpy as np
from numba import types

from gaitstream.vision.colour import tint
from gaitstream.vision.compiled import FLOAT, FLOATS, INTEGER, compiled
from gaitstream.vision.grid import Image, Samples
from gaitstream.vision.segmentation.network import CHANNELS, MULTIPLE, UNIT
from gaitstream.vision.segmentation.products import Fixed

BLACK = np.float32(12)
"""Grey levels added before dividing by a brightness, which steadies ratios in the dark."""
COLOURLESS = 1.0
"""Levels of U and V. Colour that varies less across a box is noise on a grey picture."""
NOISE_STEP = 3
"""Noise is measured at points this far apart."""

_NEAR = np.array([0, 0, 0, 1, 2, 1, 0, 0, 0], np.float32) / 4
_FAR = np.array([1, 3, 4, 4, 4, 4, 4, 3, 1], np.float32) / 28
"""A blur over three points, and the mean of that over seven."""
_GREY = np.zeros((0, 0), np.float32)


def network_inputs(seen: Samples, expected: Samples, body_rows: slice) -> Fixed:
    """Return shape (rows / 2, columns / 2, CHANNELS), padded with zeros, mostly -2 to 2 UNITs."""
    if [plane.shape for plane in seen] != [plane.shape for plane in expected]:
        raise ValueError("The background model's view must have the shapes of the frame's samples.")
    luma, scene = seen[0], expected[0]
    sizes = _ripples(luma, scene)
    sizes.sort()
    # Most of a box is empty, so the lower quartile measures noise and not the walker.
    noise = math.hypot(3.2 * sizes.item(len(sizes) // 4), 1)
    level = cv2.norm(scene, cv2.NORM_L1) / scene.size + float(BLACK)
    coloured = any(cv2.meanStdDev(plane)[1].item() >= COLOURLESS for plane in seen[1:])
    colour = tint(seen, expected) if coloured else _GREY
    rows, columns = (-(-side // (2 * MULTIPLE)) * MULTIPLE for side in luma.shape)
    inputs = np.zeros((rows, columns, CHANNELS), np.int16)
    _fill(inputs, UNIT, luma, scene, colour, noise, level, body_rows.start, body_rows.stop)
    return inputs


@compiled((FLOATS, FLOATS))
def _ripples(luma: Image, scene: Image) -> Image:
    """Return how far the blurred difference strays from its local mean, at some of the points."""
    rows, columns = luma.shape
    reach, count = len(_FAR) // 2, 0
    sizes = np.empty((rows // NOISE_STEP + 1) * (columns // NOISE_STEP + 1), np.float32)
    near, far = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(0, rows, NOISE_STEP):
        near[:] = far[:] = 0
        for tap in range(len(_FAR)):
            other = min(abs(row + tap - reach), rows - 1)
            for column in range(columns):
                raw = luma[other, column] - abs(scene[other, column])
                near[column] += _NEAR[tap] * raw
                far[column] += _FAR[tap] * raw
        for column in range(0, columns, NOISE_STEP):
            ripple = np.float32(0)
            for tap in range(len(_FAR)):
                other = min(abs(column + tap - reach), columns - 1)
                ripple += _NEAR[tap] * near[other] - _FAR[tap] * far[other]
            sizes[count] = abs(ripple)
            count += 1
    return sizes[:count]


@compiled((types.int16[:, :, ::1], FLOAT, FLOATS, FLOATS, FLOATS, FLOAT, FLOAT, INTEGER, INTEGER))
def _fill(
    inputs: Fixed,
    unit: float,
    luma: Image,
    scene: Image,
    colour: Image,
    noise: float,
    level: float,
    top: int,
    bottom: int,
) -> None:
    """Write three channels for each of a cell's four pixels, and four for the cell."""
    rows, columns = luma.shape
    twice, fourfold, grain = unit + unit, np.float32(4) * unit, np.float32(8) * noise
    # A row is worked out apart from where it goes, so that the divisions are vectorised.
    line = np.empty((4, columns), np.int16)
    for row in range(rows):
        for column in range(columns):
            seen, empty = luma[row, column], abs(scene[row, column])
            raw = seen - empty
            line[0, column] = np.rint(twice * raw / (abs(raw) + grain))
            line[1, column] = np.rint(fourfold * raw / (seen + empty + BLACK + BLACK))
            line[2, column] = np.rint(fourfold * (seen - level) / (seen + level))
            line[3, column] = np.rint(fourfold * (empty - level) / (empty + level))
        cells, first = inputs[row // 2], 6 * (row & 1)
        for side in range(2):
            for cell in range((columns + 1 - side) // 2):
                for channel in range(3):
                    cells[cell, first + 3 * side + channel] = line[channel, 2 * cell + side]
        if not first:
            share = min(max((row - top) / max(bottom - top, 1), -0.5), 1.5)
            place, clarity = np.rint(unit * (2 * share - 1)), np.rint(unit / noise)
            for cell in range((columns + 1) // 2):
                cells[cell, 12], cells[cell, 13], cells[cell, 14] = (
                    line[3, 2 * cell],
                    place,
                    clarity,
                )
    for row in range(colour.shape[0]):
        for cell in range(colour.shape[1]):
            change = colour[row, cell]
            inputs[row, cell, 15] = np.rint(3 * unit * (change + 1) / (change + 9))
