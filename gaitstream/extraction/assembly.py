"""Gather one track's cycles into walks, and report each as sightings."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from uuid import uuid4

import numpy as np

from gaitstream.extraction.tally import Tally
from gaitstream.gait.course import Course, Trail
from gaitstream.gait.cycles import CycleDetector, pooled
from gaitstream.gait.facing import faces_right
from gaitstream.gait.fragments import MAX_GAP_S
from gaitstream.gait.heading import Heading
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.tracklet import DetectedCycle
from gaitstream.gait.walk import MAX_WALK_CYCLES, Walk
from gaitstream.gait.wall import behind_wall, shown_share
from gaitstream.video.source import Source
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.segmentation.outline import Outline
from gaitstream.vision.tracking.appearance import Appearance, appearance_of, differ

UNSEEN_S = 4.0
"""With no outline for this long the walk is over. A crossing or a pillar takes less."""
PAUSE_S = 45.0
"""With no cycle for this long it is over too. Until then, someone who stops may walk on."""
APPEARANCE_S = 0.2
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
        self._cycles: list[DetectedCycle] = []
        self._heading = Heading(0.0, 0.0)
        self._mirrored = False
        self._clothes: deque[tuple[float, Appearance]] = deque(maxlen=round(PAUSE_S / APPEARANCE_S))
        self._cycle_clothes: list[Appearance] = []
        self._box: Box = (0, 0, 0, 0)
        self.trail = Trail(source.options.lines)
        self._start_s = self._owned_from_s = -np.inf
        """When the walk's first cycle began, and from when the lines' crossings are its own."""
        tally.tracks += 1
        self.number = self.own_number = tally.tracks
        """The first becomes that of a lost track which this one carries on."""
        self.track = uuid4().hex
        self.alone = True
        self.seen_s = -np.inf
        """When it last gave an outline."""
        self._found_s = -np.inf
        """When its outlines last began again after a gap, in which it may have been swapped."""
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
        if outline.time_s - self.seen_s > MAX_GAP_S:
            self._found_s = outline.time_s
        self.seen_s = outline.time_s
        self._tally.silhouettes += 1
        if not outline.precut:
            self.trail.note_body(outline.time_s, outline.centre, outline.top, outline.bottom)
        due = not self._clothes or frame.time_s - self._clothes[-1][0] >= APPEARANCE_S
        if due and not outline.precut and (clothes := appearance_of(outline, frame)):
            self._clothes.append((frame.time_s, clothes))
        sightings = [s for found in self._detector.update(outline) for s in self._add(found)]
        return sightings + (
            self._end() if self._latest and outline.time_s - self.walked_s > PAUSE_S else []
        )

    def skip(self, time_s: float) -> list[Sighting]:
        """Take a frame in which it is not."""
        sightings = self.flush() if time_s - self.seen_s > MAX_GAP_S else []
        over = self._latest and (
            time_s - self.seen_s > UNSEEN_S or time_s - self.walked_s > PAUSE_S
        )
        return sightings + (self._end() if over else [])

    def finish(self) -> list[Sighting]:
        """End the track."""
        return self.flush() + self._end()

    def carry_on(self, earlier: "WalkAssembler") -> bool:
        """Take over the walk of a lost track, unless the clothes differ or this has its own."""
        before, after = ([worn for _, worn in each._clothes] for each in (earlier, self))
        if self._latest or not before or not after or differ(before[-5:], after):
            return False
        self.track, self.number, self.alone = (
            earlier.track,
            earlier.number,
            self.alone and earlier.alone,
        )
        self._latest, self._heading, self._mirrored = (
            earlier._latest,
            earlier._heading,
            earlier._mirrored,
        )
        self.walked_s, self._cycle_clothes = earlier.walked_s, earlier._cycle_clothes
        self._cycles = earlier._cycles
        self._clothes = deque([*earlier._clothes, *self._clothes], self._clothes.maxlen)
        self._start_s, self._owned_from_s = earlier._start_s, earlier._owned_from_s
        self.trail.follow(earlier.trail)
        self._detector.fragments.follow(earlier._detector.fragments)
        return True

    def new_id(self) -> str:
        """Return the track's id, and give what follows another."""
        used, self.track = self.track, uuid4().hex
        return used

    def flush(self) -> list[Sighting]:
        """Make what cycles the outlines so far allow."""
        return [sighting for found in self._detector.flush() for sighting in self._add(found)]

    def _add(self, found: DetectedCycle) -> list[Sighting]:
        clothes = self._clothes_in(found.cycle.start_s, found.end_s)
        gap = self.walked_s < self._found_s
        swapped = gap and differ(self._cycle_clothes, clothes)
        over = self._latest and (swapped or found.heading.turned_from(self._heading))
        ended = self._end(found.cycle.start_s) if over else []
        self._cycle_clothes, self._heading = clothes, found.heading
        return [*ended, self._extend(found)]

    def _extend(self, found: DetectedCycle) -> Sighting:
        cycle, direction = found.cycle, found.heading.direction
        if self._latest is None:
            self._tally.walks += 1
            self._start_s, self._cycles = cycle.start_s, []
        if self._latest is None or direction in ("left", "right"):
            unmoving = direction == "unknown"
            self._mirrored = faces_right(cycle) if unmoving else direction in MIRRORED
        found = found.mirrored() if self._mirrored else found
        if self._source.kind != "folder" and cycle.hidden is None:
            found = replace(found, shown=shown_share(found.cycle))
        self.walked_s = max(self.walked_s, found.end_s)
        self._tally.cycles += 1
        self._tally.rolls_deg[round(found.roll_deg)] += 1
        before = self._latest or self._opening(Walk((), direction), cycle.start_s)
        in_order = sorted([*self._cycles, found], key=lambda each: each.cycle.start_s)
        self._cycles = in_order[-MAX_WALK_CYCLES:]
        self._latest = replace(
            before,
            sequence=before.sequence + 1,
            walk=Walk(behind_wall(self._cycles), before.walk.direction),
            cycles=before.cycles + 1,
            box_xyxy=self._box,
            ended_at=max(self._utc(found.end_s), before.ended_at),
            end_s=None if before.start_s is None else self.walked_s,
            alone=self.alone,
            course=self._course(np.inf),
        )
        return self._latest

    def _clothes_in(self, start_s: float, end_s: float) -> list[Appearance]:
        return [each for time_s, each in self._clothes if start_s <= time_s <= end_s]

    def _pool(self) -> list[Sighting]:
        """Make a cycle of the fragments that go the walk's way in the same clothes."""
        cycles = self._latest.walk.cycles if self._latest else ()
        fragments = self._detector.fragments.take(self._heading.right if cycles else 0)
        if not fragments or len(cycles) >= MAX_WALK_CYCLES:
            return []
        clothes = [self._clothes_in(each[0].time_s, each[-1].time_s) for each in fragments]
        own = self._cycle_clothes if cycles else max(clothes, key=len)
        same = [
            f for f, worn in zip(fragments, clothes, strict=True) if worn and not differ(own, worn)
        ]
        found = pooled(same, cycles[-1].period_s if cycles else None)
        if found is None or (cycles and found.heading.turned_from(self._heading)):
            return []
        return [self._extend(found)]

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
        added = self._pool()
        if self._latest is None:
            return []
        sequence = self._latest.sequence + 1
        course = self._course(next_walk_s)
        last = replace(self._latest, sequence=sequence, last=True, alone=self.alone, course=course)
        self._owned_from_s = min(next_walk_s, self.trail.latest_s)
        self._latest, self.track, self.alone = None, uuid4().hex, True
        return [*added, last]
