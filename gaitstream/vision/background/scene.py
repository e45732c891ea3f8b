"""One camera's view under one lighting: what it looks like empty, and how that is kept up."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitstream.vision.background import lighting
from gaitstream.vision.background.change import MIN_CONTRAST, SIGMAS, Change, Limits
from gaitstream.vision.background.reference import Alignment, Reference, median_of
from gaitstream.vision.background.registration import Fit, Registration
from gaitstream.vision.background.staleness import Staleness, ghosts_among
from gaitstream.vision.filters import largest, mean, smallest, smooth
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Image, Samples, planes_of, small_grid
from gaitstream.vision.sampling import sampled

PIXELS_PER_S = 1e6
"""Learning touches every pixel, so a larger picture is learnt less often."""
LEARN_EVERY_S = (0.15, 0.95)
"""The shortest and longest time between updates. The longest lets each keyframe be one."""
LEARN_S = 1.5
"""Time constant of the empty scene: it follows clouds, but not a passing shadow."""
NOISE_S = 4.0
"""Time constant of each pixel's noise, such as leaves and water."""
SHADOW_REACH = 0.3
"""Share of a walker's height around them in which faint shadow would be learnt as scene."""
STANDING = 0.15
"""Someone stands if less than this share of their box changes from moment to moment."""
MOSTLY_EXPLAINED = 0.25
"""Share of the picture. If light leaves more unexplained, only tracks are taken for people."""
LIMBS = 1.5
"""A ghost's limbs add less than this factor to its area. More is someone who is really there."""


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """One frame's small image against the scene."""

    seen: Samples
    expected: Samples
    fit: Fit
    limits: Limits
    change: Change


