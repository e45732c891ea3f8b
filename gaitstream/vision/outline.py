"""Cut one body out of its surroundings and its shadow."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from gaitstream.vision.cues import Evidence
from gaitstream.vision.filters import smooth
from gaitstream.vision.foreground import Mask
from gaitstream.vision.frame import Box
from gaitstream.vision.grid import Grid, Image, Samples
from gaitstream.vision.trees import Trees

TREES_FILE = files("gaitstream.vision") / "outline_trees.npz"
FEWEST_ROWS, USUAL_ROWS, MOST_ROWS = 64, 80, 108
"""A body is cut out at its own size within the range that the cues' windows suit, else scaled."""
MOST_COLUMNS = 160
"""Bounds the work for a group or a vehicle."""
MARGINS = (0.16, 0.1)
"""Shares of the blob's height, across and down: room for a foot or a head that the blob lacks."""
HIPS = 0.6
"""Share of the height. A hole above this is a shirt of the scene's own grey, and is filled."""
LEAST_BELIEF = -0.1
"""From -1 to 1. Below 0, since a lost limb harms a gait more than a slightly thick one."""
SPECK = 0.0015
"""Share of the squared height. A piece or a hole that is smaller than a hand is noise."""


def detail_grid(box: Box, shape: tuple[int, ...]) -> Grid:
    """Return the points at which to examine `box` in a frame of `shape`."""
    left, top, right, bottom = box
    height = max(bottom - top, 1)
    across, down = (round(share * height) + 2 for share in MARGINS)
    left, top = min(max(left - across, 0), shape[1] - 1), min(max(top - down, 0), shape[0] - 1)
    right, bottom = min(right + across, shape[1]), min(bottom + down, shape[0])
    step = height / (USUAL_ROWS if height > MOST_ROWS else max(height, FEWEST_ROWS))
    region = (left, top, max(right, left + 1), max(bottom, top + 1))
    return Grid.over(region, max(step, (right - left) / MOST_COLUMNS))


def outline(seen: Samples, expected: Samples, blob: tuple[slice, slice]) -> Mask:
    """Return the body whose blob covers the rows and columns `blob` of the samples."""
    first, second = _trees()
    evidence = Evidence(seen, expected, blob[0])
    log_odds = first.log_odds(evidence.local)
    log_odds += second.log_odds(evidence.given(log_odds))
    belief = smooth(np.tanh(log_odds / 2).reshape(seen[0].shape))
    return _tidy((belief > LEAST_BELIEF).view(np.uint8), blob)


def _tidy(mask: Image, blob: tuple[slice, slice]) -> Mask:
    """Drop specks and what belongs to a neighbour, and fill pinholes."""
    rows, columns = blob
    speck = SPECK * (rows.stop - rows.start) ** 2
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    pieces, holes = {}, []
    for index, contour in enumerate(contours):
        x, y, width, height = cv2.boundingRect(contour)
        if cv2.contourArea(contour) < speck:
            continue
        if (parent := family[0, index, 3]) >= 0:
            if y + height > rows.start + HIPS * (rows.stop - rows.start):
                holes.append((parent, contour))
        elif 0 < x < mask.shape[1] - width or columns.start <= x + width / 2 <= columns.stop:
            pieces[index] = contour
    kept = [*pieces.values(), *(hole for parent, hole in holes if parent in pieces)]
    return cv2.drawContours(np.zeros_like(mask), kept, -1, 1, cv2.FILLED).view(np.bool_)


@cache
def _trees() -> list[Trees]:
    with TREES_FILE.open("rb") as file, np.load(file) as arrays:
        stages = zip(arrays["asks"], arrays["limits"], arrays["leaves"], strict=True)
        return [Trees(*stage) for stage in stages]
