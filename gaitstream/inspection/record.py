"""What `inspect` remembers of a source: a bounded sample, however long the source is."""

from collections import Counter, deque
from dataclasses import dataclass, field
from statistics import median_low

import numpy as np

from gaitstream.extraction.extractor import Observation
from gaitstream.extraction.tally import Tally
from gaitstream.gait.cycles import MIN_FRAMES
from gaitstream.gait.sighting import Sighting
from gaitstream.inspection.annotate import annotated
from gaitstream.inspection.people import People
from gaitstream.inspection.spread import Spread
from gaitstream.settings.camera import ViewOptions
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Frame, Plane
from gaitstream.vision.segmentation.outline import Outline

TRAILS = 8
"""Tracks that fit on one contact sheet."""
TRAIL_FRAMES = 200
"""The latest outlines that are kept of a track: its last four cycles and more."""
GONE_S = 3.0
"""A track that has not been heard of for this long has ended."""
PADDED = 0.15
"""Share of repeated frames from which a recorder added them. A few in dark video only seem so."""
VIEW_PX = 640
"""The longer side of each whole frame on the sheet."""


@dataclass(slots=True)
class Trail:
    """One track."""

    number: int
    first_s: float
    last_s: float = 0.0
    outlines: deque[Outline] = field(default_factory=lambda: deque(maxlen=TRAIL_FRAMES))
    drops: Counter[Drop] = field(default_factory=Counter)
    sighting: Sighting | None = None
    """The latest, if it walked."""

    person: bool = False

    def interest(self) -> tuple[bool, bool, int, int]:
        return self.sighting is not None, self.person, len(self.outlines), self.drops.total()


@dataclass(frozen=True, slots=True)
class WalkFacts:
    """The figures of one finished walk."""

    start_s: float
    cycles: int
    direction: str
    height_px: int
    period_s: float
    alone: bool
    legs_hidden: bool
    partly_hidden: bool
    """By something that came along, or by whatever hid the legs."""


class Record:
    """Give `see` to `extract` as its observer, and `add` each sighting."""

    def __init__(self, options: ViewOptions) -> None:
        self._options = options
        self._trails: dict[int, Trail] = {}
        self._numbers: dict[str, int] = {}
        self.tally = Tally()
        self.walks: list[WalkFacts] = []
        self.views = Spread[Plane](4)
        """Annotated frames in which something was followed."""
        self.first_view: Plane | None = None
        self.people = People()
        self.size = (0, 0)
        self.seconds = 0.0

    @property
    def fps(self) -> float:
        """The true rate: repeated frames do not count."""
        return self.stated_fps * (1 - self.tally.repeated if self.padded else 1)

    @property
    def padded(self) -> bool:
        return self.tally.repeated > PADDED

    @property
    def stated_fps(self) -> float:
        return (self.tally.frames - 1) / self.seconds if self.seconds else 0.0

    @property
    def roll_deg(self) -> int:
        """How far the picture is turned anticlockwise, by most cycles."""
        return median_low(list(self.tally.rolls_deg.elements()) or [0])

    @property
    def camera_height_m(self) -> float | None:
        return self.people.camera_height_m(self.roll_deg)

    @property
    def trails(self) -> list[Trail]:
        """The tracks most worth showing, in order of time."""
        best = sorted(self._trails.values(), key=Trail.interest, reverse=True)[:TRAILS]
        shown = (trail for trail in best if len(trail.outlines) >= MIN_FRAMES)
        return sorted(shown, key=lambda trail: trail.number)

    def see(self, frame: Frame, tracks: list[Observation]) -> None:
        self.size, self.seconds = (frame.luma.shape[1], frame.luma.shape[0]), frame.time_s
        if self.first_view is None:
            self.first_view = annotated(frame, tracks, self._options, VIEW_PX)
        in_view = any(seen.outline or seen.drop not in (None, Drop.AT_SIDE) for seen in tracks)
        if in_view and self.views.wants_next():
            self.views.add(annotated(frame, tracks, self._options, VIEW_PX))
        self.people.see(tracks)
        for seen in tracks:
            self._follow(seen, frame.time_s)

    def add(self, sighting: Sighting) -> None:
        if trail := self._trails.get(self._numbers.get(sighting.track, 0)):
            trail.sighting = sighting
        if sighting.last:
            cycles = sighting.walk.cycles
            hidden = [cycle.hidden for cycle in cycles if cycle.hidden is not None]
            facts = WalkFacts(
                start_s=round(
                    cycles[0].start_s if sighting.start_s is None else sighting.start_s, 2
                ),
                cycles=sighting.cycles,
                direction=sighting.walk.direction,
                height_px=round(float(np.median([cycle.height_px for cycle in cycles]))),
                period_s=round(float(np.median([cycle.period_s for cycle in cycles])), 2),
                alone=sighting.alone,
                legs_hidden=any(mask[-1].all() for mask in hidden),
                partly_hidden=bool(hidden),
            )
            self.walks.append(facts)

    def _follow(self, seen: Observation, time_s: float) -> None:
        if seen.number not in self._trails:
            self._forget(time_s)
            self._trails[seen.number] = Trail(seen.number, time_s)
        self._numbers[seen.track] = seen.number
        trail = self._trails[seen.number]
        if seen.began_as and (stub := self._trails.pop(seen.began_as, None)):
            trail.outlines += stub.outlines
            trail.drops += stub.drops
        trail.last_s, trail.person = time_s, seen.person
        if seen.outline:
            trail.outlines.append(seen.outline)
        if seen.drop:
            trail.drops[seen.drop] += 1

    def _forget(self, time_s: float) -> None:
        gone = [trail for trail in self._trails.values() if time_s - trail.last_s > GONE_S]
        for trail in sorted(gone, key=Trail.interest, reverse=True)[TRAILS:]:
            del self._trails[trail.number]
        self._numbers = {track: n for track, n in self._numbers.items() if n in self._trails}