class SceneModel:
    """Starts from `planes`, taken to be empty at `time_s`."""

    def __init__(self, planes: Sequence[Image], time_s: float) -> None:
        self.grid = small_grid(planes[0].shape)
        self._reference = Reference(planes)
        self._variance = np.zeros((self.grid.rows, self.grid.columns), np.float32)
        self._busy = np.zeros(self._variance.shape, np.uint8)
        self._compared: tuple[Frame, Comparison] | None = None
        """The latest frame that was compared, which is often asked about and then accepted."""
        self._learnt_s = time_s
        self._learn_every_s = min(
            max(planes[0].size / PIXELS_PER_S, LEARN_EVERY_S[0]), LEARN_EVERY_S[1]
        )
        self._survey(Alignment())
        self._earlier = self._fit.stored[0]
        self._staleness = Staleness(self._earlier)

    @classmethod
    def from_frames(cls, frames: Sequence[Frame]) -> "SceneModel":
        """Take each pixel's median, once roughly and then with the camera's movement undone."""
        frames = [_in_light_of(frames[0], frame) for frame in frames]
        pictures = [planes_of(frame) for frame in frames]
        medians = _medians(pictures)
        rough = cls(medians, frames[0].time_s)
        rough._sharpen(frames[0])
        fit, alignments = rough._fit, []
        for frame in frames:
            luma = sampled(rough.grid, [frame.luma])[0]
            fit = rough._registration.follow(Fit(fit.alignment, fit.stored), luma, rough._busy)
            alignments.append(fit.alignment)
        aligned = list(map(Alignment.undone, alignments, pictures))
        steady = all(map(operator.is_, aligned, pictures))
        scene = cls(medians if steady else _medians(aligned), frames[0].time_s)
        lumas = [sampled(scene.grid, planes[:1])[0] for planes in aligned]
        strays = [np.abs(smooth(luma - scene._earlier)) for luma in lumas]
        noise = 1.48 * mean(median_of(strays), 5, 5)
        # Much more than elsewhere is likelier someone who lingered than leaves or water.
        usual = 2 * float(np.median(noise[::4, ::4])) + 1
        scene._variance = np.minimum(noise, usual) ** 2
        scene._survey(scene._reference.catch_up(alignments[0]))
        lingered = largest((noise > usual + MIN_CONTRAST).view(np.uint8), 7, 7)
        # Where a ghost has been found, whoever lingered is accounted for.
        scene._staleness.doubt(lingered > _touching(lingered, scene._clear_ghosts(frames[0])))
        return scene

    def _clear_ghosts(self, first: Frame) -> Image:
        """Take from the first frame what only the median has a body in, and return where that is.

        Someone who walks towards the camera or away covers the same pixels for most of an opening.
        """
        comparison = self.compare(first)
        solid, seen, expected = comparison.change.solid, comparison.seen[0], comparison.expected[0]
        ghosts = ghosts_among(solid, seen, expected, np.ones_like(solid))
        # Thin limbs are too slight to be judged, and go with the ghost that they are near.
        near = _touching(largest(comparison.change.changed, 15, 15), ghosts)
        ghosts = near if _share(solid & near) < LIMBS * _share(solid & ghosts) else ghosts
        if ghosts.any():
            alignment = self._reference.catch_up(comparison.fit.alignment)
            self._reference.learn(planes_of(first), alignment.pose, 1, ghosts)
            self._survey(alignment)
        return ghosts

    def _sharpen(self, frame: Frame) -> None:
        """Take all but the walkers from `frame`, since a drifting camera's median is a blur."""
        comparison = self.compare(frame)
        walkers = _bulky(comparison.change.changed, 15)
        alignment = self._reference.catch_up(comparison.fit.alignment)
        self._reference.learn(planes_of(frame), alignment.pose, 1, 1 - walkers)
        self._survey(alignment)

    def has_light_patch(self, comparison: Comparison, protect: Sequence[Box]) -> bool:
        """Say whether part of the frame differs only in how it is lit."""
        return self._is_lit_unevenly(comparison) and lighting.has_patch(
            comparison.seen[0], comparison.expected[0], 1 - self._outside(protect, SHADOW_REACH)
        )

    @staticmethod
    def _is_lit_unevenly(comparison: Comparison) -> bool:
        """A quick first test: enough has changed that is broader than a distant walker."""
        changed = comparison.change.changed
        return _share(changed) > lighting.PATCH < 2 * _share(smallest(changed, 19, 19))

    def relit(self, frame: Frame, protect: Sequence[Box], latest: "SceneModel") -> "SceneModel":
        """Return this scene in the frame's light. `latest` is the last one made from it, or itself.

        It is the frame itself, except that behind people it is this scene times the gain nearby.
        """
        planes, people = planes_of(frame), 1 - self._outside(protect, 0.15)
        seen, expected = sampled(self.grid, planes[:1])[0], self._expected[0]
        moving = (np.abs(smooth(seen - latest._earlier)) > MIN_CONTRAST).view(np.uint8)
        standing = [box for box in protect if _share(moving[self.grid.cells(box)]) < STANDING]
        # The hard edge of a patch of light stays where it is, while a walker's edges move.
        covered = lighting.bodies(seen, expected, people, largest(moving, 7, 7))
        covered |= 1 - self._outside(standing, 0)
        if _share(covered) > MOSTLY_EXPLAINED:
            covered &= people
        gain = lighting.light_field(seen, expected, covered)
        empty = self._reference.behind(planes, self._fit.alignment, gain, covered)
        scene = SceneModel(empty, frame.time_s)
        scene._variance, scene._earlier = self._variance * np.maximum(gain, 1), seen
        scene._staleness.doubt(covered > people)
        scene._survey(Alignment())
        return scene

    def suits(self, frame: Frame) -> bool:
        """Say whether `frame` has the same size and planes."""
        shapes = [plane.shape for plane in self._reference.planes]
        return [plane.shape for plane in planes_of(frame)] == shapes

    def view(self, grid: Grid) -> Samples:
        """Return the empty scene as the last accepted frame would show it."""
        return self._reference.view(grid, self._fit.alignment)

    def compare(self, frame: Frame) -> Comparison:
        """Compare `frame` with the scene, and learn nothing."""
        last = self._compared
        if last is None or last[0].luma is not frame.luma or last[0].time_s != frame.time_s:
            last = self._compared = frame, self._comparison(frame)
        return last[1]

    def _comparison(self, frame: Frame) -> Comparison:
        seen = sampled(self.grid, planes_of(frame))
        fit = self._registration.follow(self._fit, seen[0], self._busy)
        expected, limits = self._expected, self._limits
        if fit.alignment is not self._fit.alignment:
            expected = fit.alignment.shown(fit.stored)
        if fit.stored is not self._fit.stored:
            limits = Limits(expected[0], self._variance)
        return Comparison(seen, expected, fit, limits, limits.judge(seen, expected))

    def accept(self, frame: Frame, comparison: Comparison, protect: Sequence[Box]) -> None:
        """Go on from `comparison`, and learn from it if an update is due."""
        self._fit, self._expected, self._limits = (
            comparison.fit,
            comparison.expected,
            comparison.limits,
        )
        self._compared = None
        self._busy = _bulky(comparison.change.changed, 7)
        elapsed_s = frame.time_s - self._learnt_s
        if not 0 <= elapsed_s < self._learn_every_s:
            self._learn(frame, comparison, protect, max(elapsed_s, 0))
            self._learnt_s = frame.time_s

    def _learn(
        self, frame: Frame, comparison: Comparison, protect: Sequence[Box], elapsed_s: float
    ) -> None:
        unprotected, far = self._outside(protect, 0.03), self._outside(protect, SHADOW_REACH)
        luma, planes = comparison.seen[0], planes_of(frame)
        tolerance = np.sqrt(MIN_CONTRAST**2 + SIGMAS**2 * self._variance)
        stale = self._staleness.update(luma, tolerance, self._busy, unprotected, elapsed_s)
        stale |= self._staleness.ghosts(comparison.change.solid, luma, comparison.expected[0])
        self._learn_noise(comparison, far, elapsed_s)
        alignment = self._reference.catch_up(self._fit.alignment)
        if alignment.pose is not self._fit.alignment.pose:
            self._staleness.doubt(self._uncovered())
        self._reference.learn(
            planes, alignment.pose, _rate(elapsed_s, LEARN_S), far & (1 - self._busy)
        )
        if stale.any():
            self._reference.learn(planes, alignment.pose, 1, stale)
            self._staleness.doubt(stale & comparison.change.changed)
        self._survey(alignment)

    def _learn_noise(self, comparison: Comparison, where: Image, elapsed_s: float) -> None:
        """Noise is what keeps changing. A walker who is not yet protected adds only a little."""
        flicker, self._earlier = smooth(comparison.seen[0] - self._earlier) ** 2, comparison.seen[0]
        noise = np.minimum(
            np.minimum(comparison.change.difference**2, flicker), 4 * self._variance + 9
        )
        noise = np.abs(mean(noise, 3, 3))  # Beside a black bar, rounding leaves it just under 0.
        cv2.accumulateWeighted(noise, self._variance, _rate(elapsed_s, NOISE_S), where)

    def _uncovered(self) -> Image:
        """Return the rim of the picture that the camera has drifted onto."""
        to_frame, whole = self.grid.to_frame, np.zeros_like(self._busy)
        pose = np.linalg.inv(to_frame) @ self._fit.alignment.pose @ to_frame
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(whole, pose[:2], whole.shape[::-1], flags=flags, borderValue=1)

    def _outside(self, boxes: Sequence[Box], margin: float) -> Image:
        """Return where no box is within `margin` of its own height."""
        mask = np.ones_like(self._busy)
        for box in boxes:
            cells = round(margin * (box[3] - box[1]) / self.grid.step_xy[1]) + 2
            mask[self.grid.cells(box, cells)] = 0
        return mask

    def _survey(self, alignment: Alignment) -> None:
        """Read the reference anew."""
        self._compared = None
        self._fit = Fit(alignment, sampled(self.grid, self._reference.planes, alignment.pose))
        self._registration = Registration(self._reference, self.grid, self._fit)
        self._expected = alignment.shown(self._fit.stored)
        self._limits = Limits(self._expected[0], self._variance)


