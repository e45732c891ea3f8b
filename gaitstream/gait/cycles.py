"""Cut one track's outlines into gait cycles as they arrive."""

from bisect import bisect_left
from collections import Counter
from dataclasses import replace

from gaitstream.gait.fragments import MAX_GAP_S, Fragment, Fragments, spliced
from gaitstream.gait.period import CLEAR_DIP, PATIENCE_S, TYPICAL_CYCLE_S, WINDOW_S, Rhythm
from gaitstream.gait.tracklet import DetectedCycle, Tracklet
from gaitstream.vision.drops import Drop
from gaitstream.vision.segmentation.outline import Outline

FIRST_TRY_S = 0.9
"""The shortest tracklet of frames in which one step can be seen to repeat."""
RETRY_S = 0.15
"""How often to try again, and how much of a tracklet's start is given up when it is no walk."""
NEARLY_WHOLE = 0.8
"""Share of a cycle that is enough when the tracklet ends there."""
WORTH_A_CYCLE = 0.2
"""Share of a cycle that a tracklet's last frames must fill to earn an overlapping cycle."""
MIN_FRAMES = 5
"""Fewer show too few poses to tell a walk by."""


class CycleDetector:
    """Emits each cycle as it completes, and counts in `drops` the frames that enter none.

    `trusted` is for ready-made masks, which are known to show a person who may walk on the spot.
    """

    def __init__(self, drops: Counter[Drop], trusted: bool = False) -> None:
        self._drops = drops
        self._trusted = trusted
        self._outlines: list[Outline] = []
        self._used = 0
        """How many of the tracklet's first frames are already in a cycle."""
        self._period_s: float | None = None
        self._next_try_s = 0.0
        self.fault: Drop | None = None
        """Why the latest frames were given up; None after a cycle."""
        self.fragments = Fragments()
        """Stretches of walking that were too short for a cycle."""
        self.promising = False
        """The track has moved and looked like a walker, though perhaps for under a cycle."""

    def update(self, outline: Outline) -> list[DetectedCycle]:
        """Take the next outline, and return the cycles that it completes."""
        broken = self._outlines and outline.time_s - self._outlines[-1].time_s > MAX_GAP_S
        found = self.flush() if broken else []
        self._outlines.append(outline)
        due_s = self._outlines[self._used].time_s + (self._period_s or FIRST_TRY_S)
        if outline.time_s >= max(due_s, self._next_try_s):
            found += self._try(final=False)
        return found

    def flush(self) -> list[DetectedCycle]:
        """End the tracklet, and return the cycles that its last frames make."""
        found = []
        while self._fresh_s() >= NEARLY_WHOLE * (self._period_s or FIRST_TRY_S):
            found += self._try(final=True)
        if self._used and self._period_s and self._fresh_s() >= WORTH_A_CYCLE * self._period_s:
            found += self._overlapping(self._period_s)
        if not self._used:
            self._give_up(len(self._outlines), self.fault or Drop.SHORT)
        self._outlines, self._used, self.fault = [], 0, None
        return found

    def _fresh_s(self) -> float:
        """Return the time covered by the frames that are in no cycle yet."""
        fresh = self._outlines[self._used :]
        if len(fresh) < 2:
            return 0.0
        return (fresh[-1].time_s - fresh[0].time_s) * len(fresh) / (len(fresh) - 1)

    def _try(self, final: bool) -> list[DetectedCycle]:
        """Make a cycle of the first fresh frames, give some of them up, or wait for more."""
        self._next_try_s = self._outlines[-1].time_s + RETRY_S
        if len(self._outlines) < MIN_FRAMES:
            return self._give_up(len(self._outlines), Drop.SHORT) if final else []
        tracklet = Tracklet(self._outlines)
        first = self._frames(self._used, self._period_s or TYPICAL_CYCLE_S)
        if fault := tracklet.fault(first, self._trusted):
            return self._skip(fault)
        self.promising = True
        span_s = self._outlines[-1].time_s - self._outlines[0].time_s
        rhythm = tracklet.rhythm()
        known = self._period_s or self._trusted
        if rhythm and _believed(rhythm, span_s, final, doubted=not (known or tracklet.brisk)):
            return self._close(tracklet, rhythm.period_s, final)
        if not final and span_s < WINDOW_S:
            return []
        if known:
            return self._close(tracklet, self._period_s or TYPICAL_CYCLE_S, final)
        return self._skip(Drop.NOT_WALKING if span_s >= PATIENCE_S else Drop.SHORT)

    def _close(self, tracklet: Tracklet, period_s: float, final: bool) -> list[DetectedCycle]:
        """Make a cycle of this length from the first fresh frames, once there are enough."""
        if self._fresh_s() < period_s:
            if not final:
                self._next_try_s = self._outlines[self._used].time_s + period_s
                return []
            if self._used:
                return self._overlapping(period_s)
            if self._fresh_s() < NEARLY_WHOLE * period_s:
                return self._give_up(len(self._outlines), Drop.SHORT)
        frames = self._frames(self._used, period_s)
        found = tracklet.cycle(frames, period_s, self._trusted)
        if isinstance(found, Drop):
            return self._skip(found)
        self._outlines, self._used = self._outlines[frames.start :], frames.stop - frames.start
        self._period_s, self._next_try_s, self.fault = period_s, 0.0, None
        return [found]

    def _overlapping(self, period_s: float) -> list[DetectedCycle]:
        """Make a cycle that ends with the tracklet, and so overlaps the one before."""
        start = self._index(self._outlines[-1].time_s - period_s + _frame_s(self._outlines) / 2)
        frames = slice(min(start, len(self._outlines) - 2), len(self._outlines))
        found = Tracklet(self._outlines).cycle(frames, period_s, self._trusted)
        if isinstance(found, Drop):
            return self._give_up(len(self._outlines) - self._used, found)
        self._used = len(self._outlines)
        return [found]

    def _index(self, time_s: float) -> int:
        return bisect_left(self._outlines, time_s, key=lambda outline: outline.time_s)

    def _frames(self, start: int, seconds: float) -> slice:
        stop = self._index(self._outlines[start].time_s + seconds - _frame_s(self._outlines) / 2)
        return slice(start, max(stop, start + 2))

    def _skip(self, fault: Drop) -> list[DetectedCycle]:
        stop = self._index(self._outlines[self._used].time_s + RETRY_S)
        return self._give_up(stop - self._used, fault)

    def _give_up(self, count: int, fault: Drop) -> list[DetectedCycle]:
        """Drop fresh frames, and with them the cycle before, which the rest no longer follow."""
        count = min(count, len(self._outlines) - self._used)
        if count:
            self._drops[fault] += count
        if fault in (Drop.SHORT, Drop.STANDING):
            self.fragments.add(self._outlines[self._used : self._used + count])
        self._outlines, self._used = self._outlines[self._used + count :], 0
        self._period_s, self.fault = None, fault
        return []


