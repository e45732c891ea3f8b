"""Cut one body out of its surroundings and its shadow."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from gaitstream.vision.filters import smooth
from gaitstream.vision.frame import Box, Mask
from gaitstream.vision.grid import Grid, Image, Samples
from gaitstream.vision.segmentation.cues import Evidence
from gaitstream.vision.segmentation.trees import Trees

TREES_FILE = files("gaitstream.vision.segmentation") / "outline_trees.npz"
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
LIMB_GAP = 0.08
"""Share of the height. A small piece further to the side is not the body's own hand or foot."""
PEER = 0.5
"""A piece of this share of the largest one's area may be a second person, and is kept."""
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


def body_mask(seen: Samples, expected: Samples, blob: tuple[slice, slice]) -> Mask:
    """Return the body whose blob covers the rows and columns `blob` of the samples."""
    first, second = _trees()
    evidence = Evidence(seen, expected, blob[0])
    log_odds = first.log_odds(evidence.local)
    log_odds += second.log_odds(evidence.given(log_odds))
    belief = smooth(np.tanh(log_odds / 2).reshape(seen[0].shape))
    return _tidy((belief > LEAST_BELIEF).view(np.uint8), blob)


def _tidy(mask: Image, blob: tuple[slice, slice]) -> Mask:
    """Drop specks and what belongs to a neighbour, and fill holes other than between the legs."""
    rows, columns = blob
    height = rows.stop - rows.start
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    pieces, holes = {}, []
    for index, contour in enumerate(contours):
        if (area := cv2.contourArea(contour)) < SPECK * height**2:
            continue
        x, y, across, down = cv2.boundingRect(contour)
        if (parent := family[0, index, 3]) >= 0:
            if y + down > rows.start + HIPS * height:
                holes.append((parent, contour))
        elif 0 < x < mask.shape[1] - across or columns.start <= x + across / 2 <= columns.stop:
            pieces[index] = (area, x, x + across)
    bulk, left, right = max(pieces.values(), default=(0, 0, 0))
    own = [
        index
        for index, (area, start, end) in pieces.items()
        if area > PEER * bulk or max(start - right, left - end) < LIMB_GAP * height
    ]
    kept = [contours[index] for index in own] + [hole for parent, hole in holes if parent in own]
    return cv2.drawContours(np.zeros_like(mask), kept, -1, 1, cv2.FILLED).view(np.bool_)


@cache
def _trees() -> list[Trees]:
    with TREES_FILE.open("rb") as file, np.load(file) as arrays:
        stages = zip(arrays["asks"], arrays["limits"], arrays["leaves"], strict=True)
        return [Trees(*stage) for stage in stages]
