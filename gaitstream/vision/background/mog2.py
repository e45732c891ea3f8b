"""OpenCV's MOG2 at its default settings, on every pixel: the baseline."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.vision.background.blobs import blobs_of
from gaitstream.vision.background.model import BackgroundModel, Movement
from gaitstream.vision.filters import close
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Image, small_grid, warp

FOREGROUND = 255
"""MOG2 marks shadows with 127."""


class Mog2Model(BackgroundModel):
    """Learns by the frame and learns people too. Its mask is also its own segmenter's."""

    def __init__(self) -> None:
        self.prime([])

    def prime(self, frames: Sequence[Frame]) -> None:
        self._model = cv2.createBackgroundSubtractorMOG2()
        self._latest: tuple[Frame, Image] | None = None
        for frame in frames:
            self._model.apply(_bgr(frame))

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        grid = small_grid(frame.luma.shape)
        return Movement(blobs_of(self.cleaned(frame, grid), grid))

    def mask(self, frame: Frame) -> Image:
        """Return the foreground as MOG2 gives it, without shadows: 0 or 1. Learns a new frame."""
        if self._latest is None or self._latest[0] is not frame:
            self._latest = frame, (self._model.apply(_bgr(frame)) == FOREGROUND).view(np.uint8)
        return self._latest[1]

    def cleaned(self, frame: Frame, grid: Grid) -> Image:
        """Return the foreground at the grid's points, without specks and small holes."""
        points = warp(self.mask(frame), grid.to_frame, (grid.rows, grid.columns))
        return close(cv2.medianBlur(points, 3), 3, 3)


def _bgr(frame: Frame) -> Image:
    if frame.chroma is None:
        return cv2.cvtColor(frame.luma, cv2.COLOR_GRAY2BGR)
    u, v = (cv2.resize(plane, frame.luma.shape[::-1]) for plane in frame.chroma)
    return cv2.cvtColor(cv2.merge([frame.luma, v, u]), cv2.COLOR_YCrCb2BGR)
