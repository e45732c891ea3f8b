"""Decide which of Frigate's people a walk was, by time and position."""

from collections.abc import Sequence
from math import hypot, inf

import numpy as np

from gaitstream.events import WalkData
from gaitstream.frigate.api import TrackedObject

LAG_S = 2.0
"""How far Frigate's time for a frame may be from ours: the clocks, and the streams' delays."""
LAG_STEP_S = 0.1
NEAR = 0.3
"""Body heights, about half a metre: the mean distance between two trails of one person's feet."""
RIVAL = 0.7
"""Body heights. A second person as near as this might be the walker."""
TRAIL_STEP = 0.05
"""Frigate notes the feet only after they have moved this share of the picture's diagonal."""
FEWEST_POINTS = 3
"""Of the walk's path, that have to fall in an object's time. Frigate starts to follow late."""


def in_view(walk: WalkData, people: Sequence[TrackedObject]) -> list[TrackedObject]:
    """Return those whom Frigate followed at the time of the walk."""
    start, end = walk.started_at.timestamp() - LAG_S, walk.ended_at.timestamp() + LAG_S
    return [each for each in people if each.start_time <= end and (each.end_time or inf) >= start]


def match(walk: WalkData, people: Sequence[TrackedObject]) -> TrackedObject | None:
    """Return the one person who is near the walk's path, unless anyone else might be."""
    present = in_view(walk, people)
    close = [each for each in present if _distance(walk, each, FEWEST_POINTS - 1) <= RIVAL]
    if len(close) != 1 or any(not each.data.path_data for each in present if each is not close[0]):
        return None
    return close[0] if _distance(walk, close[0], FEWEST_POINTS) <= NEAR else None


def _distance(walk: WalkData, person: TrackedObject, fewest: int) -> float:
    """Return the mean distance in body heights, at the lag that fits best."""
    if walk.frame_size is None or not walk.path:
        return inf
    (width, height), ours = walk.frame_size, np.array([complex(*point) for point in walk.path])
    body = max(walk.box[3] - walk.box[1], 1)
    if not person.data.path_data:
        if person.data.box is None:
            return inf
        left, top, across, down = person.data.box  # One position, at a time that is not known.
        feet = complex((left + across / 2) * width, (top + down) * height)
        return float(np.abs(np.linspace(ours[:-1], ours[1:]) - feet).min() / body)
    trail = sorted((time, x * width, y * height) for (x, y), time in person.data.path_data)
    times, x, y = np.array(trail).T
    marks = np.linspace(walk.started_at.timestamp(), walk.ended_at.timestamp(), len(ours))
    moments = marks + np.arange(-LAG_S, LAG_S + LAG_STEP_S / 2, LAG_STEP_S)[:, None]
    gaps = np.abs(np.interp(moments, times, x + 1j * y) - ours)
    # After its last note the person may have gone a step further.
    gaps = np.maximum(gaps - (moments > times[-1]) * TRAIL_STEP * hypot(width, height), 0)
    followed = (moments >= person.start_time) & (moments <= (person.end_time or inf))
    counts = followed.sum(axis=1)
    means = (gaps * followed).sum(axis=1)[counts >= fewest] / counts[counts >= fewest]
    return float(means.min(initial=inf) / body)
