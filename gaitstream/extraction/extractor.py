"""Frames in, sightings out: the steps that video and ready-made masks share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from gaitstream.extraction.assembly import PAUSE_S, ToUtc, WalkAssembler
from gaitstream.extraction.passage import LINK_S, Passage
from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import Miss
from gaitstream.gait.sighting import Sighting
from gaitstream.video.source import Source
from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.drops import Drop
from gaitstream.vision.follower import Detection, Follower
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.segmentation.segmenters import Segmenter, segmenter_for
from gaitstream.vision.tracking.tracker import Track
from gaitstream.vision.tracking.zones import Zones

SLOWEST_FRAME_S = 0.22
"""Under 5 frames a second, a step has too few frames to be found."""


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
    person: bool = True
    """It is known by now to be a person."""
    began_as: int | None = None
    """Its number before it was found to carry on a lost track."""


Report = Sighting | Miss
Observer = Callable[[Frame, list[Observation]], None]


@dataclass(frozen=True, slots=True, eq=False)
class _Followed:
    walks: WalkAssembler
    passage: Passage

    def observation(self, detection: Detection) -> Observation:
        walks, outline = self.walks, None if detection.drop else detection.outline
        drop, person = detection.drop or walks.fault, self.passage.is_person or walks.walked_s > 0
        began_as = None if walks.own_number == walks.number else walks.own_number
        box = detection.box
        return Observation(walks.track, walks.number, box, outline, drop, person, began_as)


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
        tally.trusted = source.kind == "folder"
        zones = Zones(source.options.zone, source.options.ignore)
        self.follower = Follower(
            background, segment or segmenter_for(background), zones, tally.drops
        )
        self._followed: dict[Track, _Followed] = {}
        self._lost: list[_Followed] = []
        """Tracks that ended in mid-picture, and may yet be found again."""
        self._last_s, self._step_s = 0.0, 0.0

    def busy(self) -> bool:
        """Say whether something is being followed."""
        return bool(self._followed or self._lost)

    def update(self, frame: Frame, skippable: bool = False) -> list[Report]:
        """Return the reports that `frame` completes. For `skippable`, see `Follower.update`."""
        reports = self.finish() if frame.restart else []
        self._count(frame)
        detections = {each.track: each for each in self.follower.update(frame, skippable)}
        self._tally.moving += self.follower.moving
        for track in [track for track in self._followed if track not in detections]:
            reports += self._lose(self._followed.pop(track))
        for track, detection in detections.items():
            if track not in self._followed:
                walks = WalkAssembler(self._source, self._tally, self._utc)
                self._followed[track] = _Followed(walks, Passage(frame.time_s, detection.box))
        people = [each for each in self._followed.values() if each.walks.promising]
        observations = []
        for track, followed in self._followed.items():
            # Two tracks that were never seen at once may be one person's.
            followed.walks.alone &= all(
                other is followed or not other.passage.overlaps(followed.passage)
                for other in people
            )
            reports += self._link(followed)
            reports += self._follow(followed, detections[track], frame)
            observations.append(followed.observation(detections[track]))
        for lost in [each for each in self._lost if frame.time_s - each.passage.end_s > LINK_S]:
            self._lost.remove(lost)
            reports += self._end(lost)
        if self._observer:
            self._observer(frame, observations)
        return reports

    def finish(self) -> list[Report]:
        """End every track."""
        self.follower.tracker.reset()
        ended, self._lost, self._followed = [*self._lost, *self._followed.values()], [], {}
        return [report for each in ended for report in self._end(each)]

    def _count(self, frame: Frame) -> None:
        self._tally.frames += 1
        if self._followed:  # An empty scene's frames are far apart on purpose.
            self._step_s += 0.2 * (frame.time_s - self._last_s - self._step_s)
        self._last_s, self._tally.repeated = frame.time_s, self.follower.repeats.share

    def _follow(self, followed: _Followed, detection: Detection, frame: Frame) -> list[Report]:
        walks, passage, track = followed.walks, followed.passage, detection.track
        reports: list[Report] = []
        if detection.drop != Drop.MERGED:  # That box holds someone else's feet too.
            rows, columns = frame.luma.shape
            walks.trail.note_box(frame.time_s, detection.box, (columns, rows))
        if detection.outline and not detection.drop:
            reports += walks.see(detection.outline, detection.box, frame)
        else:
            reports += walks.skip(frame.time_s)
        passage.note(
            detection, detection.drop or (walks.fault if detection.outline else None), frame
        )
        passage.accounted |= bool(reports)
        track.person_s = max(passage.moved_s, walks.walked_s)
        # Someone who stays is not kept waiting for.
        if passage.is_person and frame.time_s - passage.start_s > PAUSE_S:
            reports += self._account(followed)
        return reports

    def _lose(self, followed: _Followed) -> list[Report]:
        if not followed.passage.may_return:
            return self._end(followed)
        self._lost.append(followed)
        sightings = followed.walks.flush()
        followed.passage.accounted |= bool(sightings)
        return [*sightings]

    def _link(self, found: _Followed) -> list[Report]:
        """Let a new track carry on the one lost track that it can be, and its walk if sure."""
        earlier = [each for each in self._lost if found.passage.takes_over(each.passage)]
        if len(earlier) != 1:
            return []
        [lost] = earlier
        self._lost.remove(lost)
        sure = found.passage.walks_on_from(lost.passage) and found.walks.carry_on(lost.walks)
        sightings = [] if sure else lost.walks.finish()
        lost.passage.accounted |= bool(sightings)
        found.passage.absorb(lost.passage)
        return [*sightings]

    def _end(self, followed: _Followed) -> list[Report]:
        sightings = followed.walks.finish()
        followed.passage.accounted |= bool(sightings)
        return [*sightings, *self._account(followed)]

    def _account(self, followed: _Followed) -> list[Miss]:
        """Return a miss for each person who has given neither that nor a walk."""
        passage, walks, source = followed.passage, followed.walks, self._source
        if passage.accounted or (reason := passage.reason()) is None:
            return []
        reason = "low_frame_rate" if self._step_s > SLOWEST_FRAME_S else reason
        passage.accounted = True
        where, times_s = (source.camera, source.input), (passage.start_s, passage.end_s)
        when = self._utc(times_s[0]), self._utc(times_s[1])
        offsets_s = (None, None) if source.kind == "live" else times_s
        course = walks.trail.course(times_s, (-inf, inf))
        missed = [
            Miss(walks.new_id(), reason, *where, box, *when, *offsets_s)
            for box in passage.boxes_of_people()
        ]
        self._tally.misses[reason] += len(missed)
        return [replace(miss, course=course) for miss in missed]
