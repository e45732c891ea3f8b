"""Advice on a camera's placement, from what became of the people who passed it."""

from statistics import median

from gaitstream.gait.miss import EXPLANATIONS, MissReason, sentence
from gaitstream.inspection.record import Record
from gaitstream.vision.segmentation.framing import MIN_HEIGHT_PX

GOOD_HEIGHT_PX = 100
"""From here on a silhouette is scaled down to its final size, which smooths its edge."""
GOOD_FPS = 10
"""Below this a step has under five frames, and the GEI depends on where they fall."""
HIGH_M = 3.5
"""From higher up, the trunk hides much of the legs of anyone within about 6 m."""
NOTABLE = 0.15
"""A fault is worth advice when it has this share of the people, or of their outlines."""
KEYFRAME_S = 2.5
"""A longer wait for the first keyframe is worth advice."""


def advise(record: Record) -> list[str]:
    """Return what to change, or one line that says nothing needs changing."""
    tally = record.tally
    advice = [*_on_size(record), *_on_misses(record), *_on_walks(record), *_on_video(record)]
    if not tally.walks and not tally.misses:
        return [sentence(tally.why_nothing()), *advice]
    return advice or ["The placement is good."]


def _on_size(record: Record) -> list[str]:
    walks, height = record.walks, record.people.height_px
    height = round(median(walk.height_px for walk in walks)) if walks else height
    if height is None or height >= min(GOOD_HEIGHT_PX, record.size[1]):
        return []
    if not walks and "too_small" not in record.tally.misses:
        return []
    return [
        f"Walkers are too small: {height} pixels tall. Aim for {GOOD_HEIGHT_PX} or more "
        f"({MIN_HEIGHT_PX} is the least). Move closer, zoom in or use the camera's main stream."
    ]


def _on_misses(record: Record) -> list[str]:
    tally = record.tally
    people = tally.walks + tally.misses.total()
    if tally.misses.total() < NOTABLE * people:
        return []
    told: tuple[MissReason, ...] = ("too_small",) if _on_size(record) else ()
    return [
        f"{count} of {people} gave no walk: {EXPLANATIONS[reason]}."
        for index, (reason, count) in enumerate(tally.misses.most_common())
        if reason not in told and (index == 0 or count >= NOTABLE * people)
    ]


def _on_walks(record: Record) -> list[str]:
    walks, people, advice = record.walks, record.people, []
    explained = walks and all(walk.partly_hidden for walk in walks)
    if (
        not explained
        and people.poor_share > NOTABLE
        and (walks or "poor_outline" in record.tally.misses)
    ):
        advice.append(
            f"{people.poor_share:.0%} of people's outlines are poor. Look on the sheet for "
            "shadows, reflections, lost limbs or things in front. Light the path or aim elsewhere."
        )
    if sum(walk.legs_hidden for walk in walks) > NOTABLE * len(walks):
        advice.append("Walkers' legs are hidden. Aim at a stretch with nothing in front of it.")
    elif sum(walk.partly_hidden for walk in walks) > NOTABLE * len(walks):
        advice.append("Something led or pushed hides part of the walkers. Enrol them without it.")
    if (record.camera_height_m or 0) > HIGH_M:
        advice.append("The camera looks down from high up. At 1 to 2.5 m it sees more of the legs.")
    if sum(walk.direction in ("towards", "away") for walk in walks) > len(walks) / 2:
        advice.append("Walkers are seen from the front or back. A side view shows more of a gait.")
    if walks and median(walk.cycles for walk in walks) < 3:
        advice.append("Walks last under two full cycles. Cover more of the path for surer names.")
    return advice


def _on_video(record: Record) -> list[str]:
    advice = []
    if 0 < record.fps < GOOD_FPS - 0.5:
        advice.append(f"The frame rate is too low at {record.fps:.0f} fps. Use {GOOD_FPS} or more.")
    if record.tally.reading.before_keyframe > KEYFRAME_S * record.stated_fps > 0:
        advice.append(
            "It had to wait for a keyframe. Set the camera's keyframe (I-frame) interval to 1 s, "
            "and turn any smart codec off."
        )
    return advice
