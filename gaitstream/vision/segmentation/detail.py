"""The points at which a body is cut out."""

from gaitstream.vision.frame import Box
from gaitstream.vision.grid import Grid

FEWEST_ROWS, USUAL_ROWS, MOST_ROWS = 64, 80, 108
"""A body is cut out at its own size within this range, and is otherwise scaled into it."""
MOST_COLUMNS = 160
"""Bounds the work for a group or a vehicle."""
MARGINS = (0.16, 0.1)
"""Shares of the blob's height, across and down: room for a foot or a head that the blob lacks."""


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
