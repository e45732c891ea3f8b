"""A few seconds of one track's outlines with no gap, and the cycles that can be cut from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.heading import BRISK, Heading, heading_of, pace_fault
from gaitstream.gait.occlusion import behind_things, spine_offsets
from gaitstream.gait.period import Rhythm, legs_of, rhythm_of
from gaitstream.gait.roll import levelled, roll_deg
from gaitstream.gait.shape import COARSE, shape_fault
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, SIZE, Cycle
from gaitstream.vision.drops import Drop
from gaitstream.vision.figures import Figure, figure_of
from gaitstream.vision.frame import Mask, Plane
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.silhouette import Trajectory, normalise, trajectory_of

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
    """A cycle as the camera saw it, until it is `mirrored`."""

    cycle: Cycle
    heading: Heading
    end_s: float
    levels: Plane
    """Its silhouettes with soft edges, from 0 to 255, which can be scaled again without harm."""
    roll_deg: float
    """How far the picture was found to be turned anticlockwise, and was turned back."""
    shown: float = 1.0
    """The share of the body's height that they show, where that has been estimated."""

    def mirrored(self) -> "DetectedCycle":
        cycle = self.cycle
        hidden = None if cycle.hidden is None else cycle.hidden[:, ::-1].copy()
        cycle = replace(cycle, silhouettes=cycle.silhouettes[:, :, ::-1].copy(), hidden=hidden)
        return replace(self, cycle=cycle, levels=self.levels[:, :, ::-1])


@dataclass(frozen=True, slots=True, eq=False)
class _View:
    """A tracklet stood upright, with coarse silhouettes from which what is `hidden` is blanked."""

    outlines: list[Outline]
    path: Trajectory
    coarse: Plane
    hidden: Mask | None
    roll_deg: float = 0.0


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
            self._view.coarse[frames], heading_of(path), trusted
        )

    def rhythm(self) -> Rhythm | None:
        longest_step_s = heading_of(self._path).longest_step_s
        return rhythm_of(legs_of(self._view.coarse), self._path.time_s, longest_step_s)

    def cycle(
        self, frames: slice, period_s: float, trusted: bool, covered: float = COVERED
    ) -> DetectedCycle | Drop:
        """Return the cycle that these frames make, or why they make none."""
        if fault := self.fault(frames, trusted):
            return fault
        outlines, path = self._view.outlines[frames], self._view.path[frames]
        keep = _sound(outlines, path)
        if len(keep) < (1 if trusted else SOUND * len(outlines)):
            return Drop.SHAPE
        if not (trusted or _shows_one_person(self._outlines[frames], self.brisk)):
            return Drop.SHAPE
        if len(outlines) * np.median(np.diff(path.time_s)) < covered * period_s:
            return Drop.SHORT
        if len(keep) > MAX_CYCLE_FRAMES:
            keep = keep[np.arange(MAX_CYCLE_FRAMES) * len(keep) // MAX_CYCLE_FRAMES]
        silhouettes = normalise([outlines[index] for index in keep], path[keep], SIZE)
        hidden = self._view.hidden
        height, stride = float(np.median(path.height)), abs(heading_of(path).right) * period_s
        if hidden is not None:
            hidden = hidden.repeat(2, axis=0).repeat(2, axis=1)
        visible = silhouettes > 127 if hidden is None else (silhouettes > 127) & ~hidden
        cycle = Cycle(visible, outlines[0].time_s, period_s, height, stride, hidden)
        heading, end_s = heading_of(self._path[frames]), outlines[-1].time_s
        return DetectedCycle(cycle, heading, end_s, silhouettes, self._view.roll_deg)

    @cached_property
    def _view(self) -> _View:
        outlines, path = self._outlines, self._path
        coarse = normalise(outlines, path, COARSE)
        if path.precut:
            return _View(outlines, path, coarse, None)
        hidden = behind_things(coarse)
        if hidden is not None:  # The thing has pulled the trunk's centre towards itself.
            path = replace(path, centre=path.centre + spine_offsets(coarse) * path.height)
            coarse = normalise(outlines, path, COARSE)
            hidden = behind_things(coarse)
        elif degrees := roll_deg(coarse, path):
            outlines = [levelled(outline, degrees) for outline in outlines]
            path = trajectory_of(outlines)
            return _View(outlines, path, normalise(outlines, path, COARSE), None, degrees)
        return _View(outlines, path, coarse if hidden is None else coarse * ~hidden, hidden)


def _shows_one_person(outlines: list[Outline], brisk: bool) -> bool:
    """A `brisk` stride proves a walker. Without it, leaves or a ragged car may keep a beat."""
    figures = [figure_of(outline.mask) for outline in outlines[:: len(outlines) // 8 + 1]]
    return figures.count(Figure.SEVERAL) < 2 and (brisk or set(figures) != {Figure.THING})


def _sound(outlines: list[Outline], path: Trajectory) -> NDArray[np.intp]:
    if path.precut:
        return np.arange(len(outlines))
    fill = np.array([outline.area for outline in outlines]) / path.height**2
    gain = np.array([outline.bottom - outline.top for outline in outlines]) / path.height - 1
    usual = np.sort(fill)[len(fill) // 2]
    return np.flatnonzero((np.abs(fill / usual - 1) <= AREA_CHANGE) & (gain <= HEIGHT_GAIN))
