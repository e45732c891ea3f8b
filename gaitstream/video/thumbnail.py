"""A frame as a small colour picture, for people to look at."""

import cv2
import numpy as np

from gaitstream.vision.frame import Frame, Plane


def thumbnail(frame: Frame, longest_px: int) -> Plane:
    """Return a BGR picture with even sides, never enlarged.

    >>> thumbnail(Frame(0.0, np.zeros((576, 1440), np.uint8)), 400).shape
    (160, 400, 3)
    """
    rows, columns = frame.luma.shape
    scale = min(longest_px / max(rows, columns), 1.0)
    half = max(round(columns * scale / 2), 1), max(round(rows * scale / 2), 1)
    luma = cv2.resize(frame.luma, (2 * half[0], 2 * half[1]))
    if frame.chroma is None:
        return np.asarray(cv2.cvtColor(luma, cv2.COLOR_GRAY2BGR), np.uint8)
    planes = [luma, *(cv2.resize(plane, half) for plane in frame.chroma)]
    stacked = np.concatenate(planes, axis=None).reshape(-1, luma.shape[1])
    return np.asarray(cv2.cvtColor(stacked, cv2.COLOR_YUV2BGR_I420), np.uint8)
