"""Find how much of a walker shows above a wall, a desk or a hedge, and restore their true scale.

A silhouette is scaled to fill its square, so one that has lost its shins comes out too large.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from statistics import median

import cv2
import numpy as np

from gaitstream.gait.tracklet import DetectedCycle
from gaitstream.gait.walk import SIZE, Cycle, Walk
from gaitstream.vision.frame import Plane
from gaitstream.vision.grid import Image
from gaitstream.vision.perceptron import Perceptron

NETWORK = Perceptron(files("gaitstream.gait") / "wall.npz")
"""Gives the share that is hidden, in tenths, from the build and from how the legs end."""
COLUMNS = slice(4, 28)
"""Of a GEI at half its size: all that a stride reaches."""
LEAST_SHOWN = 0.5
USUAL_STRIDE, STRIDE_WEIGHT = 0.88, 0.3
"""Body heights, and the weight of a stride against the shape. A short body makes it look long."""
STRIDE_DOUBT = 0.08
"""A stride that says that much less shows than the shape does has a wrong period."""
WHOLE, DOUBTFUL, CUT = 0.96, 0.93, 0.85
"""Shares that show. A cycle under CUT is taken to be hidden, and so is one under WHOLE in a walk
whose median is under DOUBTFUL. Feet that a mask has lost seldom bring it that low."""
SAME_DISTANCE = 0.1
"""Share by which the heights of a walk's cycles may differ, if it is across the picture."""
OTHER_SCALES = (0.95, 1.05)
"""A walk is still recognised at a scale that is 3% off, so these and its own cover 8% each way."""
RAGGED_ROWS = 2
"""Above the wall, in which the head's bob moves its edge."""

_ACROSS = np.array([[0, 0, 1], [0, 0, 0]])


def inputs_of(gei: Image) -> Image:
    half = cv2.resize(gei, (SIZE // 2, SIZE // 2), interpolation=cv2.INTER_AREA)
    return half[:, COLUMNS].ravel()


def shown_share(cycle: Cycle) -> float:
    """Estimate the share of the height that a cycle shows. It is good to about 4%."""
    by_shape = 1 - float(NETWORK(inputs_of(cycle.gei))[0]) / 10
    by_stride = max(USUAL_STRIDE / max(cycle.stride, USUAL_STRIDE), by_shape - STRIDE_DOUBT)
    return max(by_shape + STRIDE_WEIGHT * (by_stride - by_shape), LEAST_SHOWN)


def behind_wall(walk: Sequence[DetectedCycle]) -> tuple[Cycle, ...]:
    """Return a walk's cycles, with those that end at a wall scaled down and marked hidden below."""
    limit = WHOLE if median(each.shown for each in walk) < DOUBTFUL else CUT
    seen_px = [each.cycle.height_px for each in walk]
    true_px = [each.cycle.height_px / each.shown for each in walk]
    if max(seen_px) < (1 + SAME_DISTANCE) * min(seen_px):  # Then each estimates the same height.
        true_px = [median(true_px)] * len(walk)
    return tuple(
        _shrunk(each, min(seen / true, WHOLE)) if each.shown < limit else each.cycle
        for each, seen, true in zip(walk, seen_px, true_px, strict=True)
    )


def at_other_scales(walk: Walk) -> list[Walk]:
    """Return a walk that ends at a wall a little smaller and larger, since its scale is a guess."""
    ends = [_end(cycle) for cycle in walk.cycles]
    if SIZE in ends:
        return []
    return [
        Walk(
            tuple(
                _rescaled(cycle, cycle.silhouettes * np.uint8(255), scale, int(scale * end))
                for cycle, end in zip(walk.cycles, ends, strict=True)
            ),
            walk.direction,
        )
        for scale in OTHER_SCALES
    ]


def _end(cycle: Cycle) -> int:
    """Return how many rows are not wholly hidden."""
    return SIZE - (0 if cycle.hidden is None else int(cycle.hidden.all(axis=1).sum()))


def _shrunk(found: DetectedCycle, share: float) -> Cycle:
    return _rescaled(found.cycle, found.levels, share, int(share * SIZE) - RAGGED_ROWS)


def _rescaled(cycle: Cycle, levels: Plane, scale: float, end: int) -> Cycle:
    """Return the cycle with `levels` scaled about the crown, and hidden from the row `end`."""
    to_source = np.array([[1, 0, (SIZE - 1) * (scale - 1) / 2], [0, 1, (1 - scale) / 2]]) / scale
    # Rounding each frame at another point keeps fractions of a pixel in the mean.
    dithers = np.arange(len(levels)) * 0.618 % 1 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    scaled = [
        cv2.warpAffine(frame, to_source + dither * _ACROSS, (SIZE, SIZE), flags=flags)
        for frame, dither in zip(levels, dithers, strict=True)
    ]
    hidden = np.indices((SIZE, SIZE))[0] >= min(end, SIZE - 1)
    return replace(
        cycle,
        silhouettes=(np.array(scaled) > 127) & ~hidden,
        height_px=cycle.height_px / scale,
        stride=cycle.stride * scale,
        hidden=hidden,
    )
