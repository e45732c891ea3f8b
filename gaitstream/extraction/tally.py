"""Counts for each stage of extraction, which explain a clip that yields nothing."""

from collections import Counter
from dataclasses import dataclass, field

from gaitstream.extraction.passage import REASONS
from gaitstream.gait.miss import EXPLANATIONS, MissReason
from gaitstream.video.reading import Reading
from gaitstream.vision.drops import Drop

PASSING = frozenset({Drop.BLANK, Drop.AT_SIDE, Drop.OUTSIDE})
"""Every good walk has some of these, so they are the cause only if far ahead of the rest."""
WITHOUT_PEOPLE = {
    Drop.BLANK: "the masks are blank or all white, so save the person light on a dark ground",
    Drop.DISTURBED: "the picture keeps going blank, so check the camera and its connection",
    Drop.CROWD: "too much moves at once, so aim at a quieter spot or add `ignore`",
    Drop.OUTSIDE: "all movement is outside the zone, so make `zone` hold people's feet",
    Drop.TOO_SMALL: "all that moves is too small to be a person, so move closer or zoom in",
}
"""Causes for when no person was seen at all."""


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
    rolls_deg: Counter[int] = field(default_factory=Counter)
    """Cycles, by how far their picture was turned anticlockwise."""
    repeated: float = 0.0
    """The share of frames that only repeated the one before, while something moved."""
    trusted: bool = False
    """The source is ready-made masks, so whatever it shows is a person."""

    def main_drop(self) -> Drop | None:
        """Return the reason that did most harm."""
        weights = {drop: n / (8 if drop in PASSING else 1) for drop, n in self.drops.items()}
        return max(weights, key=weights.__getitem__, default=None)

    def why_nothing(self) -> str:
        """Give the cause of there being no walk, and the next step, to follow a colon.

        >>> Tally(frames=50).why_nothing()
        'nothing moved, so check that it shows someone walking past'
        """
        drop = self.main_drop()
        if self.misses:
            return EXPLANATIONS[self.misses.most_common(1)[0][0]]
        if drop is None:
            return "nothing moved, so check that it shows someone walking past"
        if self.trusted and drop in REASONS:
            return EXPLANATIONS[REASONS[drop]]
        if drop in WITHOUT_PEOPLE and not (drop == Drop.TOO_SMALL and self.silhouettes):
            return WITHOUT_PEOPLE[drop]
        return (
            "nobody was seen to pass; `gaitstream inspect` shows what moved, and whether the "
            "picture needs `rotation`"
        )
