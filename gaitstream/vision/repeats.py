"""Notice frames that only repeat the one before, as when a recorder pads a slow camera's video."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.vision import boxes
from gaitstream.vision.filters import smooth
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Image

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
        self._last: tuple[tuple[slice, slice], Image] | None = None
        self._last_s, self._change = -math.inf, 0.0
        self._shape: tuple[int, ...] = ()
        self._pending = 0
        self._fresh = self._repeated = 0

    @property
    def share(self) -> float:
        """Of the frames in which something clearly moved, how many were repeats."""
        return self._repeated / max(self._fresh + self._repeated, 1)

    def is_repeat(self, frame: Frame, bodies: Sequence[Box]) -> bool:
        change, read = 0.0, None
        if self._last and bodies and frame.luma.shape == self._shape:
            points, before = self._last
            read = points, smooth(frame.luma[points])
            change = cv2.norm(read[1], before, cv2.NORM_INF)
            lately = frame.time_s - self._last_s < LONGEST_S
            if lately and self._change > CLEAR and change < FAINT * self._change:
                self._pending += 1
                return True
        if change > CLEAR:
            self._fresh += 1
            self._repeated += self._pending
        self._last, self._last_s, self._change, self._pending = None, frame.time_s, change, 0
        self._shape = frame.luma.shape
        if bodies:
            left, top, right, bottom = (max(side, 0) for side in boxes.union(bodies))
            step = int(((right - left) * (bottom - top) / POINTS) ** 0.5) + 1
            points = np.s_[top:bottom:step, left:right:step]
            if read and read[0] == points:
                self._last = read
            elif frame.luma[points].size:
                self._last = points, smooth(frame.luma[points])
        return False