def pooled(fragments: list[Fragment], period_s: float | None) -> DetectedCycle | None:
    """Return the cycle that fragments make. `period_s` is that of the walk's cycles, if it has any.

    From the side, one step shows every pose, so that is enough to add to a walk.
    """
    if len(fragments) < (1 if period_s else 2) or len(outlines := spliced(fragments)) < MIN_FRAMES:
        return None
    span_s = _frame_s(outlines) * len(outlines)
    if span_s < (period_s / 2 if period_s else NEARLY_WHOLE * TYPICAL_CYCLE_S):
        return None
    found = Tracklet(outlines).cycle(slice(None), period_s or TYPICAL_CYCLE_S, False, covered=0)
    return None if isinstance(found, Drop) else replace(found, end_s=fragments[-1][-1].time_s)


def _believed(rhythm: Rhythm, span_s: float, final: bool, doubted: bool) -> bool:
    """A slow or head-on mover is `doubted`: a clear repeat is its only proof of walking."""
    if doubted:
        return rhythm.dip >= CLEAR_DIP and span_s >= rhythm.needs_s
    return final or span_s >= rhythm.needs_s


def _frame_s(outlines: list[Outline]) -> float:
    return (outlines[-1].time_s - outlines[0].time_s) / (len(outlines) - 1)
