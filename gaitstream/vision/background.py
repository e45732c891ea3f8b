"""The background model made for walkers."""

import math
from collections.abc import Sequence
from copy import copy

import cv2
import numpy as np

from gaitstream.vision.backdrop import Backdrop, median_of
from gaitstream.vision.blobs import blobs_of
from gaitstream.vision.contrast import steepness, tint
from gaitstream.vision.foreground import Cutout, Movement
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import STILL, Grid, Image, Samples, disc, moved, planes_of
from gaitstream.vision.outline import detail_grid, outline
from gaitstream.vision.registration import Registration

SMALL_PIXELS = 30_000
SIGMAS = 3.5
MIN_CONTRAST = 7.0
MIN_TINT = 5.0
LEARN_S = 1.5
NOISE_S = 8.0
ABSORB_S = 6.0
DISTURBED_SHARE = 0.5


def small_grid(frame: Frame) -> Grid:
    rows, columns = frame.luma.shape
    step = max(1, round(math.sqrt(rows * columns / SMALL_PIXELS)))
    return Grid.over((0, 0, columns, rows), step)


class WalkerSubtractor:
    """Finds movement on a small image, and cuts outlines in detail inside a box."""

    def __init__(self) -> None:
        self._shapes: list[tuple[int, ...]] = []

    def prime(self, frames: Sequence[Frame]) -> None:
        self._start(frames[0], planes_of(frames[0]))
        frames = [frame for frame in frames if self._fits(frame)]
        self._start(frames[0], [median_of(planes) for planes in zip(*map(planes_of, frames))])
        aligned = []
        for frame in frames:
            self._registration.follow(self._grid.sample([frame.luma])[0], self._busy)
            backdrop = self._backdrop
            back = STILL if backdrop.pose is STILL else np.linalg.inv(backdrop.pose)
            luma, *chroma = moved(planes_of(frame), back)
            luma = cv2.addWeighted(
                luma, 1 / backdrop.gain, luma, 0, -backdrop.offset / backdrop.gain
            )
            aligned.append([luma, *chroma])
        self._start(frames[0], [median_of(planes) for planes in zip(*aligned, strict=True)])
        usual = self._grid.sample(self._backdrop.planes[:1])[0]
        strays = [np.abs(_smooth(self._grid.sample(planes[:1])[0] - usual)) for planes in aligned]
        self._variance = cv2.blur(median_of(strays), (5, 5)) ** 2 * 2

    def _start(self, frame: Frame, planes: Sequence[Image]) -> None:
        self._shapes = [plane.shape for plane in planes]
        self._grid = small_grid(frame)
        self._backdrop = Backdrop(planes)
        self._registration = Registration(self._backdrop, self._grid)
        self._last = self._grid.sample([frame.luma])[0]
        self._variance = np.zeros_like(self._last)
        self._age_s = np.zeros_like(self._last)
        self._busy = np.zeros(self._last.shape, np.uint8)
        self._learnt_s = frame.time_s
        self._lesson_s = min(max(frame.luma.size / 1e6, 0.15), 0.95)

    def _fits(self, frame: Frame) -> bool:
        return [plane.shape for plane in planes_of(frame)] == self._shapes

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        if not self._fits(frame):
            self._start(frame, planes_of(frame))
        seen = self._grid.sample(planes_of(frame))
        expected = self._registration.follow(seen[0], self._busy)
        changed, solid = self._compare(seen, expected)
        if cv2.countNonZero(changed) > DISTURBED_SHARE * changed.size:
            self._start(frame, planes_of(frame))
            return Movement(disturbed=True)
        self._busy = cv2.dilate(changed, np.ones((5, 5), np.uint8))
        if frame.time_s - self._learnt_s >= self._lesson_s:
            self._learn(frame, seen, expected, solid, protect)
        return Movement(blobs_of(solid, self._grid))

    def _compare(self, seen: Samples, expected: Samples) -> tuple[Image, Image]:
        difference = _smooth(seen[0] - expected[0])
        floor = max(MIN_CONTRAST, 0.6 * SIGMAS * self._registration.noise)
        limit = np.maximum(SIGMAS * np.sqrt(self._variance), floor)
        size = np.abs(difference)
        changed = size > limit
        solid = changed & (
            (steepness(difference) > limit + 0.06 * expected[0]) | (size > 0.5 * expected[0])
        )
        if len(seen) > 1:
            tinted = _smooth(tint(seen, expected)) > limit * (MIN_TINT / MIN_CONTRAST)
            changed |= tinted
            solid |= tinted
        solid = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_CLOSE, disc(3))
        return changed.view(np.uint8), cv2.medianBlur(solid, 3)

    def _learn(
        self, frame: Frame, seen: Samples, expected: Samples, solid: Image, protect: Sequence[Box]
    ) -> None:
        elapsed_s, self._learnt_s = frame.time_s - self._learnt_s, frame.time_s
        backdrop = self._backdrop
        free = np.ones_like(solid)
        for box in protect:
            free[self._grid.cells(box, 2)] = 0
        difference = _smooth(seen[0] - expected[0])
        squares = np.minimum(difference**2, 4 * self._variance + 9)
        cv2.accumulateWeighted(
            cv2.blur(squares, (3, 3)), self._variance, min(elapsed_s / NOISE_S, 0.3), free
        )
        still = np.abs(_smooth(seen[0] - self._last)) < MIN_CONTRAST + SIGMAS * np.sqrt(
            self._variance
        )
        self._last = seen[0]
        self._age_s = (
            self._age_s + np.float32(min(elapsed_s, 2)) * (still * np.float32(0.75) + 0.25)
        ) * (self._busy & free)
        absorb = (self._age_s > ABSORB_S).view(np.uint8) | ghosts(
            solid, seen[0], expected[0], still
        )
        if abs(backdrop.gain - 1) > 0.01 or abs(backdrop.offset) > 1:
            backdrop.settle_exposure()
        shift = self._grid.to_frame
        _, _, right, bottom = self._grid.region
        corners = np.array([[0, right, 0, right], [0, 0, bottom, bottom], [1, 1, 1, 1]])
        if np.abs(backdrop.pose @ corners - corners).max() > 2 * shift[0, 0]:
            backdrop.settle_pose()
        backdrop.learn(
            planes_of(frame), min(1 - math.exp(-elapsed_s / LEARN_S), 0.5), free & (1 - self._busy)
        )
        if absorb.any():
            backdrop.learn(planes_of(frame), 1, absorb)
            self._age_s[absorb > 0] = 0
        self._registration.survey()

    def cut(self, frame: Frame, box: Box) -> Cutout:
        grid = detail_grid(box, frame)
        seen, expected = grid.sample(planes_of(frame)), self._backdrop.view(grid)
        return Cutout(
            outline(seen, expected, grid.cells(box), self._registration.noise), grid.region
        )

    def stirred(self, frame: Frame) -> bool:
        if not self._fits(frame):
            return True
        seen = self._grid.sample(planes_of(frame))
        trial = copy(self._registration)
        trial._backdrop = copy(self._backdrop)
        changed, solid = self._compare(seen, trial.follow(seen[0], self._busy))
        return cv2.countNonZero(changed) > DISTURBED_SHARE * changed.size or bool(
            blobs_of(solid, self._grid)
        )


def _smooth(image: Image) -> Image:
    return cv2.GaussianBlur(image, (3, 3), 0)


def ghosts(solid: Image, seen: Image, expected: Image, still: Image) -> Image:
    found = np.zeros_like(solid)
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if contours:
        now, before = steepness(seen), steepness(expected)
    for contour in contours:
        x, y = contour[:, 0].T
        if now[y, x].sum() < 0.6 * before[y, x].sum() and still[y, x].mean() > 0.9:
            cv2.drawContours(found, [contour], 0, 1, cv2.FILLED)
    return cv2.dilate(found, disc(7))
