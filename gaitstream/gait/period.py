"""The length of a gait cycle, from how soon the legs look the same again.

From the side, the legs repeat with every step. From the front, where their width barely swings,
they repeat with every second step. One curve of difference against lag shows either as a dip.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Plane, Series

SHORTEST_STEP_S = 0.3
"""Quicker than any walk, so that a runner is measured and not misread."""
SHORTEST_CYCLE_S = 0.76
"""158 steps a minute, which is nearly a run. A dip at a shorter lag is one step."""
LONGEST_CYCLE_S = 1.9
"""63 steps a minute: a frail walker."""
TYPICAL_CYCLE_S = 1.08
"""An adult at their own pace."""
LEGS_FROM = 0.6
"""Share of body height, from the head, below which only legs move."""
MIN_OVERLAP_S = 0.3
"""A lag is sure once this much of the walk can be compared with itself."""
WINDOW_S = LONGEST_CYCLE_S + MIN_OVERLAP_S + 0.1
"""The most that is kept of a tracklet: enough to see the slowest cycle repeat."""
CONFIRM_S = 1.3
"""How long a first cycle waits to be seen whole. It leaves time to name the walker within 2 s."""
PATIENCE_S = 1.7
"""A faint repeat is believed after this long, when a clearer one would have shown."""
CLEAR_DIP = 0.3
"""A dip this deep is not faint."""
MIN_DIP = 0.12
"""A shallower dip, as a share of the peak before it, is noise."""
RIVAL = 0.7
"""An earlier dip wins over the deepest if it has this share of its depth."""
UNEVEN = 0.6
"""Steps by which a cycle may differ from twice its first step."""


@dataclass(frozen=True, slots=True)
class Rhythm:
    period_s: float
    dip: float
    """From 0, when the legs do not repeat at all, to 1, when they repeat exactly."""
    needs_s: float
    """How long the tracklet must be for this to be believed, unless it ends sooner."""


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


def rhythm_of(legs: NDArray[np.float32], time_s: Series, longest_step_s: float) -> Rhythm | None:
    """Return the cycle's length, or None if the legs have not yet repeated.

    A slow step lasts as long as a brisk cycle. `longest_step_s` tells them apart, where known.
    """
    lags, curve = difference_by_lag(legs, time_s)
    depths = 1 - curve / np.maximum(np.maximum.accumulate(curve), 1e-6)
    lows = np.flatnonzero((curve[1:-1] <= curve[:-2]) & (curve[1:-1] < curve[2:])) + 1
    dips = [
        (_lowest(lags[i - 1 : i + 2], curve[i - 1 : i + 2]), float(depths[i]))
        for i in lows
        if depths[i] >= MIN_DIP and SHORTEST_STEP_S <= lags[i] <= LONGEST_CYCLE_S
    ]
    rivals = [(lag_s, dip) for lag_s, dip in dips if dip >= RIVAL * max(dip for _, dip in dips)]
    if not rivals or lags[-1] - rivals[0][0] < MIN_OVERLAP_S / 2:
        return None
    halves = [each for each in dips if abs(rivals[0][0] / each[0] - 2) < UNEVEN / 3]
    lag_s, dip = next((each for each in halves if each[0] >= SHORTEST_CYCLE_S), rivals[0])
    if lag_s >= max(SHORTEST_CYCLE_S, min(longest_step_s, LONGEST_CYCLE_S / 2)):
        outdone = RIVAL * depths[-1] > dip
        needs_s = WINDOW_S if outdone else max(lag_s + MIN_OVERLAP_S, CONFIRM_S)
    elif whole := [each for each in rivals if abs(each[0] / lag_s - 2) < UNEVEN]:
        # Off the side view one step looks longer than the other, so the cycle's dip is more exact.
        (lag_s, dip), needs_s = max(whole, key=lambda each: each[1]), 0.0
    else:
        lag_s, needs_s = 2 * lag_s, CONFIRM_S
    return Rhythm(lag_s, dip, needs_s if dip >= CLEAR_DIP else max(needs_s, PATIENCE_S))


def _lowest(lags: Series, values: Series) -> float:
    """Return the lag at the bottom of the parabola through three points."""
    before, low, after = values
    shift = (before - after) / (2 * (before - 2 * low + after))
    return float(lags[1] + shift * (lags[2] - lags[0]) / 2)
