"""Advice on a camera's placement, from what became of its frames."""

from statistics import median

from gaitstream.inspection.record import Record
from gaitstream.vision.drops import Drop
from gaitstream.vision.follower import MAX_WALKERS
from gaitstream.vision.segmentation.framing import MIN_HEIGHT_PX

GOOD_HEIGHT_PX = 100
"""From here on a silhouette is scaled down to its final size, which smooths its edge."""
GOOD_FPS = 10
"""Below this a step has under five frames, and the GEI depends on where they fall."""
NOTABLE = 0.2
"""A reason is worth advice when it has this share of the drops, and of the silhouettes."""

REMEDIES = {
    Drop.BLANK: "Most masks are blank or all white. A walker must be light on a dark ground.",
    Drop.DISTURBED: "The whole picture keeps changing. Steady the camera and lock its exposure.",
    Drop.CROWD: f"Over {MAX_WALKERS} bodies are in view. Watch a quieter spot, or add `ignore`.",
    Drop.OUTSIDE: "Most movement is outside the zone. The zone must hold the walkers' feet.",
    Drop.AT_SIDE: "Walkers are never wholly in the picture. Move back or zoom out.",
    Drop.HEAD_CUT: "Heads are cut off. Tilt the camera up, or move it back.",
    Drop.FEET_CUT: "Feet are cut off. Tilt the camera down, or move it back.",
    Drop.MERGED: "Walkers often overlap. Watch a spot where people pass one at a time.",
    Drop.SHAPE: (
        "Much of what moves is not shaped like one person. If people are meant, look at the "
        "silhouettes for shadows, and check `rotation` and `pixel_aspect`. If not, add `ignore`."
    ),
    Drop.STANDING: "Much of the time nobody walks straight on. Avoid doors, corners and desks.",
    Drop.NOT_WALKING: "Things move with no legs swinging. Check that nothing hides people's legs.",
    Drop.SHORT: "Walkers are in view for under one cycle. Cover at least 4 m of their path.",
}
USUAL = (Drop.BLANK, Drop.OUTSIDE, Drop.AT_SIDE, Drop.SHORT)
"""A good camera has these too, so they get advice only when there was no walk."""


def advise(record: Record) -> list[str]:
    """Return what to change, or one line that says nothing needs changing."""
    tally = record.tally
    if not tally.moving and not tally.drops:
        return ["Nothing moved. Have someone walk through the view, and look again."]
    advice = [*_on_size(record), *_on_drops(record), *_on_walks(record)]
    if 0 < record.fps < GOOD_FPS - 0.5:
        advice.append(f"The frame rate is too low at {record.fps:.0f} fps. Use {GOOD_FPS} or more.")
    return advice or ["The placement is good." if tally.walks else "Nobody walked."]


def _on_size(record: Record) -> list[str]:
    if record.walks:
        heights = [walk.height_px for walk in record.walks]
    elif record.tally.main_drop() == Drop.TOO_SMALL:
        heights = record.heights.items or [0]
    else:
        return []
    height = round(median(heights))
    if height >= min(GOOD_HEIGHT_PX, record.size[1]) and record.walks:
        return []
    size = f"{height} pixels" if height else f"under {MIN_HEIGHT_PX // 2} pixels"
    return [
        f"Walkers are too small: {size} tall. Aim for {GOOD_HEIGHT_PX} or more "
        f"({MIN_HEIGHT_PX} is the least). Move closer, zoom in or use the camera's main stream."
    ]


def _on_drops(record: Record) -> list[str]:
    tally = record.tally
    main = None if tally.walks else tally.main_drop()
    notable = NOTABLE * max(tally.silhouettes, tally.drops.total())
    return [
        REMEDIES[drop]
        for drop, count in tally.drops.most_common()
        if drop in REMEDIES and (drop == main or (drop not in USUAL and count > notable))
    ]


def _on_walks(record: Record) -> list[str]:
    walks, advice = record.walks, []
    if sum(walk.direction in ("towards", "away") for walk in walks) > len(walks) / 2:
        advice.append("Walkers are seen from the front or back. A side view shows more of a gait.")
    if walks and median(walk.cycles for walk in walks) < 3:
        advice.append("Walks last under two full cycles. Cover more of the path for surer names.")
    return advice
