"""One camera's view under one lighting: what it looks like empty, and how that is kept up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitstream.vision.backdrop import Backdrop, Stance, median_of
from gaitstream.vision.change import MIN_CONTRAST, SIGMAS, Change, Limits
from gaitstream.vision.filters import largest, mean, smallest, smooth
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Image, Samples, planes_of, small_grid
from gaitstream.vision.registration import Fit, Registration
from gaitstream.vision.staleness import Staleness

PIXELS_PER_S = 1e6
"""Learning touches every pixel, so a larger picture has fewer lessons."""
LESSON_S = (0.15, 0.95)
"""The shortest and longest time between lessons. The longest lets each keyframe be one."""
LEARN_S = 1.5
"""Time constant of the empty scene: it follows clouds, but not a passing shadow."""
NOISE_S = 4.0
"""Time constant of each pixel's noise, such as leaves and water."""
SHADOW_REACH = 0.3
"""Share of a walker's height around them in which faint shadow would spoil the lesson."""


@dataclass(frozen=True, slots=True, eq=False)
class Glance:
    """One frame's small image against the scenery."""

    seen: Samples
    expected: Samples
    fit: Fit
    limits: Limits
    change: Change


class Scenery:
    """Starts from `planes`, taken to be empty at `time_s`."""

    def __init__(self, planes: Sequence[Image], time_s: float) -> None:
        self.grid = small_grid(planes[0].shape)
        self._backdrop = Backdrop(planes)
        self._variance = np.zeros((self.grid.rows, self.grid.columns), np.float32)
        self._busy = np.zeros(self._variance.shape, np.uint8)
        self._learnt_s = time_s
        self._lesson_s = min(max(planes[0].size / PIXELS_PER_S, LESSON_S[0]), LESSON_S[1])
        self._survey(Stance())
        self._earlier = self._fit.stored[0]
        self._staleness = Staleness(self._earlier)

    @classmethod
    def from_frames(cls, frames: Sequence[Frame]) -> "Scenery":
        """Take each pixel's median, once roughly and then with the camera's movement undone."""
        rough = cls(_medians([planes_of(frame) for frame in frames]), frames[0].time_s)
        rough._sharpen(frames[0])
        fit, stances = rough._fit, []
        for frame in frames:
            luma = rough.grid.sample([frame.luma])[0]
            fit = rough._registration.follow(Fit(fit.stance, fit.stored), luma, rough._busy)
            stances.append(fit.stance)
        aligned = [stance.undone(planes_of(f)) for stance, f in zip(stances, frames, strict=True)]
        scenery = cls(_medians(aligned), frames[0].time_s)
        lumas = [scenery.grid.sample(planes[:1])[0] for planes in aligned]
        strays = [np.abs(smooth(luma - scenery._earlier)) for luma in lumas]
        noise = 1.48 * mean(median_of(strays), 5, 5)
        # Much more than elsewhere is likelier someone who lingered than leaves or water.
        usual = 2 * float(np.median(noise[::4, ::4])) + 1
        scenery._variance = np.minimum(noise, usual) ** 2
        scenery._staleness.doubt(largest((noise > usual + MIN_CONTRAST).view(np.uint8), 7, 7))
        scenery._survey(scenery._backdrop.catch_up(stances[0]))
        return scenery

    def _sharpen(self, frame: Frame) -> None:
        """Take all but the walkers from `frame`, since a drifting camera's median is a blur."""
        glance = self.glance(frame)
        walkers = _bulky(glance.change.changed, 15)
        stance = self._backdrop.catch_up(glance.fit.stance)
        self._backdrop.learn(planes_of(frame), stance.pose, 1, 1 - walkers)
        self._survey(stance)

    def suits(self, frame: Frame) -> bool:
        """Say whether `frame` has the same size and planes."""
        shapes = [plane.shape for plane in self._backdrop.planes]
        return [plane.shape for plane in planes_of(frame)] == shapes

    def view(self, grid: Grid) -> Samples:
        """Return the empty scene as the last accepted frame would show it."""
        return self._backdrop.view(grid, self._fit.stance)

    def glance(self, frame: Frame) -> Glance:
        """Compare `frame` with the scenery, and change nothing."""
        seen = self.grid.sample(planes_of(frame))
        fit = self._registration.follow(self._fit, seen[0], self._busy)
        expected, limits = self._expected, self._limits
        if fit.stance is not self._fit.stance:
            expected = fit.stance.shown(fit.stored)
        if fit.stored is not self._fit.stored:
            limits = Limits(expected[0], self._variance)
        return Glance(seen, expected, fit, limits, limits.judge(seen, expected))

    def accept(self, frame: Frame, glance: Glance, protect: Sequence[Box]) -> None:
        """Go on from `glance`, and learn from it if a lesson is due."""
        self._fit, self._expected, self._limits = glance.fit, glance.expected, glance.limits
        self._busy = _bulky(glance.change.changed, 7)
        elapsed_s = frame.time_s - self._learnt_s
        if not 0 <= elapsed_s < self._lesson_s:
            self._learn(frame, glance, protect, max(elapsed_s, 0))
            self._learnt_s = frame.time_s

    def _learn(
        self, frame: Frame, glance: Glance, protect: Sequence[Box], elapsed_s: float
    ) -> None:
        unprotected, far = self._outside(protect, 0.03), self._outside(protect, SHADOW_REACH)
        luma, planes = glance.seen[0], planes_of(frame)
        tolerance = np.sqrt(MIN_CONTRAST**2 + SIGMAS**2 * self._variance)
        stale = self._staleness.update(luma, tolerance, self._busy, unprotected, elapsed_s)
        stale |= self._staleness.ghosts(glance.change.solid, luma, glance.expected[0])
        self._learn_noise(glance, far, elapsed_s)
        stance = self._backdrop.catch_up(self._fit.stance)
        if stance.pose is not self._fit.stance.pose:
            self._staleness.doubt(self._uncovered())
        self._backdrop.learn(planes, stance.pose, _rate(elapsed_s, LEARN_S), far & (1 - self._busy))
        if stale.any():
            self._backdrop.learn(planes, stance.pose, 1, stale)
            self._staleness.doubt(stale & glance.change.changed)
        self._survey(stance)

    def _learn_noise(self, glance: Glance, where: Image, elapsed_s: float) -> None:
        """Noise is what keeps changing. A walker who is not yet protected adds only a little."""
        flicker, self._earlier = smooth(glance.seen[0] - self._earlier) ** 2, glance.seen[0]
        noise = np.minimum(np.minimum(glance.change.difference**2, flicker), 4 * self._variance + 9)
        cv2.accumulateWeighted(mean(noise, 3, 3), self._variance, _rate(elapsed_s, NOISE_S), where)

    def _uncovered(self) -> Image:
        """Return the rim of the picture that the camera has drifted onto."""
        to_frame, whole = self.grid.to_frame, np.zeros_like(self._busy)
        pose = np.linalg.inv(to_frame) @ self._fit.stance.pose @ to_frame
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(whole, pose[:2], whole.shape[::-1], flags=flags, borderValue=1)

    def _outside(self, boxes: Sequence[Box], margin: float) -> Image:
        """Return where no box is within `margin` of its own height."""
        mask = np.ones_like(self._busy)
        for box in boxes:
            cells = round(margin * (box[3] - box[1]) / self.grid.step_xy[1]) + 2
            mask[self.grid.cells(box, cells)] = 0
        return mask

    def _survey(self, stance: Stance) -> None:
        """Read the backdrop anew."""
        self._fit = Fit(stance, self.grid.sample(self._backdrop.planes, stance.pose))
        self._registration = Registration(self._backdrop, self.grid, self._fit)
        self._expected = stance.shown(self._fit.stored)
        self._limits = Limits(self._expected[0], self._variance)


def _medians(frames: Sequence[Sequence[Image]]) -> list[Image]:
    return [median_of(planes) for planes in zip(*frames, strict=True)]


def _bulky(changed: Image, reach: int) -> Image:
    """Return what is near a change that is more than a line, which a misplaced edge would leave."""
    return largest(smallest(changed, 5, 2), reach + 4, reach)


def _rate(elapsed_s: float, constant_s: float) -> float:
    return min(1 - math.exp(-elapsed_s / constant_s), 0.5)
