"""Account for one person's time in view, so that nobody passes without a report."""

import math
from collections import Counter, deque
from statistics import median

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.fragments import MAX_GAP_S
from gaitstream.gait.heading import BRISK, RUNNING, SIDEWAYS
from gaitstream.gait.miss import MissReason
from gaitstream.gait.steps import Steps
from gaitstream.vision import boxes
from gaitstream.vision.drops import Drop
from gaitstream.vision.figures import Figure, figure_of
from gaitstream.vision.follower import Detection
from gaitstream.vision.frame import Box, Frame, Series
from gaitstream.vision.segmentation.framing import RIM
from gaitstream.vision.segmentation.outline import Outline

SAMPLE_S = 0.09
"""How often an outline is asked whether it shows a person."""
SURE_SAMPLE_S = 0.19
"""And once the track is known to be a person."""
FEWEST_FIGURES = 4
PERSON_SHARE = 0.5
"""A person's track shows a person at least that often, and in this share of its latest outlines."""
LATEST = 15
"""Samples: one and a half seconds or more."""
TRAVEL = 0.3
"""Body heights that a person must have moved. Someone who sways or waves on the spot moves less."""
HALF_STEP = 0.2
"""Body heights across the picture that will do for a figure that is plainly a whole person."""
SURE_FIGURES, OVERALL_SHARE = 11, 0.4
"""To be reported, it must have shown a person in that many of its latest outlines at some time, or
in this share of them all. A car passes for one in a few frames, as its outline breaks up."""
STEADY = 0.4
"""A figure whose area changes by a larger share between two samples is not the same figure."""
SCRAP = 0.7
"""Share of the body's height. So small a blob says nothing of where the body is going."""
LINK_S = 2.0
"""How long a track that is lost in mid-picture waits to be found again, as behind a pillar."""
SAME_HEIGHT, SAME_PACE, SAME_PLACE = 0.1, 0.35, 0.4
"""In shares of height and pace, and in body heights: what one walker changes while unseen."""
MOSTLY = 0.4
"""Share of a track's figures from which one kind of them is the reason for a miss."""

REASONS: dict[Drop, MissReason] = {
    Drop.TOO_SMALL: "too_small",
    Drop.AT_SIDE: "at_edge",
    Drop.HEAD_CUT: "head_cut_off",
    Drop.FEET_CUT: "feet_cut_off",
    Drop.MERGED: "with_others",
    Drop.SHAPE: "poor_outline",
    Drop.STANDING: "not_walking",
    Drop.NOT_WALKING: "not_walking",
    Drop.TOO_FAST: "too_fast",
    Drop.SHORT: "too_brief",
}


