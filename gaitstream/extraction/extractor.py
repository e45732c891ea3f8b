"""Frames in, sightings out: the steps that video and ready-made masks share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from gaitstream.extraction.assembly import ToUtc, WalkAssembler
from gaitstream.extraction.passage import Passage
from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import Miss
from gaitstream.gait.sighting import Sighting
from gaitstream.video.source import Source
from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.drops import Drop
from gaitstream.vision.follower import Follower
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.segmentation.segmenters import Segmenter, segmenter_for
from gaitstream.vision.tracking.tracker import Track
from gaitstream.vision.tracking.zones import Zones


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """One track in one frame, for those who draw it."""

    track: str
    """The id that its events carry."""
    number: int
    """Counts the source's tracks from 1, and unlike the id stays the same through a turn."""
    box_xyxy: Box
    outline: Outline | None = None
    drop: Drop | None = None


Report = Sighting | Miss
Observer = Callable[[Frame, list[Observation]], None]


class Extractor:
    """Turns one source's frames into sightings, wherever the frames come from."""

    def __init__(
        self,
        source: Source,
        tally: Tally,
        utc: ToUtc,
        background: BackgroundModel,
        segment: Segmenter | None = None,
        observer: Observer | None = None,
    ) -> None:
        self._source, self._tally, self._utc, self._observer = source, tally, utc, observer
        zones = Zones(source.options.zone, source.options.ignore)
        self.follower = Follower(
            background, segment or segmenter_for(background), zones, tally.drops
        )
        self._assemblers: dict[Track, WalkAssembler] = {}
        self._passages: dict[Track, Passage] = {}

    def busy(self) -> bool:
        """Say whether something is being followed."""
        return bool(self._assemblers)

    def update(self, frame: Frame, skippable: bool = False) -> list[Report]:
        """Return the sightings that `frame` completes. For `skippable`, see `Follower.update`."""
        sightings: list[Report] = self.finish() if frame.restart else []
        detections = {each.track: each for each in self.follower.update(frame, skippable)}
        self._tally.frames += 1
        self._tally.moving += self.follower.moving
        for track in [track for track in self._assemblers if track not in detections]:
            sightings += self._end(track)
        for track in detections:
            if track not in self._assemblers:
                self._assemblers[track] = WalkAssembler(self._source, self._tally, self._utc)
                self._passages[track] = Passage(frame.time_s, detections[track].box)
        people = [each for each in self._assemblers.values() if each.promising]
        observations = []
        for track, walks in self._assemblers.items():
            walks.alone &= all(other is walks for other in people)
            box, outline = detections[track].box, detections[track].outline
            if detections[track].drop != Drop.MERGED:  # That box holds someone else's feet too.
                walks.trail.note_box(frame.time_s, box, (frame.luma.shape[1], frame.luma.shape[0]))
            sightings += walks.see(outline, box, frame) if outline else walks.miss(frame.time_s)
            track.walked_s = walks.walked_s
            drop = detections[track].drop or walks.fault
            self._passages[track].note(frame.time_s, box, outline is not None, drop)
            observations.append(Observation(walks.track, walks.number, box, outline, drop))
        if self._observer:
            self._observer(frame, observations)
        return sightings

    def finish(self) -> list[Report]:
        """End every track."""
        self.follower.tracker.reset()
        return [report for track in list(self._assemblers) for report in self._end(track)]

    def _end(self, track: Track) -> list[Report]:
        walks, passage = self._assemblers.pop(track), self._passages.pop(track)
        reports: list[Report] = [*walks.finish()]
        if walks.promising and walks.walked_s < 0:
            source, times_s = self._source, (passage.start_s, passage.end_s)
            offsets_s = (None, None) if source.kind == "live" else times_s
            self._tally.misses[reason := passage.reason()] += 1
            where = source.camera, source.input, passage.box
            when = self._utc(times_s[0]), self._utc(times_s[1])
            course = walks.trail.course(times_s, (-inf, inf))
            miss = Miss(walks.track, reason, *where, *when, *offsets_s)
            reports.append(replace(miss, course=course))
        return reports
