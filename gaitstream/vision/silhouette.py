"""A walker's masks to silhouettes of one size, steady over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Box, Plane

Series = NDArray[np.float64]

MAX_MASK_ROWS = 160
"""A taller mask is scaled down, which bounds a track's memory and keeps the last resize smooth."""
BOB = 0.035
"""Share of body height by which head and feet really stray from a smooth path."""
SWAY = 0.06
"""Share of body height by which the trunk really strays from a smooth path."""
TALLEST = 0.8
"""The quantile of the feet's depth below their smooth path that is taken for the floor."""
STIFFNESS = np.diag([0.1, 0.01, 0.01])
"""Keeps a fitted curve straight where few frames support a bend."""


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """One frame's mask of one walker. Lengths are in pixels of the picture."""

    time_s: float
    mask: Plane
    """0 or 255."""
    origin_xy: tuple[float, float]
    """Where the mask's top left corner lies."""
    pixel_xy: tuple[float, float]
    """Width and height of one of the mask's pixels."""
    top: float
    bottom: float
    centre: float
    """Of the trunk, which unlike the whole body does not swing with the legs."""
    area: float
    precut: bool = False
    """Someone has already cut the walker out, so the place in the picture is lost."""


@dataclass(frozen=True, slots=True, eq=False)
class Path:
    """Where a walker was in each of a run of frames."""

    time_s: Series
    top: Series
    height: Series
    centre: Series
    precut: bool = False

    def __getitem__(self, frames: slice | NDArray[np.intp]) -> "Path":
        series = self.time_s, self.top, self.height, self.centre
        time_s, top, height, centre = (each[frames] for each in series)
        return Path(time_s, top, height, centre, self.precut)


def outline_of(mask: Plane, box: Box, time_s: float) -> Outline | None:
    """Measure a mask that covers `box` at any resolution. Return None if it is empty."""
    x, y, width, height = cv2.boundingRect(mask)
    if not height:
        return None
    across = (box[2] - box[0]) / mask.shape[1]
    down = (box[3] - box[1]) / mask.shape[0]
    left, top = box[0] + x * across, box[1] + y * down
    bottom = top + height * down
    body: Plane = cv2.compare(mask[y : y + height, x : x + width], 0, cv2.CMP_GT)  # type: ignore[call-overload]
    if height > MAX_MASK_ROWS:
        size = max(1, round(width * MAX_MASK_ROWS / height)), MAX_MASK_ROWS
        body = np.asarray(cv2.resize(body, size, interpolation=cv2.INTER_AREA), np.uint8)
        across, down = across * width / size[0], down * height / size[1]
    columns = body[: len(body) // 2 + 1].sum(axis=0, dtype=np.int32)
    middle = float(columns @ np.arange(len(columns))) / max(1, int(columns.sum())) + 0.5
    area = cv2.countNonZero(body) * across * down
    return Outline(
        time_s, body, (left, top), (across, down), top, bottom, left + middle * across, area
    )


def path_of(outlines: Sequence[Outline]) -> Path:
    """Return the head's place and a smooth height, which a lost head or foot does not change."""
    time_s, top, bottom, centre = np.array(
        [(each.time_s, each.top, each.bottom, each.centre) for each in outlines]
    ).T
    if outlines[0].precut or len(outlines) <= 3:
        return Path(time_s, top, bottom - top, centre, outlines[0].precut)
    usual = _middle(bottom - top)
    crown, ground = (_curve(time_s, end, BOB * usual) for end in (top, bottom))
    # Masks lose feet more often than they gain them, so the tallest frames set the scale.
    spare = min(np.sort(bottom - ground)[round(TALLEST * (len(top) - 1))], 2 * BOB * usual)
    top = np.where(np.abs(top - crown) > BOB * usual, crown, top)
    return Path(time_s, top, np.maximum(ground + spare - crown, 1), _despiked(centre, SWAY * usual))


def _curve(time_s: Series, values: Series, tolerance: float) -> Series:
    """Fit a parabola, starting from a line of median slope so that a bad end cannot bend it."""
    offsets, apart = time_s - time_s.mean(), len(values) // 3
    slopes = (values[apart:] - values[:-apart]) / (offsets[apart:] - offsets[:-apart])
    line = _middle(slopes) * offsets
    curve: Series = line + _middle(values - line)
    basis = np.vander(offsets, 3)
    for _ in range(2):
        weighted = basis.T / (1 + ((values - curve) / tolerance) ** 2) ** 2
        curve += basis @ np.linalg.solve(weighted @ basis + STIFFNESS, weighted @ (values - curve))
    return curve


def _middle(values: Series) -> float:
    """Return the median, or the upper of two. It is ten times quicker than numpy's."""
    return float(np.sort(values)[len(values) // 2])


def _despiked(values: Series, tolerance: float) -> Series:
    """Replace lone jumps. Unlike a fitted curve, this leaves a stop or a turn as it is."""
    nearby = np.clip(np.arange(len(values))[:, None] + np.arange(-2, 3), 0, len(values) - 1)
    usual = np.sort(values[nearby])[:, 2]
    return np.where(np.abs(values - usual) > tolerance, usual, values)


def normalise(outlines: Sequence[Outline], path: Path, size: int) -> Plane:
    """Return shape (frames, size, size), 0 to 255: head at the top, feet at the bottom, centred."""
    silhouettes = np.empty((len(outlines), size, size), np.uint8)
    places = zip(path.top.tolist(), path.height.tolist(), path.centre.tolist(), strict=True)
    for outline, silhouette, (top, height, centre) in zip(
        outlines, silhouettes, places, strict=True
    ):
        step = height / size
        (left, upper), (across, down) = outline.origin_xy, outline.pixel_xy
        to_mask = np.array(
            [
                [step / across, 0, (centre - (height - step) / 2 - left) / across - 0.5],
                [0, step / down, (top + step / 2 - upper) / down - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(outline.mask, to_mask, (size, size), silhouette, flags)
    return silhouettes
