"""Read a grid's points from a picture, at a cost that ignores the picture's size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gaitstream.vision.compiled import FLOAT, FLOATS, PLANES, compiled
from gaitstream.vision.grid import STILL, Affine, Grid, Image, Samples

INSIDE = np.float32(1 - 2**-20)
"""Keeps a point just short of the last row and column, so that it has a neighbour beyond it."""
STRIP_POINTS = 600
"""As many as the CPU's nearest cache holds the working of."""


class Exposure(NamedTuple):
    """Turns a level into `min(gain * level + offset, highest)`."""

    gain: float = 1.0
    offset: float = 0.0
    highest: float = math.inf


AS_STORED = (Exposure(), Exposure())
"""For luma and for chroma."""


def sampled(
    grid: Grid,
    planes: Sequence[Image],
    pose: Affine = STILL,
    exposures: tuple[Exposure, Exposure] = AS_STORED,
) -> Samples:
    """Read the points from planes of bytes or floats, in which `pose` locates the frame's pixels.

    >>> sampled(Grid((0, 0, 4, 2), 2, 1), [np.uint8([[0, 2, 4, 8], [2, 4, 4, 8]])])[0].tolist()
    [[2.0, 6.0]]
    """
    (xx, xy, x), (yx, yy, y), _ = pose.tolist()
    (across, down), (left, top) = grid.step_xy, grid.first_xy
    x, y = x + xx * left + xy * top, y + yx * left + yy * top
    steps = xx * across, xy * down, yx * across, yy * down
    samples = [np.empty((grid.rows, grid.columns), np.float32)]
    _read(planes[0], samples[0], x, y, *steps, *exposures[0])
    # A point of chroma lies amid four of luma, in a plane of half the size.
    x, y = (x + (steps[0] + steps[1] - 1) / 2) / 2, (y + (steps[2] + steps[3] - 1) / 2) / 2
    for plane in planes[1:]:
        samples.append(np.empty(((grid.rows + 1) // 2, (grid.columns + 1) // 2), np.float32))
        _read(plane, samples[-1], x, y, *steps, *exposures[1])
    return samples


@compiled(*[(plane, FLOATS, *[FLOAT] * 9) for plane in PLANES])
def _read(
    plane: Image,
    points: Image,
    x0: float,
    y0: float,
    xx: float,
    xy: float,
    yx: float,
    yy: float,
    gain: float,
    offset: float,
    highest: float,
) -> None:
    """Interpolate `plane` at x = x0 + xx * column + xy * row, and y likewise."""
    rows, columns = points.shape
    last_y, last_x = np.float32(len(plane) - 1) * INSIDE, np.float32(plane.shape[1] - 1) * INSIDE
    below = np.int32(plane.strides[0] // plane.itemsize if last_y else 0)
    beside = np.int32(plane.strides[1] // plane.itemsize if last_x else 0)
    flat, zero = as_strided(plane, (2**31,), (plane.itemsize,)), np.float32(0)
    # A strip of rows is taken as one line, since short loops are not vectorised.
    strip = min(STRIP_POINTS // columns + 1, rows)
    size, levels = strip * columns, points.reshape(-1)
    xs, ys = np.empty(size, np.float32), np.empty(size, np.float32)
    right, down = np.empty(size, np.float32), np.empty(size, np.float32)
    places, corners = np.empty(size, np.int32), np.empty((4, size), plane.dtype)
    for row in range(strip):
        for column in range(columns):
            along, onward = np.float32(np.int32(column)), np.float32(row)
            xs[row * columns + column] = x0 + xx * along + xy * onward
            ys[row * columns + column] = y0 + yx * along + yy * onward
    for first in range(0, rows, strip):
        line = levels[first * columns :][:size]
        shift_x, shift_y = xy * np.float32(first), yy * np.float32(first)
        # The loops are kept apart, since only those that read no pixels can be vectorised.
        for at in range(len(line)):
            x, y = (
                min(max(zero, xs[at] + shift_x), last_x),
                min(max(zero, ys[at] + shift_y), last_y),
            )
            left, top = np.int32(x), np.int32(y)
            places[at] = top * below + left * beside
            right[at], down[at] = x - np.float32(left), y - np.float32(top)
        # A large picture is not in the cache. Reading a few points first makes the waits overlap.
        for at in range(0, len(line), 4):
            corners[0, at] = flat[np.uintp(places[at])] + flat[np.uintp(places[at] + below)]
        for at in range(len(line)):
            upper, lower, step = (
                np.uintp(places[at]),
                np.uintp(places[at] + below),
                np.uintp(beside),
            )
            corners[0, at], corners[1, at] = flat[upper], flat[upper + step]
            corners[2, at], corners[3, at] = flat[lower], flat[lower + step]
        for at in range(len(line)):
            a, b = np.float32(corners[0, at]), np.float32(corners[1, at])
            c, d = np.float32(corners[2, at]), np.float32(corners[3, at])
            a, c = a + right[at] * (b - a), c + right[at] * (d - c)
            line[at] = min(gain * (a + down[at] * (c - a)) + offset, highest)
