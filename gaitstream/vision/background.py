"""The background model made for walkers."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.vision.foreground import Blob, Cutout, Movement
from gaitstream.vision.frame import Box, Frame

SMALL_HEIGHT = 120
THRESHOLD = 14
LEARN_S = 4.0


class WalkerSubtractor:
    """Finds movement on a small image, and cuts outlines in detail inside a box."""

    def __init__(self) -> None:
        self._full = np.zeros((0, 0), np.float32)
        self._step = 1
        self._time_s = 0.0

    def prime(self, frames: Sequence[Frame]) -> None:
        self._full = np.median([frame.luma for frame in frames], axis=0).astype(np.float32)
        self._step = max(1, len(self._full) // SMALL_HEIGHT)
        self._time_s = frames[0].time_s

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        if frame.luma.shape != self._full.shape:
            self.prime([frame])
        step = self._step
        mask = self._differs(frame, np.s_[::step, ::step])
        if mask.mean() > 0.5:
            self.prime([frame])
            return Movement(disturbed=True)
        if frame.time_s - self._time_s >= 1:
            learn = np.ones(frame.luma.shape, np.uint8)
            for left, top, right, bottom in protect:
                learn[max(top, 0) : bottom, max(left, 0) : right] = 0
            cv2.accumulateWeighted(frame.luma, self._full, 1 / LEARN_S, learn)
            self._time_s = frame.time_s
        joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((9, 3), np.uint8))
        stats = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
        return Movement(
            tuple(
                Blob((x * step, y * step, (x + w) * step, (y + h) * step), area * step**2)
                for x, y, w, h, area in stats
                if area >= 40
            )
        )

    def cut(self, frame: Frame, box: Box) -> Cutout:
        height, width = frame.luma.shape
        pad = 2 * self._step
        left, top = max(box[0] - pad, 0), max(box[1] - pad, 0)
        right, bottom = min(box[2] + pad, width), min(box[3] + pad, height)
        step = max(1, (bottom - top) // 128)
        mask = self._differs(frame, np.s_[top:bottom:step, left:right:step])
        return Cutout(mask > 0, (left, top, right, bottom))

    def stirred(self, frame: Frame) -> bool:
        if frame.luma.shape != self._full.shape:
            return True
        return bool(self._differs(frame, np.s_[:: self._step, :: self._step]).sum() >= 40)

    def _differs(self, frame: Frame, where: tuple[slice, slice]) -> np.ndarray:
        difference = frame.luma[where] - self._full[where]
        if difference.shape[1] * self._step >= frame.luma.shape[1]:
            self._offset = np.median(difference[::4, ::4])
        mask = (np.abs(difference - self._offset) > THRESHOLD).astype(np.uint8)
        return cv2.medianBlur(mask, 3)
