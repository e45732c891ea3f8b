"""What the later stages know of a walker: cycles of normalised silhouettes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

SIZE = 64
"""Side of a normalised silhouette in pixels: the size that published gait figures use."""
MAX_CYCLE_FRAMES = 40
"""A cycle with more frames is thinned evenly. More adds cost and no detail."""
MAX_WALK_CYCLES = 4
"""Cycles that a walk keeps, which bounds a message. Accuracy has levelled off by then."""

Direction = Literal["left", "right", "towards", "away", "unknown"]


@dataclass(frozen=True, slots=True, eq=False)
class Cycle:
    """Two steps of one walker."""

    silhouettes: NDArray[np.bool_]
    """Shape (frames, SIZE, SIZE): head at the top, feet at the bottom, centred, facing left."""
    start_s: float
    period_s: float
    height_px: float
    """The walker's median height in the source picture."""
    stride: float
    """Distance covered across the picture, in body heights. 0 for pre-centred silhouettes."""
    hidden: NDArray[np.bool_] | None = None
    """Shape (SIZE, SIZE): where something covered the walker. None if all of them showed."""

    @property
    def gei(self) -> NDArray[np.float32]:
        """The gait energy image: shape (SIZE, SIZE), from 0 to 1."""
        return np.asarray(self.silhouettes.mean(axis=0, dtype=np.float32))


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Walk:
    """One to MAX_WALK_CYCLES cycles of one track, oldest first.

    The last cycle may overlap the one before, so that the walk's final frames are used too.
    """

    cycles: tuple[Cycle, ...]
    direction: Direction
    """Across the picture, before any mirroring."""
    published_gei: NDArray[np.uint8] | None = None
    """The GEI that came with the walk's message, from 0 to 255."""

    @property
    def gei(self) -> NDArray[np.float32]:
        """The mean of the cycles' gait energy images, in the 256 levels that a PNG has."""
        levels = self.published_gei
        if levels is None:
            means = [
                one.silhouettes.sum(axis=0, dtype=np.uint8) / len(one.silhouettes)
                for one in self.cycles
            ]
            levels = np.rint(sum(means) * (255 / len(means)))
        return np.asarray(levels / np.float32(255), dtype=np.float32)
