"""Follow the camera's drift, shake and exposure, from a few thousand points of the small image."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from gaitstream.vision.background.reference import Alignment, Reference
from gaitstream.vision.filters import mean, smooth
from gaitstream.vision.grid import Affine, Grid, Image, Samples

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
        across = cv2.Sobel(detail, -1, 1, 0, ksize=1, scale=0.5).ravel()
        down = cv2.Sobel(detail, -1, 0, 1, ksize=1, scale=0.5).ravel()
        slope = across**2 + down**2
        self._spread = count = min(POINTS, soft.size)
        spread = np.linspace(0, soft.size - 1, count).astype(np.intp)
        steep = np.flatnonzero(slope >= np.sort(slope[spread])[count * 7 // 8])
        self._points = points = np.concatenate([spread, steep[:: len(steep) // count + 1]])
        x, y = 2 * (points % grid.columns) / grid.columns - 1, 2 * points / soft.size - 1
        u, v, level = across[points], down[points], mean(soft, 5, 5).take(points)
        self._jacobian = np.array([u, v, u * x, u * y, v * x, v * y, level, 0 * u + 1], np.float32)
        self._slack = EDGE_SLACK**2 * slope[points]

    def follow(self, last: Fit, luma: Image, busy: Image) -> Fit:
        """Return the fit to a small image, leaving out where it is `busy`."""
        seen, free = luma.take(self._points), busy.take(self._points) == 0
        if np.count_nonzero(free[: self._spread]) < self._spread / 4:
            free[:] = True
        fit = self._scored(last.alignment, last.stored, seen, free)
        if fit.misfit <= WORTH_A_FIT * last.misfit:
            return last if fit.misfit > last.misfit else fit
        fit = self._descend(fit, seen, free)
        if fit.misfit > WORTH_A_JUMP * max(last.misfit, MIN_NOISE) and min(luma.shape) > DETAIL:
            jumped = self._moved(fit, _jump(luma, fit.stored[0]), seen, free)
            if WORTH_A_FIT * jumped.misfit < fit.misfit:
                return self._descend(jumped, seen, free)
        return fit

    def _difference(self, alignment: Alignment, stored: Samples, seen: Image) -> Image:
        return np.asarray(
            seen - np.minimum(stored[0].take(self._points) * alignment.gain + alignment.offset, 255)
        )

    def _scored(self, alignment: Alignment, stored: Samples, seen: Image, free: Image) -> Fit:
        roots = np.sqrt(np.abs(self._difference(alignment, stored, seen)) + 0.1)
        return Fit(alignment, stored, float(roots @ free / np.count_nonzero(free)) ** 2)

    def _moved(self, fit: Fit, motion: Affine, seen: Image, free: Image) -> Fit:
        """Apply `motion`, which is in pixels of the small image."""
        to_frame = self._grid.to_frame
        pose = fit.alignment.pose @ to_frame @ motion @ np.linalg.inv(to_frame)
        stored = self._grid.sample(self._reference.planes, pose)
        return self._scored(replace(fit.alignment, pose=pose), stored, seen, free)

    def _descend(self, fit: Fit, seen: Image, free: Image) -> Fit:
        for _ in range(MAX_STEPS):
            step, worth = self._step(self._difference(fit.alignment, fit.stored, seen), free)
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
        difference = difference - middle
        squares = difference * difference
        weights = free / (variance + variance * squares / (4 * variance + self._slack))
        weighted = self._jacobian * weights
        normal, pull = weighted @ self._jacobian.T + STIFFNESS, weighted @ difference
        step = np.linalg.solve(normal, pull)
        exposure = np.linalg.solve(normal[6:, 6:], pull[6:])
        worth = float((step @ pull - exposure @ pull[6:]) / (weights @ squares + len(free) / 4))
        if worth < WORTH_A_STEP:
            step[6:] = exposure
        step[7] += middle
        return step.tolist(), worth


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
