"""Follow the camera's drift, shake and exposure, from a few thousand points of the small image."""

import cv2
import numpy as np

from gaitstream.vision.backdrop import Backdrop
from gaitstream.vision.grid import Affine, Grid, Image, Samples

POINTS = 1200
"""Points on the scene's edges, and as many again spread evenly."""
MIN_NOISE = 1.0
"""Grey levels. Compression flattens a still scene to less, but not what lies beside a walker."""
MAX_STEPS = 5
"""Each step gains up to about one pixel of the small image."""
MIN_GAIN = 0.02
"""A step must explain this share of the difference, so that a fixed camera stays exactly fixed."""
EDGE_SLACK = 1.5
"""Pixels of misplacement that a point's difference may be put down to before it is an outlier."""
STIFFNESS = np.diag([2.0, 2.0, 400, 400, 400, 400, 100, 0.01])
"""One over the variance of a step's shift, stretch, gain and offset, for scenes with no edges."""
JUMP_MISFIT = 1.25
"""A fit this much worse than usual suggests a jump further than small steps can follow."""


class Registration:
    """Fits a backdrop's pose and exposure to each frame, by robust Gauss-Newton steps."""

    def __init__(self, backdrop: Backdrop, grid: Grid) -> None:
        self._backdrop, self._grid = backdrop, grid
        self._to_grid = np.linalg.inv(grid.to_frame)
        self._usual_misfit = MIN_NOISE
        self.noise = MIN_NOISE
        """The typical difference of an empty pixel, in grey levels."""
        self.survey()

    def survey(self) -> None:
        """Choose the points anew, after the backdrop has changed."""
        self.refresh()
        smooth = cv2.GaussianBlur(self._stored[0], (3, 3), 0)
        across = cv2.Sobel(smooth, -1, 1, 0, ksize=1, scale=0.5).ravel()
        down = cv2.Sobel(smooth, -1, 0, 1, ksize=1, scale=0.5).ravel()
        slope = across**2 + down**2
        count = min(POINTS, slope.size)
        spread = np.linspace(0, slope.size - 1, count).astype(np.intp)
        steepest = np.argpartition(slope, -min(3 * count, slope.size))[-3 * count :: 3]
        self._points = points = np.concatenate([spread, steepest])
        rows, columns = smooth.shape
        x, y = 2 * (points % columns) / columns - 1, 2 * (points // columns) / rows - 1
        u, v, level = across[points], down[points], cv2.blur(smooth, (5, 5)).ravel()[points]
        self._jacobian = np.array(
            [u, v, u * x, u * y, v * x, v * y, level, np.ones_like(u)], np.float32
        )
        self._slack = EDGE_SLACK**2 * slope[points]
        self._spread = count

    def refresh(self) -> None:
        """Read the backdrop again, after it has learnt or moved."""
        self._stored = self._grid.sample(self._backdrop.planes, self._backdrop.pose)

    def follow(self, luma: Image, busy: Image) -> Samples:
        """Fit to the small image except where `busy`, and return the empty scene's small image."""
        seen, free = luma.take(self._points), busy.take(self._points) == 0
        if np.count_nonzero(free) < len(free) / 4:
            free[:] = True
        misfit = self._descend(seen, free)
        if misfit > JUMP_MISFIT * self._usual_misfit:
            misfit = self._jump(luma, seen, free, misfit)
        self._usual_misfit = max(misfit, MIN_NOISE)
        expected = self._stored.copy()
        expected[0] = self._backdrop.exposed(expected[0])
        return expected

    def _difference(self, seen: Image) -> Image:
        return np.asarray(seen - self._backdrop.exposed(self._stored[0].take(self._points)))

    def _misfit(self, seen: Image, free: Image) -> float:
        """Return a mean difference in which a walker's few large ones count for little."""
        return float(np.sqrt(np.abs(self._difference(seen)[free])).mean() ** 2)

    def _descend(self, seen: Image, free: Image) -> float:
        backdrop = self._backdrop
        for _ in range(MAX_STEPS):
            step, gain = self._step(self._difference(seen), free)
            backdrop.gain = min(max(backdrop.gain + step[6], 0.2), 5.0)
            backdrop.offset += step[7]
            misfit = self._misfit(seen, free)
            if gain < MIN_GAIN or not self._try(self._motion(step), seen, free, misfit):
                return misfit
            if gain < 5 * MIN_GAIN:
                break
        return self._misfit(seen, free)

    def _step(self, difference: Image, free: Image) -> tuple[list[float], float]:
        """Return a step, and the share of the difference that its movement would explain."""
        plain = np.sort(difference[: self._spread][free[: self._spread]])
        low, middle, high = plain[[len(plain) // 4, len(plain) // 2, -1 - len(plain) // 4]]
        self.noise = max(0.74 * float(high - low), MIN_NOISE)
        difference = difference - middle
        squares = difference * difference
        weights = free / (
            self.noise**2 + squares * (self.noise**2 / (4 * self.noise**2 + self._slack))
        )
        weighted = self._jacobian * weights
        normal, pull = weighted @ self._jacobian.T + STIFFNESS, weighted @ difference
        step = np.linalg.solve(normal, pull)
        exposure = np.linalg.solve(normal[6:, 6:], pull[6:])
        gain = float((step @ pull - exposure @ pull[6:]) / (weights @ squares + len(free) / 4))
        if gain < MIN_GAIN:
            step[6:] = exposure
        step[7] += middle
        return step.tolist(), gain

    def _motion(self, step: list[float]) -> Affine:
        x, y, xx, xy, yx, yy = np.divide(step[:6], self._backdrop.gain)
        across, down = 2 / self._grid.columns, 2 / self._grid.rows
        return np.array(
            [
                [1 + xx * across, xy * down, x - xx - xy],
                [yx * across, 1 + yy * down, y - yx - yy],
                [0, 0, 1],
            ]
        )

    def _try(self, motion: Affine, seen: Image, free: Image, misfit: float) -> bool:
        """Move by `motion`, in pixels of the small image, if that fits better than `misfit`."""
        backdrop = self._backdrop
        before = backdrop.pose, self._stored
        backdrop.pose = backdrop.pose @ self._grid.to_frame @ motion @ self._to_grid
        self.refresh()
        if self._misfit(seen, free) < misfit:
            return True
        backdrop.pose, self._stored = before
        return False

    def _jump(self, luma: Image, seen: Image, free: Image, misfit: float) -> float:
        window = cv2.createHanningWindow(luma.shape[::-1], cv2.CV_32F)
        stored = self._stored[0]
        (x, y), _ = cv2.phaseCorrelate(luma - luma.mean(), stored - stored.mean(), window)
        if self._try(
            np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]]), seen, free, misfit / JUMP_MISFIT
        ):
            return self._descend(seen, free)
        return misfit
