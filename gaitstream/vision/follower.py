"""One frame through all of vision: find movement, track it, and cut out each body."""

import math
from collections import Counter
from dataclasses import dataclass

from gaitstream.vision import boxes
from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.repeats import Repeats
from gaitstream.vision.segmentation import framing
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.segmentation.segmenters import Segmenter
from gaitstream.vision.tracking.tracker import Track, Tracker
from gaitstream.vision.tracking.zones import Zones

MAX_WALKERS = 16
"""With more bodies in view they hide each other, and the frame is skipped to bound its cost."""
MIN_FRAME_S = 0.024
"""Frames closer than this add nothing, so 50 and 60 fps video is cut out at half its rate."""
GLIMPSE_S = 0.19
"""How often a blob that can give no gait is cut out, to tell whether it is a person."""
BULKY = 0.5
"""Area over squared height. A walker with a pram fills less, and a car more."""
SEARCH_S = 0.095
"""How often a large picture is searched. In that time a walker stays within the cut's margin."""
LARGE_PIXELS = 300_000
"""480p and up, where a search costs enough to be worth saving."""
STAND_S = 120.0
"""How long a walker may stand before becoming background, as a chair that they left must."""


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One track in one frame. Its outline, if it has one, shows a gait unless there is a drop."""

    track: Track
    box: Box
    outline: Outline | None
    drop: Drop | None


class Follower:
    """Follows everything in one camera's view, and counts in `drops` what it cannot use."""

    def __init__(
        self, background: BackgroundModel, segment: Segmenter, zones: Zones, drops: Counter[Drop]
    ) -> None:
        self._background, self._segment = background, segment
        self._zones, self._drops = zones, drops
        self.tracker = Tracker(framing.MIN_HEIGHT_PX // 2)
        self.repeats = Repeats()
        self._searched_s = self._slot = -math.inf
        self.moving = False
        """Something moved in the latest frame."""

    def has_motion(self, frame: Frame) -> bool:
        """Say whether anything that counts differs from the background. Learns nothing."""
        shape = frame.luma.shape
        return self._background.has_motion(frame, lambda box: self._zones.ignores(box, shape))

    def update(self, frame: Frame, skippable: bool = False) -> list[Detection]:
        """Return every track that goes on.

        A `skippable` frame might have been left undecoded, so nothing is learnt from it unless
        it shows movement.
        """
        tracks = self.tracker.tracks
        if self.repeats.is_repeat(frame, [track.box for track in tracks]):
            return [Detection(track, track.box, None, None) for track in tracks]
        if self._is_due(frame, skippable):
            self._searched_s = frame.time_s
            self.tracker.update(self._blobs(frame), frame.time_s)
        return [self._cut_out(track, frame) for track in self.tracker.tracks]

    def _is_due(self, frame: Frame, skippable: bool) -> bool:
        small = frame.luma.size < LARGE_PIXELS
        # Slots are fixed in time, so the same frames are looked at whichever were left undecoded.
        last, self._slot = self._slot, round(frame.time_s, 4) // SEARCH_S
        if self.tracker.tracks or not skippable:
            return small or frame.time_s - self._searched_s >= SEARCH_S
        self.moving = False
        return (small or self._slot != last) and self.has_motion(frame)

    def _blobs(self, frame: Frame) -> list[Box]:
        protect = [
            t.expected(frame.time_s) for t in self.tracker.tracks if _may_be_person(t, frame)
        ]
        movement, shape = self._background.update(frame, protect), frame.luma.shape
        blobs = [blob.box for blob in movement.blobs if not self._zones.ignores(blob.box, shape)]
        blobs.sort(key=boxes.height, reverse=True)
        self.moving = bool(blobs)
        if movement.disturbed:
            self._drops[Drop.DISTURBED] += 1
        elif blobs and boxes.height(blobs[0]) < framing.MIN_HEIGHT_PX // 2:
            self._drops[Drop.TOO_SMALL] += 1
        elif sum(map(framing.upright, blobs)) > MAX_WALKERS:
            self._drops[Drop.CROWD] += 1
            return []
        return blobs[: 3 * MAX_WALKERS]

    def _cut_out(self, track: Track, frame: Frame) -> Detection:
        box, outline, drop = track.expected(frame.time_s), None, None
        if track.crowded:
            drop = Drop.MERGED
        elif track.seen_s == self._searched_s:
            box = framing.kept_at_sides(box, track.box, frame)
            watched = self._zones.watches(box, frame.luma.shape)
            drop = framing.box_fault(box, frame) if watched else Drop.OUTSIDE
            waited_s = frame.time_s - track.cut_s
            glimpse = drop in (Drop.TOO_SMALL, Drop.SHAPE) and waited_s >= GLIMPSE_S and track.moves
            if glimpse or (
                drop is None and waited_s >= (GLIMPSE_S if track.bulky else MIN_FRAME_S)
            ):
                cutout, track.cut_s = self._segment(frame, box), frame.time_s
                box, outline = cutout.box or box, cutout.outline(frame.time_s)
                drop = track.fault = drop or framing.outline_fault(outline, box, frame, track.fault)
        if outline:
            track.bulky = outline.area > BULKY * (outline.bottom - outline.top) ** 2
        if drop:
            self._drops[drop] += 1
        return Detection(track, box, outline, drop)


def _may_be_person(track: Track, frame: Frame) -> bool:
    return frame.time_s - track.person_s < STAND_S or (
        track.moves and boxes.width(track.box) < framing.WIDEST * track.height
    )
