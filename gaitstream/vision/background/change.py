"""Which pixels of the small image differ from the empty scene, and which of those are solid."""

from dataclasses import dataclass

import numpy as np

from gaitstream.vision.colour import tint
from gaitstream.vision.compiled import BYTES, FLOATS, INTEGER, compiled
from gaitstream.vision.grid import Image, Samples

SIGMAS = np.float32(3.5)
"""Standard deviations of a pixel's own noise that count as a change."""
MIN_CONTRAST = np.float32(7.0)
"""Grey levels. Compression and daylight move a still scene by less."""
TINT_WEIGHT = np.float32(1.4)
"""Grey levels that one level of colour is worth. Cameras smooth colour, so it is less noisy."""
EDGE_SLACK = np.float32(0.3)
"""Pixels by which the scene's own edges may be misplaced."""
SHADOW_EDGE = np.float32(0.08)
"""Share of the scene's brightness by which a soft shadow changes over two pixels."""
SHADOW_DEPTH = np.float32(0.5)
"""Share of the scene's brightness that a soft shadow takes at most."""
GLOW = np.float32(0.05)
"""Share by which light thrown back from a walker brightens the scene."""
RAINING = 0.004
"""With this share of the picture in thin bright streaks, they are rain and are left out."""

_GREY = np.zeros((0, 0), np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """Small images. Masks are 0 or 1."""

    difference: Image
    changed: Image
    solid: Image
    """Changed in a way that a soft shadow does not explain."""


class Limits:
    """How far each pixel may stray. `variance` is that of its smoothed difference."""

    def __init__(self, scene: Image, variance: Image) -> None:
        self._scene = scene
        self._any, self._tint = _limits(scene, variance)

    def judge(self, seen: Samples, expected: Samples) -> Change:
        """Compare two small images."""
        colour = tint(seen, expected) if len(seen) > 1 else _GREY
        return Change(*_judged(seen[0], expected[0], colour, self._scene, self._any, self._tint))


# These loops take a 3x3 window from a copy that has a rim of one pixel.


@compiled((FLOATS,))
def _rimmed(image: Image) -> Image:
    """Return a copy whose rim mirrors it."""
    rows, columns = image.shape
    copy = np.empty((rows + 2, columns + 2), np.float32)
    for row in range(rows + 2):
        source = image[min(abs(row - 1), rows - 1) if row <= rows else max(rows - 2, 0)]
        for column in range(columns):
            copy[row, column + 1] = source[column]
        copy[row, 0], copy[row, -1] = source[min(1, columns - 1)], source[max(columns - 2, 0)]
    return copy


@compiled((FLOATS,))
def _smoothed_and_steepness(image: Image) -> tuple[Image, Image]:
    """Return a Gaussian blur, and the range of the values within a pixel of each pixel."""
    (rows, columns), rimmed = image.shape, _rimmed(image)
    soft, steep = np.empty_like(image), np.empty_like(image)
    line = np.empty((3, columns + 2), np.float32)
    for row in range(rows):
        for x in range(columns + 2):
            a, b, c = rimmed[row, x], rimmed[row + 1, x], rimmed[row + 2, x]
            line[0, x], line[1, x], line[2, x] = a + b + b + c, max(a, b, c), min(a, b, c)
        for x in range(columns):
            total = line[0, x] + line[0, x + 1] + line[0, x + 1] + line[0, x + 2]
            soft[row, x] = total / np.float32(16)
            highest = max(line[1, x], line[1, x + 1], line[1, x + 2])
            steep[row, x] = highest - min(line[2, x], line[2, x + 1], line[2, x + 2])
    return soft, steep


@compiled((BYTES, INTEGER))
def _voted(mask: Image, least: int) -> Image:
    """Return where at least this many of the nine pixels around are set."""
    rows, columns = mask.shape
    voted, counts = np.empty_like(mask), np.empty(columns + 2, np.uint8)
    for row in range(rows):
        counts[:] = 0
        for near in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(columns):
                counts[x + 1] += mask[near, x]
        for x in range(columns):
            voted[row, x] = np.uint8(counts[x] + counts[x + 1] + counts[x + 2]) >= np.uint8(least)
    return voted


@compiled((FLOATS, FLOATS))
def _limits(scene: Image, variance: Image) -> tuple[Image, Image]:
    """Return the largest difference of luma, and of colour, that is no change."""
    rows, columns = scene.shape
    limit = _smoothed_and_steepness(_smoothed_and_steepness(scene)[0])[1]
    for row in range(rows):
        for x in range(columns):
            noise = max(SIGMAS * np.sqrt(variance[row, x]), MIN_CONTRAST)
            limit[row, x] = noise + EDGE_SLACK * limit[row, x]
    colour = np.empty(((rows + 1) // 2, (columns + 1) // 2), np.float32)
    for row in range(len(colour)):
        above, level = limit[max(2 * row - 1, 0)], limit[2 * row]
        for x in range(colour.shape[1]):
            left = max(2 * x - 1, 0)
            colour[row, x] = max(above[left], above[2 * x], level[left], level[2 * x]) / TINT_WEIGHT
    return limit, colour


@compiled((FLOATS, FLOATS, FLOATS))
def _without_rain(seen: Image, expected: Image, limit: Image) -> Image:
    """Return the difference. If it rains, what is bright and under four pixels wide is left out."""
    rows, columns = seen.shape
    raw, dry, streaks = np.empty_like(seen), np.empty_like(seen), 0
    line, lows = np.empty(columns + 3, np.float32), np.empty(columns + 3, np.float32)
    line[:], lows[:] = np.inf, -np.inf
    for row in range(rows):
        for x in range(columns):
            raw[row, x] = line[x + 2] = seen[row, x] - expected[row, x]
        for x in range(columns):
            lows[x + 2] = min(line[x], line[x + 1], line[x + 2], line[x + 3])
        for x in range(columns):
            broad = max(lows[x], lows[x + 1], lows[x + 2], lows[x + 3])
            rain = min(raw[row, x] - broad, max(raw[row, x], np.float32(0)))
            dry[row, x] = raw[row, x] - rain
            streaks += rain > limit[row, x] + limit[row, x]
    return dry if streaks > RAINING * raw.size else raw


@compiled((FLOATS,) * 6)
def _judged(
    seen: Image, expected: Image, colour: Image, scene: Image, limit: Image, colour_limit: Image
) -> tuple[Image, Image, Image]:
    rows, columns = seen.shape
    difference, steep = _smoothed_and_steepness(_without_rain(seen, expected, limit))
    changed = np.empty((rows, columns), np.uint8)
    for row in range(rows):
        for x in range(columns):
            changed[row, x] = steep[row, x] > max(limit[row, x], SHADOW_EDGE * scene[row, x])
    solid = _voted(changed, 1)  # So far, what is near a sharp edge.
    for row in range(rows):
        for x in range(columns):
            by, most, level = difference[row, x], limit[row, x], scene[row, x]
            strong = (by < -SHADOW_DEPTH * level) | (by > most + GLOW * level)
            changed[row, x] = abs(by) > most
            solid[row, x] = changed[row, x] & (solid[row, x] | strong)
    if colour.size:
        colour = _smoothed_and_steepness(colour)[0]
    for row in range(colour.shape[0]):
        for x in range(colour.shape[1]):
            if colour[row, x] > colour_limit[row, x]:
                changed[2 * row : 2 * row + 2, 2 * x : 2 * x + 2] = 1
                solid[2 * row : 2 * row + 2, 2 * x : 2 * x + 2] = 1
    closed = _voted(_voted(solid, 1), 9)
    return difference, changed, _voted(closed, 5)