class Passage:
    """What one track showed, and any earlier tracks of the same person."""

    def __init__(self, time_s: float, box: Box) -> None:
        self.start_s = self.end_s = time_s
        self.box = box
        """Where it was tallest, as a person."""
        self.is_person = False
        self.person_s = -math.inf
        """When it last looked like one."""
        self.moved_s = -math.inf
        """When it last did so while moving, once it was known to be one."""
        self.accounted = False
        """It has given a walk or a miss."""
        self.linked = False
        """It has taken over from an earlier track."""
        self._steps = Steps()
        self._previous: Outline | None = None
        self._travel, self._samples = np.zeros(3), 0
        self._first_box = self._last_box = box
        self._drops, self._figures = Counter[Drop](), Counter[Figure]()
        self._latest: deque[Figure] = deque(maxlen=LATEST)
        self._places: deque[tuple[float, float, float, float]] = deque(maxlen=8 * LATEST)
        """Time, centre, top and bottom of the outlines that showed a person."""
        self._sampled_s = self._merged_s = -math.inf
        self._from_below = self._leaving = self._sure = False
        self._height = 0.0
        """The usual one of its latest outlines that showed a person."""

    def note(self, detection: Detection, drop: Drop | None, frame: Frame) -> None:
        """Take one frame. `drop` is why it gave no cycle, if that is known."""
        box, outline, (rows, columns) = detection.box, detection.outline, frame.luma.shape
        if frame.time_s == self.start_s:
            self._from_below = rows - box[3] < RIM * rows < box[1]
        if drop in REASONS or outline:
            self._drops[drop or Drop.SHORT] += 1
        if drop == Drop.MERGED:
            self._merged_s = frame.time_s
        if (outline or drop) and not self._is_scrap(box):
            self.end_s, self._last_box = frame.time_s, detection.track.box
        if not self._is_scrap(box):
            ahead = detection.track.expected(frame.time_s + 0.2)
            below = ahead[1] >= rows - boxes.height(box)
            self._leaving = ahead[0] <= 0 or ahead[2] >= columns or below
        if not self._sure and outline:
            self._steps.note_outline(outline)
        if not self._sure and detection.track.seen_s == frame.time_s:
            self._steps.note_blob(frame.time_s, detection.track.box)
        moves = detection.track.moves
        due_s = self._sampled_s + (SURE_SAMPLE_S if self.is_person else SAMPLE_S)
        if (
            outline and frame.time_s >= due_s and self._sample(outline, moves)
        ) or not self._figures:
            inside = max(box[0], 0), max(box[1], 0), min(box[2], columns), min(box[3], rows)
            self.box = (
                inside if self._figures.total() == 1 else max(self.box, inside, key=boxes.height)
            )
        if self.is_person and moves:
            self.moved_s = self.person_s

    def _is_scrap(self, box: Box) -> bool:
        """Say whether all that shows is a hand or a foot, as when the rest is behind a pillar."""
        return boxes.height(box) < SCRAP * self._height

    def _sample(self, outline: Outline, moves: bool) -> bool:
        follows = self._sampled_s == self.person_s
        self._sampled_s, figure = outline.time_s, figure_of(outline.mask)
        self._latest.append(figure)
        self._samples += moves or figure != Figure.THING  # At rest, a profile is often a pillar.
        if figure == Figure.THING:
            return False
        if self._previous and (follows or outline.time_s - self.person_s < MAX_GAP_S):
            # What lies on its side and moves along its own length is a boat or a car.
            axes = (0, 1, 0) if figure == Figure.SIDEWAYS else (1, 1, 1)
            self._travel += _movement(self._previous, outline) * axes
        self._figures[figure] += 1
        self._previous, self.person_s = outline, outline.time_s
        self._places.append((outline.time_s, outline.centre, outline.top, outline.bottom))
        self._height = median(bottom - top for *_, top, bottom in list(self._places)[-5:])
        shown = len(self._latest) - self._latest.count(Figure.THING)
        if shown >= max(FEWEST_FIGURES, PERSON_SHARE * len(self._latest)):
            self.is_person |= bool(np.linalg.norm(self._travel) > TRAVEL) or self._came_in()
        plain = list(self._latest)[-FEWEST_FIGURES:] == [Figure.WHOLE] * FEWEST_FIGURES
        self.is_person |= bool(plain and abs(self._travel[0]) > HALF_STEP)
        self._sure |= self.is_person and shown >= SURE_FIGURES
        return True

    def _came_in(self) -> bool:
        """Say whether it came in from under the camera, and now stands whole."""
        first, last = (
            np.reshape(box, (2, 2)).mean(axis=0) for box in (self._first_box, self._last_box)
        )
        moved = np.linalg.norm(last - first) > TRAVEL * boxes.height(self._last_box)
        return bool(
            self._from_below and moved and self._latest.count(Figure.WHOLE) >= FEWEST_FIGURES
        )

    @property
    def may_return(self) -> bool:
        """It looked like a person, and was lost in mid-picture."""
        return len(self._places) >= 2 and not self._leaving

    @property
    def settled(self) -> bool:
        """It has looked like a person for long enough to show its pace."""
        return len(self._places) >= FEWEST_FIGURES

    def overlaps(self, other: "Passage") -> bool:
        """Say whether each began before the other was last seen."""
        return max(self.start_s, other.start_s) <= min(self.end_s, other.end_s)

    def takes_over(self, earlier: "Passage") -> bool:
        """Say whether this track began about where and when `earlier` was lost."""
        if self.linked or not self.settled or abs(self.start_s - earlier.end_s) > LINK_S:
            return False
        reach = 0.5 * (earlier._places[-1][3] - earlier._places[-1][2])
        near = boxes.shared(self._first_box, boxes.grown(earlier._last_box, reach, reach))
        return bool(near) or self.walks_on_from(earlier)

    def walks_on_from(self, earlier: "Passage") -> bool:
        """Say whether path, pace and height leave no doubt that it is the same walker."""
        if min(len(self._places), len(earlier._places)) < 3 or earlier._was_merged():
            return False
        before, after = np.array(earlier._places)[-8:], np.array(self._places)[:8]
        (t0, *from_place), (t1, *to_place) = np.median(before, axis=0), np.median(after, axis=0)
        height = from_place[2] - from_place[1]
        old_pace, new_pace = _velocity(before) / height, _velocity(after) / height
        # The longer account has the truer pace. Both ends of a body go on as they went.
        pace = np.average([old_pace, new_pace], 0, [len(before) ** 2, len(after) ** 2])
        right, top, bottom = np.subtract(to_place, from_place) / height - pace * (t1 - t0)
        return bool(
            abs(pace[0]) > SIDEWAYS
            and abs(new_pace[0] - old_pace[0]) < SAME_PACE * max(abs(pace[0]), 2 * BRISK)
            and abs(bottom - top) < SAME_HEIGHT + abs(pace[2] - pace[1]) * (t1 - t0) / 2
            and max(abs(right), abs(top + bottom)) < SAME_PLACE
        )

    def absorb(self, earlier: "Passage") -> None:
        """Go on with an earlier track's account. After a merge, whose walk it gave is in doubt."""
        self.linked, self.start_s = True, min(self.start_s, earlier.start_s)
        self.is_person |= earlier.is_person
        self.moved_s = max(self.moved_s, earlier.moved_s)
        self.accounted |= earlier.accounted and not earlier._was_merged()
        self._drops += earlier._drops
        self._figures += earlier._figures
        self._samples += earlier._samples
        self._sure |= earlier._sure

    def _was_merged(self) -> bool:
        return self.end_s - self._merged_s < SURE_SAMPLE_S

    def reason(self) -> MissReason | None:
        """Return what did most to keep it from giving a walk, or None if it was no person."""
        drops = self._drops.copy()
        drops[Drop.AT_SIDE] //= 8  # Everyone enters and leaves.
        drops[Drop.SHORT] //= 3  # And no fault is known in the first second.
        worst = max(+drops, key=drops.__getitem__, default=Drop.SHORT)
        mostly = self._figures.total() >= OVERALL_SHARE * self._samples
        if not (self._sure or (self.is_person and mostly)):
            if self._steps.strides_sideways():
                return "sideways"
            if self._steps.strides():
                return "poor_outline"
            if self._steps.bobs():
                return REASONS[worst] if worst in (Drop.TOO_SMALL, Drop.FEET_CUT) else "legs_hidden"
            return None
        share = {kind: self._figures[kind] / max(self._figures.total(), 1) for kind in Figure}
        if share[Figure.SIDEWAYS] > MOSTLY:
            return "sideways"
        if worst in (Drop.TOO_SMALL, Drop.HEAD_CUT, Drop.FEET_CUT):
            return REASONS[worst]
        if share[Figure.SEVERAL] > MOSTLY:
            return "with_others"
        if share[Figure.UPPER_BODY] > 2 * MOSTLY:
            return "legs_hidden"
        return "too_fast" if worst == Drop.SHORT and self._pace() > RUNNING else REASONS[worst]

    def boxes_of_people(self) -> list[Box]:
        """Return its box, or the two halves of it if it showed several people throughout."""
        several = self._figures[Figure.SEVERAL]
        if several < max(2 * FEWEST_FIGURES, 2 * MOSTLY * self._figures.total()):
            return [self.box]
        left, top, right, bottom = self.box
        middle = (left + right) // 2
        return [(left, top, middle, bottom), (middle, top, right, bottom)]

    def _pace(self) -> float:
        """Return its speed across the picture, in body heights a second."""
        if len(self._places) < 2:
            return 0.0
        time_s, centre, top, bottom = np.array(self._places).T
        return float(np.ptp(centre) / np.ptp(time_s) / np.median(bottom - top))


def _velocity(places: NDArray[np.float64]) -> Series:
    """Return how fast the centre, top and bottom move. The median ignores a half-hidden body."""
    earlier, later = np.triu_indices(len(places), 1)
    moves = places[later] - places[earlier]
    return np.asarray(np.median(moves[:, 1:] / moves[:, :1], axis=0))


def _length(outline: Outline) -> float:
    return float(max(outline.mask.shape[1] * outline.pixel_xy[0], outline.bottom - outline.top))


def _movement(before: Outline, after: Outline) -> Series:
    """Return how far a figure has moved across, down and nearer, in its own lengths."""
    if not 1 - STEADY < after.area / before.area < 1 / (1 - STEADY):
        return np.zeros(3)
    length = _length(after)
    top, bottom = after.top - before.top, after.bottom - before.bottom
    return np.divide([after.centre - before.centre, (top + bottom) / 2, (bottom - top) / 2], length)
