"""Counts for each stage of extraction, which explain a clip that yields nothing."""

from collections import Counter
from dataclasses import dataclass, field

from gaitstream.gait.miss import EXPLANATIONS, MissReason
from gaitstream.video.reading import Reading
from gaitstream.vision.drops import Drop

PASSING = frozenset({Drop.BLANK, Drop.AT_SIDE, Drop.OUTSIDE})
"""Every good walk has some of these, so they are the cause only if far ahead of the rest."""


@dataclass(slots=True)
class Tally:
    """Grows while a source is read. Other threads may read it."""

    reading: Reading = field(default_factory=Reading)
    frames: int = 0
    """Frames that were decoded and examined."""
    moving: int = 0
    """Frames in which something moved."""
    tracks: int = 0
    silhouettes: int = 0
    cycles: int = 0
    walks: int = 0
    drops: Counter[Drop] = field(default_factory=Counter)
    """Frames left out, counted once for each track that they show."""
    misses: Counter[MissReason] = field(default_factory=Counter)
    """People who passed and gave no walk."""

    def main_drop(self) -> Drop | None:
        """Return the reason that did most harm."""
        weights = {drop: n / (8 if drop in PASSING else 1) for drop, n in self.drops.items()}
        return max(weights, key=weights.__getitem__, default=None)

    def why_nothing(self) -> str:
        """Say in one line why there was no walk.

        >>> Tally(frames=50).why_nothing()
        'nothing moved (50 frames, 0 with movement, 0 tracks, 0 silhouettes, 0 cycles)'
        """
        if self.misses:
            return EXPLANATIONS[self.misses.most_common(1)[0][0]]
        stages = (
            f"{max(self.frames, self.reading.frames)} frames, {self.moving} with movement, "
            f"{self.tracks} tracks, {self.silhouettes} silhouettes, {self.cycles} cycles"
        )
        dropped = ", ".join(f"{count} {drop}" for drop, count in self.drops.most_common())
        reason = self.main_drop() or "nothing moved"
        return f"{reason} ({stages}{'; dropped: ' + dropped if dropped else ''})"
