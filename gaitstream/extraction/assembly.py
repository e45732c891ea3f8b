"""Gather one track's cycles into walks, and report each as sightings."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from uuid import uuid4

import numpy as np

from gaitstream.extraction.tally import Tally
from gaitstream.gait.course import Course, Trail
from gaitstream.gait.cycles import MAX_GAP_S, CycleDetector
from gaitstream.gait.facing import faces_right
from gaitstream.gait.heading import Heading
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.tracklet import DetectedCycle
from gaitstream.gait.walk import MAX_WALK_CYCLES, Walk
from gaitstream.video.source import Source
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.tracking.appearance import Appearance, appearance_of, differ

PAUSE_S = 4.0
"""With no cycle for this long the walk is over. A crossing and the next cycle fit inside it."""
APPEARANCE_S = 0.25
"""How often the colours of the clothes are noted."""
MIRRORED = ("right", "away")
"""Mirrored, these look like a walk to the left and a walk towards the camera."""

ToUtc = Callable[[float], datetime]
"""Turns a frame's seconds into UTC."""


class WalkAssembler:
    """For one track. A turn or a long pause ends its walk, and the next gets a new track id."""

    def __init__(self, source: Source, tally: Tally, utc: ToUtc) -> None:
        self._utc = utc
        self._source = source
        self._tally = tally
        self._detector = CycleDetector(tally.drops, trusted=source.kind == "folder")
        self._latest: Sighting | None = None
        self._heading = Heading(0.0, 0.0)
        self._mirrored = False
        self._clothes: deque[tuple[float, Appearance]] = deque(maxlen=round(PAUSE_S / APPEARANCE_S))
        self._cycle_clothes: list[Appearance] = []
        self._box: Box = (0, 0, 0, 0)
        self.trail = Trail(source.options.lines)
        self._start_s = self._owned_from_s = -np.inf
        """When the walk's first cycle began, and from when the lines' crossings are its own."""
        tally.tracks += 1
        self.number = tally.tracks
        self.track = uuid4().hex
        self.alone = True
        self.seen_s = -np.inf
        """When it last gave an outline."""
        self.walked_s = -np.inf
        """When its latest cycle ended."""

    @property
    def promising(self) -> bool:
        """It has moved and looked like a walker."""
        return self._detector.promising

    @property
    def fault(self) -> Drop | None:
        """Why its latest outlines made no cycle."""
        return self._detector.fault

    def see(self, outline: Outline, box: Box, frame: Frame) -> list[Sighting]:
        """Take a frame in which the body is whole and on its own."""
        rows, columns = frame.luma.shape
        self._box = max(box[0], 0), max(box[1], 0), min(box[2], columns), min(box[3], rows)
        self.seen_s = outline.time_s
        self._tally.silhouettes += 1
        if not outline.precut:
            self.trail.note_body(outline.time_s, outline.centre, outline.top, outline.bottom)
        due = not self._clothes or frame.time_s - self._clothes[-1][0] >= APPEARANCE_S
        if due and not outline.precut and (clothes := appearance_of(outline, frame)):
            self._clothes.append((frame.time_s, clothes))
        sightings = [s for found in self._detector.update(outline) for s in self._add(found)]
        return sightings + (self._end() if outline.time_s - self.walked_s > PAUSE_S else [])

    def miss(self, time_s: float) -> list[Sighting]:
        """Take a frame in which it is not."""
        sightings = self._flush() if time_s - self.seen_s > MAX_GAP_S else []
        return sightings + (self._end() if time_s - self.walked_s > PAUSE_S else [])

    def finish(self) -> list[Sighting]:
        """End the track."""
        return self._flush() + self._end()

    def _flush(self) -> list[Sighting]:
        return [sighting for found in self._detector.flush() for sighting in self._add(found)]

    def _add(self, found: DetectedCycle) -> list[Sighting]:
        cycle, direction = found.cycle, found.heading.direction
        clothes = [each for time_s, each in self._clothes if cycle.start_s <= time_s <= found.end_s]
        swapped = cycle.start_s - self.walked_s > MAX_GAP_S and differ(self._cycle_clothes, clothes)
        over = swapped or found.heading.turned_from(self._heading)
        ended = self._end(cycle.start_s) if over else []
        self._cycle_clothes = clothes
        if self._latest is None:
            self._tally.walks += 1
            self._start_s = cycle.start_s
        if self._latest is None or direction in ("left", "right"):
            unmoving = direction == "unknown"
            self._mirrored = faces_right(cycle) if unmoving else direction in MIRRORED
        if self._mirrored:
            cycle = replace(cycle, silhouettes=np.ascontiguousarray(cycle.silhouettes[:, :, ::-1]))
        self._heading, self.walked_s = found.heading, found.end_s
        self._tally.cycles += 1
        before = self._latest or self._opening(Walk((), direction), cycle.start_s)
        self._latest = replace(
            before,
            sequence=before.sequence + 1,
            walk=Walk((*before.walk.cycles, cycle)[-MAX_WALK_CYCLES:], before.walk.direction),
            cycles=before.cycles + 1,
            box_xyxy=self._box,
            ended_at=max(self._utc(found.end_s), before.ended_at),
            end_s=None if before.start_s is None else found.end_s,
            alone=self.alone,
            course=self._course(np.inf),
        )
        return [*ended, self._latest]

    def _course(self, until_s: float) -> Course:
        return self.trail.course((self._start_s, self.walked_s), (self._owned_from_s, until_s))

    def _opening(self, walk: Walk, start_s: float) -> Sighting:
        """Return the state of a walk just before its first cycle."""
        started_at = self._utc(start_s)
        offset_s = None if self._source.kind == "live" else start_s
        return Sighting(
            track=self.track,
            sequence=-1,
            last=False,
            walk=walk,
            cycles=0,
            camera=self._source.camera,
            input=self._source.input,
            box_xyxy=self._box,
            started_at=started_at,
            ended_at=started_at,
            start_s=offset_s,
            end_s=offset_s,
            alone=self.alone,
        )

    def _end(self, next_walk_s: float = np.inf) -> list[Sighting]:
        """After a turn, the crossings from `next_walk_s` on are left to the next walk."""
        if self._latest is None:
            return []
        sequence = self._latest.sequence + 1
        course = self._course(next_walk_s)
        last = replace(self._latest, sequence=sequence, last=True, alone=self.alone, course=course)
        self._owned_from_s = min(next_walk_s, self.trail.latest_s)
        self._latest, self.track, self.alone = None, uuid4().hex, True
        return [last]
