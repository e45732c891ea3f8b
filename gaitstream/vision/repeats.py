"""Notice frames that only repeat the one before, as when a recorder pads a slow camera's video."""

import math
from collections.abc import Sequence

import cv2

from gaitstream.vision import boxes
from gaitstream.vision.filters import smooth
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Image

POINTS = 1200
"""Read from the tracked bodies, which are what must change."""
FAINT = 0.2
"""A repeat changes by under this share of the latest real change. Compression leaves that much."""
CLEAR = 12.0
"""Grey levels. A smaller real change is too near the noise to tell a repeat from."""
LONGEST_S = 0.25
"""What stays the same for longer than a frame of the slowest usable video is standing still."""


class Repeats:
    """Compares each frame with the last that was not a repeat."""

    def __init__(self) -> None:
        self._last: tuple[Grid, Image] | None = None
        self._last_s, self._change = -math.inf, 0.0
        self._pending = 0
        self.fresh = self.repeated = 0
        """Frames of each kind, counted only while something clearly moves."""

    def is_repeat(self, frame: Frame, bodies: Sequence[Box]) -> bool:
        change = 0.0
        if self._last and bodies:
            grid, before = self._last
            change = cv2.norm(_points(frame, grid), before, cv2.NORM_INF)
            lately = frame.time_s - self._last_s < LONGEST_S
            if lately and self._change > CLEAR and change < FAINT * self._change:
                self._pending += 1
                return True
        if change > CLEAR:
            self.fresh += 1
            self.repeated += self._pending
        self._last, self._last_s, self._change, self._pending = None, frame.time_s, change, 0
        if bodies:
            region = boxes.union(bodies)
            grid = Grid.over(region, max((boxes.area(region) / POINTS) ** 0.5, 1))
            self._last = grid, _points(frame, grid)
        return False


def _points(frame: Frame, grid: Grid) -> Image:
    return smooth(grid.sample([frame.luma])[0])
