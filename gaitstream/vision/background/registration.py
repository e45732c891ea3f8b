"""Follow the camera's drift, shake and exposure, from a few thousand points of the small image."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numba import types

from gaitstream.vision.background.reference import Alignment, Reference
from gaitstream.vision.compiled import BYTES, FLOAT, FLOATS, compiled
from gaitstream.vision.filters import mean, smooth
from gaitstream.vision.grid import Affine, Grid, Image, Samples
from gaitstream.vision.sampling import sampled

POINTS = 1200
"""Points spread evenly, and as many again on the scene's edges."""
DETAIL = 15
"""Pixels of the small image. Anything broader is left out of the search for movement."""
MIN_NOISE = 1.0
"""Grey levels. Compression can flatten a still scene to none at all."""
MAX_STEPS = 5
"""Each step gains up to about one pixel of the small image."""
WORTH_A_STEP = 0.02
"""Share of the difference that a movement must explain, so that a fixed camera stays fixed."""
WORTH_A_FIT = 1.04
"""A frame that fits this much worse than the last fitted one is fitted again."""
WORTH_A_JUMP = 1.25
"""One that still fits this much worse may have jumped further than steps can follow."""
MAX_JUMP = 0.06
"""Share of the picture's width. A longer shift is a walker's, or a camera that was turned."""
EDGE_SLACK = 1.5
"""Pixels of misplacement that a point's difference may be put down to before it is an outlier."""
STIFFNESS = np.diag([2.0, 2.0, 400, 400, 400, 400, 100, 0.01])
"""Holds shift, stretch, gain and offset near no change where a plain scene says little."""
GAINS = (0.2, 5.0)
"""Keeps the exposure invertible when a frame is blank."""


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """A reference laid over one frame."""

    alignment: Alignment
    stored: Samples
    """The reference's small image at the alignment's pose, but not at its exposure."""
    misfit: float = 0.0
    """A mean difference in grey levels, in which a walker's few large ones count for little."""


