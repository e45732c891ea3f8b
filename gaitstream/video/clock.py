"""Turn a stream's timestamps, whatever their faults, into seconds that always increase."""

from copy import copy

MAX_GAP_S = 0.5
"""Half a gait cycle. No track is followed over a longer hole."""
GAP_STEPS = 3
"""In very slow video, a hole is this many of the usual steps."""
MIN_STEP_S = 1e-4
STEP_MEMORY = 0.9
"""Weight of the past in the usual step, which then follows about the last ten frames."""


class Clock:
    """Counts from the first frame.

    >>> clock = Clock(step_s=0.25)
    >>> [clock.tick(stamp) for stamp in (7.0, 7.25, None, 2.0, 3602.0)]
    [(0.0, False), (0.25, False), (0.5, False), (0.75, True), (3600.75, True)]
    """

    def __init__(self, step_s: float) -> None:
        self._step_s = step_s
        self._time_s: float | None = None
        self._stamp_s: float | None = None

    def tick(self, stamp_s: float | None, *, skipped: bool = False) -> tuple[float, bool]:
        """Return the next frame's time, and whether a break comes before it.

        `skipped` says that the frames since the last were left out on purpose.
        """
        if self._time_s is None:
            self._time_s, self._stamp_s = 0.0, stamp_s
            return 0.0, False
        step_s, broken = self._advance(stamp_s, skipped)
        self._time_s += step_s
        return self._time_s, broken

    def peek(self, stamp_s: float | None) -> float:
        """Return the time that `tick` would give, and change nothing."""
        return copy(self).tick(stamp_s)[0]

    def _advance(self, stamp_s: float | None, skipped: bool) -> tuple[float, bool]:
        last_s = self._stamp_s
        if stamp_s is None or last_s is None:
            self._stamp_s = stamp_s if last_s is None else last_s + self._step_s
            return self._step_s, False
        step_s = stamp_s - last_s
        gap_s = max(MAX_GAP_S, GAP_STEPS * self._step_s)
        if step_s < -MAX_GAP_S:
            self._stamp_s = stamp_s
            return self._step_s, True
        if step_s < MIN_STEP_S:  # A repeated or late stamp: keep to the stream's own time.
            self._stamp_s = last_s + MIN_STEP_S
            return MIN_STEP_S, False
        self._stamp_s = stamp_s
        if not skipped:
            self._step_s += (1 - STEP_MEMORY) * (min(step_s, gap_s) - self._step_s)
        return step_s, step_s > gap_s and not skipped
