"""The reference image of the empty scene, and where and how brightly the camera now sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from gaitstream.vision.background.lighting import BLACK
from gaitstream.vision.compiled import BYTES, FLOAT, FLOATS, PLANES, compiled
from gaitstream.vision.filters import NEUTRAL, enlarged
from gaitstream.vision.grid import STILL, Affine, Grid, Image, Samples, moved
from gaitstream.vision.sampling import Exposure, sampled

MAX_EXPOSURE_ERROR = 1.5
"""Grey levels by which the stored exposure may lag, to spare a pass over every pixel."""
LARGE_PIXELS = 800_000
"""A larger picture learns seldom and in big steps, so whole grey levels are fine enough."""
MAX_DRIFT = 0.015
"""Share of the picture's width by which the camera may move before the planes follow it."""
STRIP_BYTES = 60_000
"""A median is taken in strips of this size, which stay in the CPU's cache."""


@dataclass(frozen=True, slots=True, eq=False)
class Alignment:
    """How the camera sees the stored planes. Shake moves this, since resampling would blur them."""

    pose: Affine = field(default_factory=lambda: STILL)
    """Locates the frame's pixels in the planes."""
    gain: float = 1.0
    offset: float = 0.0

    @property
    def exposures(self) -> tuple[Exposure, Exposure]:
        """What turns stored luma, and stored chroma, into what the camera now shows."""
        vivid = self.gain + self.offset / NEUTRAL
        return Exposure(self.gain, self.offset, 255.0), Exposure(vivid, NEUTRAL * (1 - vivid))

    @property
    def exposure_error(self) -> float:
        """Grey levels between the stored exposure and the present one, in shade or in light."""
        return max(abs((self.gain - 1) * level + self.offset) for level in (50, 200))

    def exposed(self, plane: Image, chroma: bool = False, out: Image | None = None) -> Image:
        """Return a stored plane at the present exposure."""
        gain, offset, _ = self.exposures[chroma]
        return cv2.addWeighted(plane, gain, plane, 0, offset, out)

    def shown(self, stored: Samples) -> Samples:
        """Return stored samples at the present exposure."""
        samples = [self.exposed(plane, index > 0) for index, plane in enumerate(stored)]
        cv2.threshold(samples[0], self.exposures[0].highest, 0, cv2.THRESH_TRUNC, samples[0])
        return samples

    def undone(self, planes: Sequence[Image]) -> Sequence[Image]:
        """Return a frame's planes as they would be stored: the same ones, if nothing differs."""
        planes = moved(planes, _inverse(self.pose))
        if self.exposure_error < 0.5:  # Rounding would undo it.
            return planes
        back = Alignment(gain=1 / self.gain, offset=-self.offset / self.gain)
        return [back.exposed(plane, index > 0) for index, plane in enumerate(planes)]


class Reference:
    """Luma, and U and V if there is colour."""

    def __init__(self, planes: Sequence[Image]) -> None:
        kind = np.uint8 if planes[0].size >= LARGE_PIXELS else np.float32
        self.planes: Sequence[Image] = [plane.astype(kind, order="C") for plane in planes]

    def view(self, grid: Grid, alignment: Alignment) -> Samples:
        """Return what the camera would see at the grid's points if nobody were there."""
        return sampled(grid, self.planes, alignment.pose, alignment.exposures)

    def behind(
        self, planes: Sequence[Image], alignment: Alignment, gain: Image, covered: Image
    ) -> list[Image]:
        """Return a frame's planes with the reference, times `gain`, wherever they are `covered`."""
        empty = []
        for index, stored in enumerate(moved(self.planes, alignment.pose)):
            zero, plane = np.float32(NEUTRAL if index else BLACK), planes[index].copy()
            where = cv2.resize(covered, plane.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
            lit = alignment.exposed(stored, index > 0)[where] - zero
            plane[where] = (lit * enlarged(gain, plane.shape)[where] + zero).clip(0, 255).round()
            empty.append(plane)
        return empty

    def catch_up(self, alignment: Alignment) -> Alignment:
        """Take on a changed exposure or a far drift, and return what is left of `alignment`."""
        if alignment.exposure_error > MAX_EXPOSURE_ERROR:
            for index, plane in enumerate(self.planes):
                alignment.exposed(plane, index > 0, plane)
            alignment = Alignment(alignment.pose)
        rows, columns = self.planes[0].shape
        corners = np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
        if np.abs(alignment.pose @ corners - corners).max() > MAX_DRIFT * columns:
            self.planes, alignment = (
                moved(self.planes, alignment.pose),
                replace(alignment, pose=STILL),
            )
        return alignment

    def learn(self, planes: Sequence[Image], pose: Affine, rate: float, where: Image) -> None:
        """Move `rate` of the way to a frame's planes. `where` is a mask of any resolution."""
        for plane, stored in zip(moved(planes, _inverse(pose)), self.planes, strict=True):
            rounding = 0.5 if stored.dtype == np.uint8 else 0.0
            _blend(stored, plane, where.view(np.uint8), rate, rounding)


@compiled(*[(stored, PLANES[0], BYTES, FLOAT, FLOAT) for stored in (BYTES, FLOATS)])
def _blend(stored: Image, plane: Image, where: Image, rate: float, rounding: float) -> None:
    rows, columns = stored.shape
    cells = np.empty(columns, np.uint32)
    for column in range(columns):
        cells[column] = column * where.shape[1] // columns
    rates, band = np.empty(columns, np.float32), -1
    for row in range(rows):
        if band != row * len(where) // rows:
            band = row * len(where) // rows
            for column in range(columns):
                rates[column] = rate * np.float32(where[band, cells[column]])
        for column in range(columns):
            old = np.float32(stored[row, column])
            stored[row, column] = old + rates[column] * (plane[row, column] - old) + rounding


def median_of(planes: Sequence[Image]) -> Image:
    """Return each pixel's median, the brighter of two, at a fraction of `np.median`'s cost.

    >>> median_of([np.full((1, 1), level, np.uint8) for level in (9, 1, 200, 5, 7)]).item()
    7
    """
    median = np.empty(planes[0].shape, planes[0].dtype)
    strip = STRIP_BYTES // median[0].nbytes + 1
    for top in range(0, len(median), strip):
        rest = [plane[top : top + strip] for plane in planes]
        for _ in range(len(rest) - len(rest) // 2):
            brightest = rest.pop()
            for index, plane in enumerate(rest):
                rest[index], brightest = np.minimum(plane, brightest), np.maximum(plane, brightest)
        median[top : top + strip] = brightest
    return median


def _inverse(pose: Affine) -> Affine:
    return STILL if pose is STILL else np.linalg.inv(pose).astype(np.float64)
