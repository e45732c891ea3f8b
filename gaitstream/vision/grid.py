"""A few evenly spaced points of a picture, and where a moved camera sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Box, Frame, Plane

Image = NDArray[Any]
"""One plane, of the type that OpenCV was given."""
Samples = Sequence[NDArray[np.float32]]
"""Luma at a grid's points, then U and V at half as many each way if there is colour."""
Affine = NDArray[np.float64]
"""Shape (3, 3): maps a pixel's column, row and 1 to another picture's."""

SMALL_PIXELS = 30_000
"""About the size of the image in which movement is sought: 240 x 135 for 1080p."""
STILL: Affine = np.eye(3)
TO_CHROMA: Affine = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
TO_LUMA: Affine = np.linalg.inv(TO_CHROMA).astype(np.float64)


@dataclass(frozen=True, slots=True)
class Grid:
    """Points at the centres of equal cells that tile a region of the frame."""

    region: Box
    columns: int
    rows: int

    @classmethod
    def over(cls, region: Box, step: float) -> "Grid":
        """Return the grid whose points are about `step` pixels apart."""
        left, top, right, bottom = region
        columns, rows = round((right - left) / step), round((bottom - top) / step)
        return cls(region, max(columns, 1), max(rows, 1))

    @property
    def step_xy(self) -> tuple[float, float]:
        left, top, right, bottom = self.region
        return (right - left) / self.columns, (bottom - top) / self.rows

    @property
    def first_xy(self) -> tuple[float, float]:
        """Where the top left point lies."""
        across, down = self.step_xy
        return self.region[0] + (across - 1) / 2, self.region[1] + (down - 1) / 2

    @property
    def to_frame(self) -> Affine:
        (across, down), (left, top) = self.step_xy, self.first_xy
        return np.array([[across, 0, left], [0, down, top], [0, 0, 1]])

    def cells(self, box: Box, margin: int = 0) -> tuple[slice, slice]:
        """Return the rows and columns that `box` covers.

        >>> Grid.over((0, 0, 80, 40), 8).cells((12, 0, 25, 16))
        (slice(0, 2, None), slice(1, 4, None))
        """
        (across, down), (left, top, _, _) = self.step_xy, self.region

        def span(start: float, end: float) -> slice:
            return slice(max(int(start) - margin, 0), max(-int(-end // 1) + margin, 0))

        return (
            span((box[1] - top) / down, (box[3] - top) / down),
            span((box[0] - left) / across, (box[2] - left) / across),
        )

    def box(self, cells: Box) -> Box:
        """Return the pixels that a box of cells covers."""
        (across, down), (left, top, _, _) = self.step_xy, self.region
        return (
            left + round(cells[0] * across),
            top + round(cells[1] * down),
            left + round(cells[2] * across),
            top + round(cells[3] * down),
        )


def small_grid(shape: Sequence[int]) -> Grid:
    """Return the grid of the small image, for a frame of `shape`."""
    step = max(1, round((shape[0] * shape[1] / SMALL_PIXELS) ** 0.5))
    return Grid.over((0, 0, shape[1], shape[0]), step)


def planes_of(frame: Frame) -> tuple[Plane, ...]:
    return (frame.luma, *(frame.chroma or ()))


def warp(plane: Image, to_plane: Affine, shape: Sequence[int]) -> Image:
    """Return a picture of `shape` whose pixels `to_plane` locates in `plane`."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (shape[1], shape[0])
    return cv2.warpAffine(plane, to_plane[:2], size, None, flags, cv2.BORDER_REPLICATE)


def moved(planes: Sequence[Image], pose: Affine) -> Sequence[Image]:
    """Return whole planes as a camera sees them whose pixels `pose` locates in `planes`."""
    if pose is STILL:
        return planes
    return [
        warp(plane, TO_CHROMA @ pose @ TO_LUMA if index else pose, plane.shape)
        for index, plane in enumerate(planes)
    ]
