"""Pool the stretches of a walk that a stop, a post or another walker has cut too short."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstream.gait.heading import BRISK, RUNNING
from gaitstream.vision.segmentation.outline import Outline

MAX_GAP_S = 0.3
"""A longer gap between frames ends a tracklet. This bridges one lost frame at 7 fps."""
PACE_S = 0.12
"""A frame's pace is taken from this long before it to this long after."""
SHORTEST_S = 0.24
"""A shorter stretch may be a jump of the mask, and not walking."""
SORT_S = 3.0
"""Outlines wait this long to be sorted, which bounds the memory for someone who stands."""
KEPT = 8
"""Fragments. The latest are kept."""
SAME_SIZE = 0.08
"""Share by which the walker's height may differ between fragments that are pooled."""

Fragment = list[Outline]
"""Outlines with no gap, in which the body crosses the picture at a walking pace."""


class Fragments:
    """Takes the outlines that entered no cycle, in order, and keeps the stretches of walking."""

    def __init__(self) -> None:
        self._unsorted: list[Outline] = []
        self._kept: deque[Fragment] = deque(maxlen=KEPT)

    def add(self, outlines: Sequence[Outline]) -> None:
        for outline in outlines:
            if self._unsorted and (
                outline.time_s - self._unsorted[-1].time_s > MAX_GAP_S
                or outline.time_s - self._unsorted[0].time_s > SORT_S
            ):
                self._sort()
            self._unsorted.append(outline)

    def follow(self, earlier: "Fragments") -> None:
        """Put those of an earlier track of the same walker first."""
        earlier._sort()
        self._kept = deque([*earlier._kept, *self._kept], KEPT)

    def take(self, right: float) -> list[Fragment]:
        """Remove and return those that go the way of `right`, or for 0 the way that most go."""
        self._sort()
        way = np.sign(right or sum(len(each) * np.sign(_travel(each)) for each in self._kept))
        taken = [each for each in self._kept if np.sign(_travel(each)) == way]
        self._kept = deque((each for each in self._kept if np.sign(_travel(each)) != way), KEPT)
        return taken

    def _sort(self) -> None:
        outlines, self._unsorted = self._unsorted, []
        if len(outlines) < 2:
            return
        time_s, centre = np.array([(each.time_s, each.centre) for each in outlines]).T
        before, after = ((time_s + lag).clip(time_s[0], time_s[-1]) for lag in (-PACE_S, PACE_S))
        moved = np.interp(after, time_s, centre) - np.interp(before, time_s, centre)
        pace = moved / (after - before) / _height(outlines)
        ways = np.sign(pace) * (np.abs(pace) > BRISK * 0.75) * (np.abs(pace) < RUNNING)
        for part in np.split(np.arange(len(ways)), np.flatnonzero(np.diff(ways)) + 1):
            if ways[part[0]] and time_s[part[-1]] - time_s[part[0]] >= SHORTEST_S:
                self._kept.append(outlines[part[0] : part[-1] + 1])


def spliced(fragments: Sequence[Fragment]) -> list[Outline]:
    """Return the fragments moved in time and place, so that each carries on from the one before."""
    usual = _height(max(fragments, key=len))
    outlines: list[Outline] = []
    for fragment in fragments:
        if abs(_height(fragment) / usual - 1) > SAME_SIZE:
            continue
        first, steps = fragment[0], len(fragment) - 1
        later_s = right = 0.0
        if outlines:
            frame_s = (fragment[-1].time_s - first.time_s) / steps
            later_s = outlines[-1].time_s + frame_s - first.time_s
            right = outlines[-1].centre + _travel(fragment) / steps - first.centre
        for each in fragment:
            origin_xy = each.origin_xy[0] + right, each.origin_xy[1]
            moved = replace(each, origin_xy=origin_xy, centre=each.centre + right)
            outlines.append(replace(moved, time_s=each.time_s + later_s))
    return outlines


def _travel(fragment: Fragment) -> float:
    return fragment[-1].centre - fragment[0].centre


def _height(outlines: Sequence[Outline]) -> float:
    return float(np.median([each.bottom - each.top for each in outlines]))