class Registration:
    """Fits a reference to frames by robust Gauss-Newton steps. `fit` is where it stands now."""

    def __init__(self, reference: Reference, grid: Grid, fit: Fit) -> None:
        self._reference, self._grid = reference, grid
        soft = smooth(fit.stored[0])
        # Only detail tells where the camera points. A shadow would pass for a shifted gradient.
        detail = soft - mean(soft, DETAIL, DETAIL)
        across = cv2.Sobel(detail, -1, 1, 0, ksize=1, scale=0.5)
        down = cv2.Sobel(detail, -1, 0, 1, ksize=1, scale=0.5)
        slope = (across**2 + down**2).ravel()
        self._spread = count = min(POINTS, soft.size)
        spread = np.arange(count) * (soft.size - 1) // max(count - 1, 1)
        steep = np.flatnonzero(slope >= np.sort(slope[spread])[count * 7 // 8])
        self._points = points = np.concatenate([spread, steep[:: len(steep) // count + 1]])
        self._jacobian = _jacobian(across, down, mean(soft, 5, 5), points)
        self._slack = EDGE_SLACK**2 * slope[points]

    def follow(self, last: Fit, luma: Image, busy: Image) -> Fit:
        """Return the fit to a small image, leaving out where it is `busy`."""
        seen, free = _at_points(self._points, self._spread, luma, busy)
        fit = self._scored(last.alignment, last.stored, seen, free)
        if fit.misfit <= WORTH_A_FIT * last.misfit:
            return last if fit.misfit > last.misfit else fit
        fit = self._descend(fit, seen, free)
        if fit.misfit > WORTH_A_JUMP * max(last.misfit, MIN_NOISE) and min(luma.shape) > DETAIL:
            jumped = self._moved(fit, _jump(luma, fit.stored[0]), seen, free)
            if WORTH_A_FIT * jumped.misfit < fit.misfit:
                return self._descend(jumped, seen, free)
        return fit

    def _residuals(
        self, alignment: Alignment, stored: Samples, seen: Image, free: Image
    ) -> tuple[Image, float]:
        return _residuals(self._points, stored[0], seen, free, *alignment.exposures[0])

    def _scored(self, alignment: Alignment, stored: Samples, seen: Image, free: Image) -> Fit:
        return Fit(alignment, stored, self._residuals(alignment, stored, seen, free)[1])

    def _moved(self, fit: Fit, motion: Affine, seen: Image, free: Image) -> Fit:
        """Apply `motion`, which is in pixels of the small image."""
        to_frame = self._grid.to_frame
        pose = fit.alignment.pose @ to_frame @ motion @ np.linalg.inv(to_frame)
        stored = sampled(self._grid, self._reference.planes, pose)
        return self._scored(replace(fit.alignment, pose=pose), stored, seen, free)

    def _descend(self, fit: Fit, seen: Image, free: Image) -> Fit:
        for _ in range(MAX_STEPS):
            step, worth = self._step(
                self._residuals(fit.alignment, fit.stored, seen, free)[0], free
            )
            gain = min(max(fit.alignment.gain + step[6], GAINS[0]), GAINS[1])
            alignment = Alignment(fit.alignment.pose, gain, fit.alignment.offset + step[7])
            before, fit = fit, self._scored(alignment, fit.stored, seen, free)
            if worth >= WORTH_A_STEP:
                moved = self._moved(fit, _motion(step, gain, self._grid), seen, free)
                fit = moved if moved.misfit < fit.misfit else fit
            if WORTH_A_FIT * fit.misfit > before.misfit:
                break
        return fit

    def _step(self, difference: Image, free: Image) -> tuple[list[float], float]:
        """Return a step, and the share of the difference that its movement would explain."""
        plain = np.sort(difference[: self._spread][free[: self._spread]])
        low, middle, high = plain[[len(plain) // 4, len(plain) // 2, -1 - len(plain) // 4]].tolist()
        variance = max(0.74 * (high - low), MIN_NOISE) ** 2
        normal, pull, total = _normal_equations(
            self._jacobian, self._slack, difference, free, middle, variance
        )
        normal += STIFFNESS
        step = np.linalg.solve(normal, pull)
        exposure = np.linalg.solve(normal[6:, 6:], pull[6:])
        worth = float((step @ pull - exposure @ pull[6:]) / (total + len(free) / 4))
        if worth < WORTH_A_STEP:
            step[6:] = exposure
        step[7] += middle
        return step.tolist(), worth


_POINTS, _VALUES, _FREE = types.intp[::1], FLOAT[::1], types.boolean[::1]


@compiled((_POINTS, types.intp, FLOATS, BYTES))
def _at_points(points: Image, spread: int, luma: Image, busy: Image) -> tuple[Image, Image]:
    """Return the luma, and where it is not busy: everywhere, if too few points would be left."""
    seen, free, count = np.empty(len(points), np.float32), np.empty(len(points), np.bool_), 0
    for index, point in enumerate(points):
        seen[index], free[index] = luma.flat[point], busy.flat[point] == 0
        count += free[index] and index < spread
    if count < spread / 4:
        free[:] = True
    return seen, free


@compiled((_POINTS, FLOATS, _VALUES, _FREE, FLOAT, FLOAT, FLOAT))
def _residuals(
    points: Image,
    stored: Image,
    seen: Image,
    free: Image,
    gain: float,
    offset: float,
    highest: float,
) -> tuple[Image, float]:
    """Return each point's difference, and the misfit."""
    difference, roots, count = np.empty_like(seen), 0.0, 0
    for index, point in enumerate(points):
        difference[index] = seen[index] - min(stored.flat[point] * gain + offset, highest)
        roots += np.sqrt(abs(difference[index]) + np.float32(0.1)) * free[index]
        count += free[index]
    return difference, (roots / count) ** 2


@compiled((FLOATS, _VALUES, _VALUES, _FREE, FLOAT, FLOAT))
def _normal_equations(
    jacobian: Image, slack: Image, difference: Image, free: Image, middle: float, variance: float
) -> tuple[Image, Image, float]:
    """Return J'WJ, J'Wd and d'Wd, where d is `difference - middle` and W shuns its outliers."""
    size = len(STIFFNESS)
    normal, pull, total = np.zeros((size, size)), np.zeros(size), 0.0
    for index in range(len(difference)):
        error = difference[index] - middle
        weight = free[index] / (variance + variance * error**2 / (4 * variance + slack[index]))
        total += weight * error**2
        for row in range(size):
            weighted = weight * jacobian[index, row]
            pull[row] += weighted * error
            for column in range(size):
                normal[row, column] += weighted * jacobian[index, column]
    return normal, pull, total


@compiled((FLOATS, FLOATS, FLOATS, _POINTS))
def _jacobian(across: Image, down: Image, level: Image, points: Image) -> Image:
    """Return how each point's level changes with each of the eight numbers that are fitted."""
    jacobian, columns = np.empty((len(points), len(STIFFNESS)), np.float32), level.shape[1]
    for row, point in zip(jacobian, points):  # noqa: B905 (numba has no `strict`)
        x, y = 2 * (point % columns) / columns - 1, 2 * point / level.size - 1
        u, v = across.flat[point], down.flat[point]
        row[0], row[1], row[2], row[3], row[4], row[5] = u, v, u * x, u * y, v * x, v * y
        row[6], row[7] = level.flat[point], 1
    return jacobian


def _motion(step: list[float], gain: float, grid: Grid) -> Affine:
    x, y, xx, xy, yx, yy = (value / gain for value in step[:6])
    across, down = 2 / grid.columns, 2 / grid.rows
    return np.array(
        [
            [1 + xx * across, xy * down, x - xx - xy],
            [yx * across, 1 + yy * down, y - yx - yy],
            [0, 0, 1],
        ]
    )


def _jump(luma: Image, stored: Image) -> Affine:
    """Return the shift that phase correlation finds."""
    window = np.outer(np.hanning(len(luma)), np.hanning(luma.shape[1])).astype(np.float32)
    pictures = [(picture - picture.mean()) * window for picture in (luma, stored)]
    x, y = cv2.phaseCorrelate(pictures[0], pictures[1])[0]
    if np.hypot(x, y) > MAX_JUMP * luma.shape[1]:
        x = y = 0.0
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)
