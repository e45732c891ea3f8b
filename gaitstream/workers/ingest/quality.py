"""Notice when a camera that is connected gives nothing usable."""

from collections import Counter, deque
from dataclasses import dataclass

from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import EXPLANATIONS, MissReason

WINDOW_S = 30.0
"""Rates are taken over this long, which is longer than any camera's keyframe interval."""
RATE_S = 6.0
"""The shortest time that gives a frame rate worth judging."""
MIN_FPS = 5.0
"""Under this a gait cycle has too few frames to be found."""
SPOILT_SHARE = 0.2
"""With this share of frames dropped or damaged, most walks have a hole in them."""
MISSES_IN_A_ROW = 5
"""That many people missed for one reason, with no walk between, is the camera's fault."""
NOT_THE_CAMERA: frozenset[MissReason] = frozenset({"with_others", "not_walking", "too_fast"})
"""A group that arrives, or someone at work in view, gives these on a well-placed camera."""
NO_KEYFRAME = (
    "it is waiting for a keyframe, so set its keyframe (I-frame) interval to 1 s "
    "and turn any smart codec off"
)


@dataclass(frozen=True, slots=True)
class _Counts:
    time_s: float
    received: int
    used: int
    dropped: int
    damaged: int


class Quality:
    """Looks at a camera's tally every few seconds."""

    def __init__(self, tally: Tally) -> None:
        self.fps = 0.0
        self._tally = tally
        self._window: deque[_Counts] = deque()
        self._cycles = 0
        self._misses_at_last_walk = Counter[MissReason]()

    def reset(self) -> None:
        """Start the rates afresh, as for a new connection."""
        self._window.clear()
        self.fps = 0.0

    def complaint(self, now_s: float) -> str | None:
        """Return why the camera's walks are too poor to use, if they are."""
        return self._feed_fault(now_s) or self._placement_fault()

    def _feed_fault(self, now_s: float) -> str | None:
        reading = self._tally.reading
        now = _Counts(now_s, reading.frames, self._tally.frames, reading.dropped, reading.damaged)
        self._window.append(now)
        while len(self._window) > 1 and now_s - self._window[1].time_s >= WINDOW_S:
            self._window.popleft()
        then = self._window[0]
        span_s, received = now_s - then.time_s, now.received - then.received
        self.fps = received / span_s if span_s else 0.0
        if span_s < RATE_S or not received:
            return None
        if reading.awaits_keyframe:
            return NO_KEYFRAME
        if span_s >= WINDOW_S and now.used == then.used:
            return "its video cannot be decoded"
        if now.dropped - then.dropped > SPOILT_SHARE * received:
            return "this machine cannot keep up with it, and drops frames"
        if now.damaged - then.damaged > SPOILT_SHARE * received:
            return "many of its frames arrive damaged"
        if span_s >= WINDOW_S and self.fps < MIN_FPS:
            return f"it sends under {MIN_FPS:g} frames a second"
        return None

    def _placement_fault(self) -> str | None:
        misses = Counter(dict(self._tally.misses))
        if self._tally.cycles != self._cycles:
            self._cycles, self._misses_at_last_walk = self._tally.cycles, misses
        for reason, count in (misses - self._misses_at_last_walk).most_common():
            if count >= MISSES_IN_A_ROW and reason not in NOT_THE_CAMERA:
                return EXPLANATIONS[reason]
        return None
