"""A walker's outlines to silhouettes of one size, steady over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Plane, Series
from gaitstream.vision.segmentation.outline import Outline

BOB = 0.035
"""Share of body height by which head and feet really stray from a smooth path."""
SWAY = 0.06
"""Share of body height by which the trunk really strays from a smooth path."""
TALLEST = 0.8
"""The quantile of the feet's depth below their smooth path that is taken for the floor."""
STIFFNESS = np.diag([0.1, 0.01, 0.01])
"""Keeps a fitted curve straight where few frames support a bend."""


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """Where a walker was in each of some frames."""

    time_s: Series
    top: Series
    height: Series
    centre: Series
    precut: bool = False

    def __getitem__(self, frames: slice | NDArray[np.intp]) -> "Trajectory":
        series = self.time_s, self.top, self.height, self.centre
        time_s, top, height, centre = (each[frames] for each in series)
        return Trajectory(time_s, top, height, centre, self.precut)


def trajectory_of(outlines: Sequence[Outline]) -> Trajectory:
    """Return the head's place and a smooth height, which a lost head or foot does not change."""
    time_s, top, bottom, centre = np.array(
        [(each.time_s, each.top, each.bottom, each.centre) for each in outlines]
    ).T
    if outlines[0].precut or len(outlines) <= 3:
        return Trajectory(time_s, top, bottom - top, centre, outlines[0].precut)
    usual = _middle(bottom - top)
    crown, ground = (_curve(time_s, end, BOB * usual) for end in (top, bottom))
    # Masks lose feet more often than they gain them, so the tallest frames set the scale.
    spare = min(np.sort(bottom - ground)[round(TALLEST * (len(top) - 1))], 2 * BOB * usual)
    top = np.where(np.abs(top - crown) > BOB * usual, crown, top)
    return Trajectory(
        time_s, top, np.maximum(ground + spare - crown, 1), _despiked(centre, SWAY * usual)
    )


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


def normalise(outlines: Sequence[Outline], path: Trajectory, size: int) -> Plane:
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
