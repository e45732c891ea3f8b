"""Account for one person's time in view, so that nobody passes without a report."""

from collections import Counter

from gaitstream.gait.miss import MissReason
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Box

REASONS: dict[Drop, MissReason] = {
    Drop.TOO_SMALL: "too_small",
    Drop.AT_SIDE: "at_edge",
    Drop.HEAD_CUT: "head_cut_off",
    Drop.FEET_CUT: "feet_cut_off",
    Drop.MERGED: "with_others",
    Drop.SHAPE: "poor_outline",
    Drop.STANDING: "not_walking",
    Drop.NOT_WALKING: "not_walking",
    Drop.SHORT: "too_brief",
}


class Passage:
    """What became of one track's frames."""

    def __init__(self, time_s: float, box: Box) -> None:
        self.start_s = self.end_s = time_s
        self.box = box
        self._drops = Counter[Drop]()

    def note(self, time_s: float, box: Box, whole: bool, drop: Drop | None) -> None:
        self.end_s = time_s
        if whole:
            self.box = box
        if drop in REASONS and drop != Drop.AT_SIDE:
            self._drops[drop] += 1

    def reason(self) -> MissReason:
        return REASONS[max(self._drops, key=self._drops.__getitem__, default=Drop.SHORT)]
