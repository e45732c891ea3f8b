"""The part of a picture to watch, and the parts to ignore."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.settings.camera import Polygon
from gaitstream.vision.frame import Box, Plane

GRID = 400
"""Regions are drawn on this many cells each way, which is finer than anyone places a corner."""
MOSTLY = 0.6
"""A blob is ignored when this share of its box is. A walker who passes a clock is not."""


class Zones:
    """Tells what counts. Regions are in shares of the picture, so they outlast a change of size."""

    def __init__(self, zone: Polygon | None = None, ignore: Sequence[Polygon] = ()) -> None:
        self._zone = _drawn([zone]) if zone else None
        self._ignored = _drawn(ignore) if ignore else None

    def watches(self, box: Box, shape: tuple[int, ...]) -> bool:
        """Say whether the feet of the body in `box` stand in the zone."""
        if self._zone is None:
            return True
        left, _, right, bottom = _cells(box, shape)
        return bool(self._zone[bottom, (left + right) // 2])

    def ignores(self, box: Box, shape: tuple[int, ...]) -> bool:
        """Say whether `box` lies mostly in the ignored regions."""
        if self._ignored is None:
            return False
        left, top, right, bottom = _cells(box, shape)
        return cv2.mean(self._ignored[top : bottom + 1, left : right + 1])[0] >= MOSTLY


def _drawn(regions: Sequence[Polygon]) -> Plane:
    cells = np.zeros((GRID, GRID), np.uint8)
    for corners in regions:  # One at a time, since in one call overlapping regions would cancel.
        cv2.fillPoly(cells, [np.rint(np.array(corners) * GRID).astype(np.int32)], 1)
    return cells


def _cells(box: Box, shape: tuple[int, ...]) -> list[int]:
    sizes = (shape[1], shape[0]) * 2
    return [min(max(at * GRID // size, 0), GRID - 1) for at, size in zip(box, sizes, strict=True)]