def _in_light_of(first: Frame, frame: Frame) -> Frame:
    """Undo any change of light since the first frame."""
    grid = small_grid(frame.luma.shape)
    seen, before = sampled(grid, [first.luma])[0], sampled(grid, [frame.luma])[0]
    nobody = np.zeros(seen.shape, np.uint8)
    if not (lighting.is_switched(seen, before) or lighting.has_patch(seen, before, nobody)):
        return frame
    gain = lighting.light_field(seen, before, lighting.bodies(seen, before, 1 - nobody))
    planes = Reference(planes_of(frame)).behind(
        planes_of(frame), Alignment(), gain, np.ones_like(gain)
    )
    return Frame(frame.time_s, planes[0], frame.chroma and (planes[1], planes[2]))


def _share(mask: Image) -> float:
    return int(np.count_nonzero(mask)) / max(mask.size, 1)


def _touching(mask: Image, other: Image) -> Image:
    """Return the connected parts of `mask` that overlap `other`."""
    parts = cv2.connectedComponents(mask)[1]
    return np.asarray(mask & np.isin(parts, parts[other > 0]))


def _medians(frames: Sequence[Sequence[Image]]) -> list[Image]:
    return [median_of(planes) for planes in zip(*frames, strict=True)]


def _bulky(changed: Image, reach: int) -> Image:
    """Return what is near a change that is more than a line, which a misplaced edge would leave."""
    return largest(smallest(changed, 5, 2), reach + 4, reach)


def _rate(elapsed_s: float, constant_s: float) -> float:
    return min(1 - math.exp(-elapsed_s / constant_s), 0.5)
