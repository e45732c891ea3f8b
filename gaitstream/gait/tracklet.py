"""A few seconds of one track's outlines with no gap, and the cycles that can be cut from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.heading import BRISK, Heading, heading_of, pace_fault
from gaitstream.gait.period import Rhythm, legs_of, rhythm_of
from gaitstream.gait.shape import COARSE, shape_fault
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, SIZE, Cycle
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Plane
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.silhouette import normalise, trajectory_of

AREA_CHANGE = 0.35
"""A frame whose area is off by a larger share has lost half the body or gained something else."""
HEIGHT_GAIN = 0.2
"""A frame that is taller than the walker by a larger share has something else joined to it."""
SOUND = 0.6
"""Share of a cycle's frames that must have neither fault."""
COVERED = 0.65
"""Share of a cycle that its frames must cover. Fewer would show some poses and never others."""


@dataclass(frozen=True, slots=True, eq=False)
class DetectedCycle:
    """A cycle as the camera saw it, not yet mirrored."""

    cycle: Cycle
    heading: Heading
    end_s: float


class Tracklet:
    """Measures its outlines once. `trusted` ones are known to show a person."""

    def __init__(self, outlines: list[Outline]) -> None:
        self._outlines = outlines
        self._path = trajectory_of(outlines)

    @property
    def brisk(self) -> bool:
        return abs(heading_of(self._path).right) > BRISK

    def fault(self, frames: slice, trusted: bool) -> Drop | None:
        """Return why these frames do not show one person walking straight on."""
        path = self._path[frames]
        return pace_fault(path, trusted) or shape_fault(
            self._coarse[frames], heading_of(path), trusted
        )

    def rhythm(self) -> Rhythm | None:
        longest_step_s = heading_of(self._path).longest_step_s
        return rhythm_of(legs_of(self._coarse), self._path.time_s, longest_step_s)

    def cycle(self, frames: slice, period_s: float, trusted: bool) -> DetectedCycle | Drop:
        """Return the cycle that these frames make, or why they make none."""
        outlines, path, keep = self._outlines[frames], self._path[frames], self._sound(frames)
        if fault := self.fault(frames, trusted):
            return fault
        if len(keep) < (1 if trusted else SOUND * len(outlines)):
            return Drop.SHAPE
        if len(outlines) * np.median(np.diff(path.time_s)) < COVERED * period_s:
            return Drop.SHORT
        if len(keep) > MAX_CYCLE_FRAMES:
            keep = keep[np.arange(MAX_CYCLE_FRAMES) * len(keep) // MAX_CYCLE_FRAMES]
        silhouettes = normalise([outlines[index] for index in keep], path[keep], SIZE) > 127
        heading, height = heading_of(path), float(np.median(path.height))
        stride = abs(heading.right) * period_s
        cycle = Cycle(silhouettes, outlines[0].time_s, period_s, height, stride)
        return DetectedCycle(cycle, heading, outlines[-1].time_s)

    @cached_property
    def _coarse(self) -> Plane:
        return normalise(self._outlines, self._path, COARSE)

    def _sound(self, frames: slice) -> NDArray[np.intp]:
        outlines, height = self._outlines[frames], self._path.height[frames]
        if self._path.precut:
            return np.arange(len(outlines))
        fill = np.array([outline.area for outline in outlines]) / height**2
        gain = np.array([outline.bottom - outline.top for outline in outlines]) / height - 1
        usual = np.sort(fill)[len(fill) // 2]
        return np.flatnonzero((np.abs(fill / usual - 1) <= AREA_CHANGE) & (gain <= HEIGHT_GAIN))
