"""Follow blobs from frame to frame, and tell when two bodies share one.

A track that cannot be sure whom it follows ends, since a new track costs a second's delay and a
swap costs a wrong name.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gaitstream.vision import boxes
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Box

SETTLE_S = 0.4
"""A younger track may be a flicker or a loose limb, so nothing counts as merging with it."""
LOST_S = 0.6
"""A track that is seen nowhere for this long has left. It outlasts passing behind a post."""
SMOOTH_S = 0.5
"""Velocity and height are averaged over about one step."""
MOVING = 0.05
"""Body heights a second. A slower track is at rest."""
MIN_OVERLAP = 0.1
"""Intersection over union from which a blob can continue a track."""
HIDDEN = 0.35
"""A track with this share of its expected box in another's blob has merged with it."""
PEER = 0.55
"""A blob under this share of a body's height is a part or a speck, not a second body."""
SLIM = 0.2
"""Width over height of the slimmest body. A slimmer blob is one side of a body behind a post."""
PART_REACH = 0.12
"""Body heights round a track's expected box in which a loose blob may be part of it."""
MOSTLY = 0.7
"""Share of the loose blob that must lie there."""
DIVIDED_S = 0.35
"""A post divides a body for less than this. What stays divided for longer is two people."""
CROSSING_S = 2.0
"""Two walkers who pass each other are apart again by then. After longer, either may be either."""
CROSSING_SPEED = 0.6
"""Body heights a second between two walkers, below which their paths do not tell them apart."""
SAME_HEIGHT = 0.2
"""Share by which a walker's height in the picture may differ after a crossing."""


@dataclass(slots=True, eq=False)
class Track:
    """One moving thing."""

    box: Box
    """Where it was last seen apart from the others."""
    born_s: float
    seen_s: float
    height: float
    velocity: tuple[float, float] = (0.0, 0.0)
    """Pixels a second."""
    merged_s: float | None = None
    """When it last shared a blob with another track, if it has not been seen apart since."""
    crowded: bool = False
    """Another body reaches into its box in this frame."""
    doubtful: bool = False
    """It merged with someone going the same way, so it ends when they part."""
    cut_s: float = -math.inf
    """When it was last cut out."""
    fault: Drop | None = None
    """Why that gave no whole body."""
    bulky: bool = False
    """Its latest outline was too solid to be a walker's."""
    person_s: float = -math.inf
    """When it last moved as a person does, as whoever reads its outlines has noted."""
    whole_s: float = -math.inf
    """When its blob was last in one piece."""

    @property
    def moves(self) -> bool:
        return abs(complex(*self.velocity)) > MOVING * self.height

    def expected(self, time_s: float) -> Box:
        elapsed_s = time_s - self.seen_s
        return boxes.moved(self.box, self.velocity[0] * elapsed_s, self.velocity[1] * elapsed_s)

    def see(self, box: Box, now: float) -> None:
        elapsed_s, old = now - self.seen_s, self.box
        share = min(1.0, elapsed_s / min(SMOOTH_S, now - self.born_s))
        across = (box[0] + box[2] - old[0] - old[2]) / 2 / elapsed_s
        down = (box[1] + box[3] - old[1] - old[3]) / 2 / elapsed_s
        x, y = self.velocity
        self.velocity = x + share * (across - x), y + share * (down - y)
        self.height += share * (boxes.height(box) - self.height)
        self.box, self.seen_s, self.merged_s = box, now, None


class Tracker:
    """Keeps a track for each blob at least `min_height` pixels tall."""

    def __init__(self, min_height: int) -> None:
        self._min_height = min_height
        self.tracks: list[Track] = []

    def reset(self) -> None:
        self.tracks = []

    def update(self, blobs: Sequence[Box], now: float) -> list[Track]:
        """Return the tracks that go on. Those with a blob of their own have `seen_s` of now."""
        expected = {track: track.expected(now) for track in self.tracks}
        owners = _match(expected, blobs)
        groups = _merges(expected, owners, blobs, now)
        loose = [blob for blob in blobs if blob not in owners and blob not in groups]
        alive = [track for group in groups.values() for track in _share(group, now)]
        for blob, track in owners.items():
            if blob in groups:
                continue
            near = [part for part in loose if _is_near(part, expected[track], track.height)]
            parts = [part for part in near if not _two_bodies(part, blob)]
            if parts == near:
                track.whole_s = now
            elif now - track.whole_s <= DIVIDED_S and track.merged_s is None:
                parts = near
            whole = boxes.union([blob, *parts])
            if _continues(track, whole, loose, now):
                loose = [part for part in loose if part not in parts]
                track.see(whole, now)
                alive.append(track)
            else:
                loose.append(blob)
        placed = {*owners.values(), *(track for group in groups.values() for track in group)}
        alive += [track for track in self.tracks if track not in placed and _waits(track, now)]
        tall = [blob for blob in loose if boxes.height(blob) >= self._min_height]
        self.tracks = alive + [Track(blob, now, now, boxes.height(blob)) for blob in tall]
        self._mark_crowded(list(groups), now)
        return self.tracks

    def _mark_crowded(self, merged: list[Box], now: float) -> None:
        settled = [track for track in self.tracks if track.seen_s == now > track.born_s + SETTLE_S]
        for track in self.tracks:
            others = merged + [other.box for other in settled if other is not track]
            track.crowded = track.merged_s is not None or any(
                boxes.shared(track.box, other) and boxes.height(other) > PEER * track.height
                for other in others
            )


