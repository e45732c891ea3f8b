"""Cut one body out of its surroundings and its shadow."""

import cv2
import numpy as np

from gaitstream.vision.contrast import tint
from gaitstream.vision.foreground import Mask
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Samples

DETAIL_ROWS = 112
MARGIN = 0.12


def detail_grid(box: Box, frame: Frame) -> Grid:
    rows, columns = frame.luma.shape
    left, top, right, bottom = box
    margin = round(MARGIN * (bottom - top)) + 2
    region = (
        max(left - margin, 0),
        max(top - margin, 0),
        min(right + margin, columns),
        min(bottom + margin, rows),
    )
    return Grid.over(
        region, max(1, (bottom - top) / DETAIL_ROWS, (right - left) / (2 * DETAIL_ROWS))
    )


def outline(seen: Samples, expected: Samples, inner: tuple[slice, slice], noise: float) -> Mask:
    size = np.abs(cv2.GaussianBlur(seen[0] - expected[0], (3, 3), 0))
    if len(seen) > 1:
        size = np.maximum(size, 2 * tint(seen, expected))
    return size > np.maximum(max(8, 2 * noise), 0.45 * cv2.dilate(size, np.ones((5, 5), np.uint8)))
