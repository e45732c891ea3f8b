"""The length of a gait cycle, from how soon the legs look the same again.

From the side, the legs repeat with every step. From the front, where their width barely swings,
they repeat with every second step. One curve of difference against lag shows either as a dip.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Plane
from gaitstream.vision.silhouette import Series

SHORTEST_STEP_S = 0.3
"""Quicker than any walk, so that a runner is measured and not misread."""
SHORTEST_CYCLE_S = 0.76
"""158 steps a minute, which is nearly a run. A dip at a shorter lag is one step."""
LONGEST_CYCLE_S = 1.9
"""63 steps a minute: a frail walker."""
TYPICAL_CYCLE_S = 1.08
LEGS_FROM = 0.6
"""Share of body height, from the head, below which only legs move."""
MIN_OVERLAP_S = 0.25
"""A lag counts once this much of the walk can be compared with itself."""
MIN_DIP = 0.12
"""A shallower dip, as a share of the peak before it, is noise."""
RIVAL = 0.7
"""An earlier dip wins over the deepest if it has this share of its depth."""
UNEVEN = 0.4
"""Steps by which a cycle may differ from twice its first step."""


@dataclass(frozen=True, slots=True)
class Rhythm:
    period_s: float
    dip: float
    """From 0, when the legs do not repeat at all, to 1, when they repeat exactly."""


def legs_of(silhouettes: Plane) -> NDArray[np.float32]:
    """Return each frame's legs as a vector of values from 0 to 1."""
    legs = silhouettes[:, round(LEGS_FROM * silhouettes.shape[1]) :]
    return legs.reshape(len(legs), -1).astype(np.float32) / np.float32(255)


def difference_by_lag(legs: NDArray[np.float32], time_s: Series) -> tuple[Series, Series]:
    """Return lags in seconds, and the mean squared difference between frames that far apart."""
    products = legs @ legs.T
    energy = products.diagonal()
    difference = energy[:, None] + energy - 2 * products
    frame_s = float(np.median(np.diff(time_s)))
    apart = np.abs(time_s[:, None] - time_s).ravel()
    bins = np.rint(apart / frame_s).astype(np.intp)
    pairs = np.bincount(bins)
    seen = pairs > 0
    lags = np.bincount(bins, apart)[seen] / pairs[seen]
    curve = np.bincount(bins, difference.ravel())[seen] / pairs[seen]
    return lags, curve


def rhythm_of(legs: NDArray[np.float32], time_s: Series) -> Rhythm | None:
    """Return the cycle's length, or None if the legs have not yet repeated."""
    lags, curve = difference_by_lag(legs, time_s)
    depths = 1 - curve / np.maximum(np.maximum.accumulate(curve), 1e-6)
    lows = np.flatnonzero((curve[1:-1] <= curve[:-2]) & (curve[1:-1] < curve[2:])) + 1
    dips = [
        Rhythm(_lowest(lags[i - 1 : i + 2], curve[i - 1 : i + 2]), float(depths[i]))
        for i in lows
        if depths[i] >= MIN_DIP and SHORTEST_STEP_S <= lags[i] <= LONGEST_CYCLE_S
    ]
    sure = [each for each in dips if each.period_s <= lags[-1] - MIN_OVERLAP_S]
    if not sure:
        return None
    deepest = max(each.dip for each in sure)
    first = next(each for each in sure if each.dip >= RIVAL * deepest)
    if first.period_s >= SHORTEST_CYCLE_S:
        return first
    # Off the side view one step looks longer than the other, so the cycle's own dip is more exact.
    whole = [each for each in dips if abs(each.period_s / first.period_s - 2) < UNEVEN]
    return max(whole, key=lambda each: each.dip, default=Rhythm(2 * first.period_s, first.dip))


def _lowest(lags: Series, values: Series) -> float:
    """Return the lag at the bottom of the parabola through three points."""
    before, low, after = values
    shift = (before - after) / (2 * (before - 2 * low + after))
    return float(lags[1] + shift * (lags[2] - lags[0]) / 2)