def _match(expected: dict[Track, Box], blobs: Sequence[Box]) -> dict[Box, Track]:
    """Pair the best overlaps first. A pair that is in doubt is a merge, so no more is needed."""
    pairs = [
        (overlap * min(1.0, 0.3 + (track.seen_s - track.born_s) / SETTLE_S), blob, track)
        for track, box in expected.items()
        for blob in blobs
        if (overlap := _fit(track, box, blob)) >= MIN_OVERLAP
    ]
    owners: dict[Box, Track] = {}
    for _, blob, track in sorted(pairs, key=lambda pair: -pair[0]):
        if blob not in owners and track not in owners.values():
            owners[blob] = track
    return owners


def _fit(track: Track, expected: Box, blob: Box) -> float:
    """Someone who stops short is where they were, and not where they were expected."""
    stopped = 0.0 if track.merged_s is not None else boxes.overlap(track.box, blob) / 4
    return max(boxes.overlap(expected, blob), stopped)


def _merges(
    expected: dict[Track, Box], owners: dict[Box, Track], blobs: Sequence[Box], now: float
) -> dict[Box, list[Track]]:
    """Return each blob that holds several tracks."""
    groups: dict[Box, list[Track]] = {}
    whole = {track for blob, track in owners.items() if boxes.height(blob) > PEER * track.height}
    for track, box in expected.items():
        if track in whole or track.seen_s - track.born_s < SETTLE_S or not blobs:
            continue
        blob = max(blobs, key=lambda blob: boxes.shared(box, blob))
        owner = owners.get(blob, track)
        inside = boxes.shared(box, blob) > HIDDEN * boxes.area(box)
        if inside and owner is not track and track.height > PEER * owner.height:
            groups.setdefault(blob, [owner]).append(track)
    hidden = {track for group in groups.values() for track in group[1:]}
    for blob in [blob for blob, track in owners.items() if track in hidden]:
        del owners[blob]
    return groups


def _share(group: list[Track], now: float) -> list[Track]:
    """Let the tracks of one blob coast, and return those that still may."""
    for track in group:
        track.merged_s = now
        track.doubtful |= any(
            abs(complex(*track.velocity) - complex(*other.velocity)) < CROSSING_SPEED * track.height
            for other in group
            if other is not track
        )
    return [track for track in group if now - track.seen_s <= CROSSING_S]


def _waits(track: Track, now: float) -> bool:
    if track.merged_s is not None:
        return now - track.merged_s <= LOST_S / 3
    return now - track.seen_s <= (LOST_S if track.seen_s - track.born_s >= SETTLE_S else LOST_S / 3)


def _is_near(part: Box, expected: Box, height: float) -> bool:
    """Say whether `part` may be a head, a leg or a side that contrast or a post has cut off."""
    reach = boxes.grown(expected, PART_REACH * height, PART_REACH * height)
    return boxes.shared(part, reach) > MOSTLY * boxes.area(part)


def _two_bodies(a: Box, b: Box) -> bool:
    """Say whether two blobs stand side by side, each too large to be a part of the other."""
    narrower = min(boxes.width(a), boxes.width(b))
    shorter, taller = sorted((boxes.height(a), boxes.height(b)))
    beside = min(a[2], b[2]) - max(a[0], b[0]) < narrower / 2
    return beside and shorter > max(PEER * taller, 1.3 * narrower) and narrower > SLIM * shorter


def _continues(track: Track, box: Box, loose: Sequence[Box], now: float) -> bool:
    """Say whether `box` is surely the track's own, after a merge or when its blob has divided."""
    before = track.expected(now)
    if track.merged_s is not None:
        return not track.doubtful and abs(boxes.height(box) / track.height - 1) < SAME_HEIGHT
    return not any(
        boxes.shared(other, before) > HIDDEN * boxes.area(other) and _two_bodies(other, box)
        for other in loose
    )
