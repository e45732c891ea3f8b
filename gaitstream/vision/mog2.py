"""OpenCV's MOG2 at its default settings, on every pixel: the baseline."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from gaitstream.vision.blobs import blobs_of
from gaitstream.vision.filters import close
from gaitstream.vision.foreground import Cutout, Movement
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Image, small_grid
from gaitstream.vision.outline import detail_grid

FOREGROUND = 255
"""MOG2 marks shadows with 127."""


class Mog2Subtractor:
    """Learns by the frame and learns people too. It must see every frame."""

    def __init__(self) -> None:
        self._model = cv2.createBackgroundSubtractorMOG2()
        self.mask: Image = np.zeros((1, 1), np.uint8)
        """The last frame's foreground as MOG2 gave it, without shadows: 0 or 1."""

    def prime(self, frames: Sequence[Frame]) -> None:
        self._model = cv2.createBackgroundSubtractorMOG2()
        for frame in frames:
            self._model.apply(_bgr(frame))

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        self.mask = (self._model.apply(_bgr(frame)) == FOREGROUND).view(np.uint8)
        grid = small_grid(frame.luma.shape)
        return Movement(blobs_of(_cleaned(grid.sample([self.mask])[0]), grid))

    def cut(self, frame: Frame, box: Box) -> Cutout:
        grid = detail_grid(box, frame.luma.shape)
        return Cutout(_cleaned(grid.sample([self.mask])[0]).view(np.bool_), grid.region)

    def stirred(self, frame: Frame, ignores: Callable[[Box], bool] = lambda _: False) -> bool:
        return True


def _cleaned(mask: Image) -> Image:
    return close(cv2.medianBlur(mask.astype(np.uint8), 3), 3, 3)


def _bgr(frame: Frame) -> Image:
    if frame.chroma is None:
        return cv2.cvtColor(frame.luma, cv2.COLOR_GRAY2BGR)
    u, v = (cv2.resize(plane, frame.luma.shape[::-1]) for plane in frame.chroma)
    return cv2.cvtColor(cv2.merge([frame.luma, v, u]), cv2.COLOR_YCrCb2BGR)
