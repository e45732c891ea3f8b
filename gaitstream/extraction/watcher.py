"""Turn what moves in each frame into sightings: the steps that video and masks share."""

from collections.abc import Callable
from dataclasses import dataclass

from gaitstream.extraction.framing import MIN_HEIGHT_PX, WIDEST, box_fault, upright, whole_outline
from gaitstream.extraction.tally import Tally
from gaitstream.extraction.walker import Clock, Walker
from gaitstream.gait.drops import Drop
from gaitstream.gait.sighting import Sighting
from gaitstream.video.source import Source
from gaitstream.vision import boxes
from gaitstream.vision.foreground import Cutout, Movement
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.silhouette import Outline
from gaitstream.vision.tracking import Track, Tracker
from gaitstream.vision.zones import Zones

MAX_WALKERS = 16
"""With more bodies in view they hide each other, and the frame is skipped to bound its cost."""
MIN_FRAME_S = 0.024
"""Frames closer than this add nothing, so 50 and 60 fps video is cut out at half its rate."""
SEARCH_S = 0.095
"""How often a large picture is searched. In that time a walker stays within the cut's margin."""
LARGE_PIXELS = 300_000
"""480p and up, where a search costs enough to be worth saving."""
STAND_S = 120.0
"""How long a walker may stand before becoming background, as a chair that they left must."""
MOVING = 0.05
"""Body heights a second from which a track with no cycle yet is kept out of the background."""


@dataclass(frozen=True, slots=True, eq=False)
class Seen:
    """One track in one frame, for those who draw it."""

    track: str
    """The id that its events carry."""
    number: int
    """Counts the source's tracks from 1, and unlike the id stays the same through a turn."""
    box_xyxy: Box
    outline: Outline | None = None
    drop: Drop | None = None


Observer = Callable[[Frame, list[Seen]], None]
Cutter = Callable[[Frame, Box], Cutout]


class Watcher:
    """Follows everything in one camera's view."""

    def __init__(self, source: Source, tally: Tally, utc: Clock, observer: Observer | None) -> None:
        self._utc = utc
        self._source = source
        self._tally = tally
        self._observer = observer
        self._zones = Zones(source.options.zone, source.options.ignore)
        self._tracker = Tracker(MIN_HEIGHT_PX // 2)
        self._walkers: dict[Track, Walker] = {}
        self._searched_s = 0.0
        self._moving = False

    @property
    def busy(self) -> bool:
        """Something is being followed."""
        return bool(self._walkers)

    def protected(self, time_s: float) -> list[Box]:
        """Return the boxes that may hold a person, which the background must not learn."""
        return [
            track.expected(time_s)
            for track, walker in self._walkers.items()
            if time_s - walker.walked_s < STAND_S
            or (
                abs(complex(*track.velocity)) > MOVING * track.height
                and boxes.width(track.box) < WIDEST * track.height
            )
        ]

    def ignores(self, box: Box, frame: Frame) -> bool:
        return self._zones.ignores(box, frame.luma.shape)

    def must_search(self, frame: Frame) -> bool:
        """Say whether `frame` needs `update`, or whether `follow` will do."""
        due = frame.time_s - self._searched_s >= SEARCH_S
        return due or frame.luma.size < LARGE_PIXELS or not self._walkers

    def update(self, frame: Frame, movement: Movement, cut: Cutter) -> list[Sighting]:
        """Take one frame's blobs, and return the sightings that they complete."""
        self._searched_s = frame.time_s
        tracks = self._tracker.update(self._blobs(frame, movement), frame.time_s)
        sightings = self._end(set(self._walkers).difference(tracks))
        for track in tracks:
            if track not in self._walkers:
                self._walkers[track] = Walker(self._source, self._tally, self._utc)
        self._note_company()
        return sightings + self.follow(frame, cut)

    def follow(self, frame: Frame, cut: Cutter) -> list[Sighting]:
        """Cut out the tracks of the latest search from where they are expected in `frame`."""
        self._tally.frames += 1
        self._tally.moving += self._moving
        self._moving &= self.busy
        sightings, seen = [], []
        for track, walker in self._walkers.items():
            box = track.expected(frame.time_s)
            outline, drop = None, self._box_fault(track, box, frame)
            due = frame.time_s - walker.seen_s >= MIN_FRAME_S
            if drop is None and due and track.seen_s == self._searched_s:
                outline, drop = whole_outline(cut(frame, box), box, frame)
            if drop:
                self._tally.drops[drop] += 1
            sightings += walker.see(outline, box, frame) if outline else walker.miss(frame.time_s)
            seen.append(Seen(walker.track, walker.number, box, outline, drop or walker.fault))
        if self._observer:
            self._observer(frame, seen)
        return sightings

    def finish(self) -> list[Sighting]:
        """End every track."""
        self._tracker.reset()
        return self._end(set(self._walkers))

    def _end(self, tracks: set[Track]) -> list[Sighting]:
        ended = [track for track in self._walkers if track in tracks]
        return [sighting for track in ended for sighting in self._walkers.pop(track).finish()]

    def _blobs(self, frame: Frame, movement: Movement) -> list[Box]:
        blobs = [blob.box for blob in movement.blobs if not self.ignores(blob.box, frame)]
        blobs.sort(key=boxes.height, reverse=True)
        self._moving = bool(blobs)
        if movement.disturbed:
            self._tally.drops[Drop.DISTURBED] += 1
        elif blobs and boxes.height(blobs[0]) < MIN_HEIGHT_PX // 2:
            self._tally.drops[Drop.TOO_SMALL] += 1
        elif sum(upright(blob, frame) for blob in blobs) > MAX_WALKERS:
            self._tally.drops[Drop.CROWD] += 1
            return []
        return blobs[: 3 * MAX_WALKERS]

    def _note_company(self) -> None:
        people = [walker for walker in self._walkers.values() if walker.promising]
        for walker in self._walkers.values():
            walker.alone &= all(other is walker for other in people)

    def _box_fault(self, track: Track, box: Box, frame: Frame) -> Drop | None:
        """Return why the track is not worth cutting out of this frame."""
        if track.crowded:
            return Drop.MERGED
        if track.seen_s != self._searched_s:
            return None
        if not self._zones.watches(box, frame.luma.shape):
            return Drop.OUTSIDE
        return box_fault(box, frame)
