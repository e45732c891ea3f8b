"""Several walkers, turns, pauses and things that are not walkers, in generated video."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.synthetic.body import silhouettes
from gaitstream.synthetic.scene import OFFSTAGE, Passage, Scene
from gaitstream.vision import follower
from gaitstream.vision.drops import Drop
from tests.extraction.walks import (
    SLIM,
    SMALL,
    STOUT,
    approach,
    finals,
    likeness,
    sightings_in,
)

RED = {"top": (50, 50, 190), "trousers": (110, 90, 60)}


def run(folder, *passages, fps=25.0, size=SMALL, seconds=None, **options):
    scene = Scene(passages, size=size, fps=fps, seconds=seconds)
    return sightings_in(folder, scene.frames(), fps, **options)


@cache
def true_gei(person):
    return walks_from_masks(silhouettes(person))[0].gei


def who(cycle):
    """Return the person whom a cycle shows, and fail if it is not clearly one of them."""
    scores = {person: likeness(cycle.gei, true_gei(person)) for person in (SLIM, STOUT)}
    assert max(scores.values()) > 0.7
    return max(scores, key=scores.get)


def test_a_walk_is_reported_cycle_by_cycle(tmp_path):
    sightings, tally = run(tmp_path, Passage(SLIM))
    assert [s.sequence for s in sightings] == list(range(len(sightings)))
    assert [s.last for s in sightings] == [False] * (len(sightings) - 1) + [True]
    assert len({(s.track, s.started_at) for s in sightings}) == 1
    last = sightings[-1]
    assert (last.walk.direction, last.alone, last.camera) == ("left", True, "test")
    assert last.cycles == tally.cycles >= 4
    assert last.end_s - last.start_s == pytest.approx(
        (last.ended_at - last.started_at).total_seconds(), abs=1e-3
    )
    for cycle in last.walk.cycles:
        assert who(cycle) is SLIM
        assert cycle.height_px == pytest.approx(120, rel=0.06)
        assert cycle.stride == pytest.approx(Passage(SLIM).speed * SLIM.period_s, rel=0.1)


@pytest.mark.parametrize("fps", [7, 10, 60])
def test_any_frame_rate_gives_the_same_cycles(tmp_path, fps):
    [walk] = finals(run(tmp_path, Passage(STOUT, rightwards=True), fps=fps, size=(360, 200))[0])
    assert walk.walk.direction == "right"
    for cycle in walk.walk.cycles:
        assert cycle.period_s == pytest.approx(STOUT.period_s, rel=0.1)
        assert who(cycle) is STOUT


@pytest.mark.parametrize(
    ("view_deg", "direction"), [(0, "towards"), (180, "away"), (45, "left"), (225, "right")]
)
def test_walkers_are_found_from_any_side(tmp_path, view_deg, direction):
    empty, colours = Scene(size=(400, 300)), Passage(SLIM).colours
    frames = [empty.frame(index / 25) for index in range(200)]
    for index, image in enumerate(frames[100:]):
        approach(image, SLIM, index / 25, view_deg, 9.0, colours)
    [walk] = finals(sightings_in(tmp_path, frames)[0])
    assert walk.walk.direction == direction
    period_s = np.median([cycle.period_s for cycle in walk.walk.cycles])
    assert period_s == pytest.approx(SLIM.period_s, rel=0.1)


def test_a_large_picture_is_searched_less_often_and_loses_no_frame(tmp_path, monkeypatch):
    scene = Scene((Passage(SLIM, height=0.8, floor=0.93),), size=(1280, 720), seconds=4, noise=0)
    frames = list(scene.frames())
    quick, quick_tally = sightings_in(tmp_path, frames)
    monkeypatch.setattr(follower, "SEARCH_S", 0.001)
    full, full_tally = sightings_in(tmp_path, frames)
    assert quick_tally.silhouettes == pytest.approx(full_tally.silhouettes, abs=3)
    assert quick[0].start_s == pytest.approx(full[0].start_s, abs=0.05)
    assert likeness(quick[-1].walk.gei, full[-1].walk.gei) > 0.95


def test_no_cycle_spans_a_u_turn(tmp_path):
    out, back = finals(run(tmp_path, Passage(SLIM, turn_s=3.3))[0])
    assert (out.walk.direction, back.walk.direction) == ("left", "right")
    assert out.end_s <= 4.3 + 0.1
    assert back.start_s >= 4.3 - 0.1
    assert {who(cycle) for walk in (out, back) for cycle in walk.walk.cycles} == {SLIM}


def test_standing_gives_nothing_and_the_walk_goes_on_after_it(tmp_path):
    sightings, tally = run(tmp_path, Passage(STOUT, pause_s=(3.0, 30.0)), fps=10)
    [walk] = finals(sightings)
    assert walk.start_s < 3.0 < 35.0 < walk.end_s
    assert not [each for each in sightings if 4.0 + 0.15 < each.end_s < 34.0]
    assert {who(cycle) for cycle in walk.walk.cycles} == {STOUT}
    assert tally.drops[Drop.STANDING] > 250


def test_walkers_who_cross_keep_their_own_tracks(tmp_path):
    sightings, tally = run(
        tmp_path, Passage(SLIM, floor=0.9, **RED), Passage(STOUT, rightwards=True), size=(640, 200)
    )
    walks = {walk.walk.direction: walk for walk in finals(sightings)}
    assert len(finals(sightings)) == 2
    assert not any(walk.alone for walk in walks.values())
    assert tally.drops[Drop.MERGED] > 0
    for sighting in sightings:
        assert who(sighting.walk.cycles[-1]) is (
            SLIM if sighting.walk.direction == "left" else STOUT
        )


MEETING = Passage(SLIM, turn_s=3.0, **RED), Passage(STOUT, rightwards=True, turn_s=3.0)
MEETING_PX = 2 * round(60 * sum(each.turn_s * each.speed - OFFSTAGE for each in MEETING))
OVERTAKING = Passage(replace(STOUT, period_s=1.5)), Passage(SLIM, start_s=3.2)


@pytest.mark.parametrize(
    ("passages", "width"), [(MEETING, MEETING_PX), (OVERTAKING, 720)], ids=["turn back", "overtake"]
)
def test_no_walk_mixes_two_people(tmp_path, passages, width):
    walks = finals(run(tmp_path, *passages, size=(width, 200))[0])
    people = [{who(cycle) for cycle in walk.walk.cycles} for walk in walks]
    assert all(len(found) == 1 for found in people)
    assert set.union(*people) == {SLIM, STOUT}


@pytest.mark.parametrize("behind_s", [0.15, 0.3])
def test_two_abreast_give_no_cycle(tmp_path, behind_s):
    other = replace(SLIM, girth=1.1)
    pair = Passage(SLIM, floor=0.92), Passage(other, start_s=1 + behind_s, floor=0.86, **RED)
    sightings, tally = run(tmp_path, *pair)
    assert sightings == []
    assert tally.main_drop() in (Drop.SHAPE, Drop.MERGED)


def clock(image, time_s):
    cv2.putText(image, f"12:00:{time_s:05.2f}", (10, 60), cv2.FONT_HERSHEY_SIMPLEX, 2, (0, 0, 0), 5)


def tree(image, time_s):
    sway = round(14 * np.sin(2 * np.pi * time_s / 1.1))
    cv2.line(image, (240, 185), (240 + sway, 90), (30, 50, 70), 12)
    cv2.ellipse(image, (240 + sway, 80), (24, 45), sway, 0, 360, (40, 110, 40), cv2.FILLED)


def water(image, time_s):
    rows, columns = np.mgrid[100:200, 0 : image.shape[1]]
    waves = np.sin(columns / 14 - 6 * time_s) * np.sin(rows / 17 + 2 * time_s)
    image[100:] = (140 + 60 * waves)[..., None]


def car(image, time_s):
    x = round(130 * time_s) - 260
    cv2.rectangle(image, (x, 120), (x + 200, 165), (40, 40, 160), cv2.FILLED)
    cv2.rectangle(image, (x + 50, 90), (x + 150, 120), (40, 40, 160), cv2.FILLED)
    for wheel in (40, 160):
        cv2.circle(image, (x + wheel, 165), 18, (20, 20, 20), cv2.FILLED)


def dummy(image, time_s):
    """A person's shape that glides, as on a trolley or a moving walkway."""
    passage = Passage(SLIM, start_s=0, start_x=0.5)
    shape = np.roll(Scene((passage,), size=SMALL).truth(0.0), round(80 * time_s) - 220, axis=1)
    image[shape > 0] = (60, 50, 40)


@pytest.mark.parametrize("thing", [clock, tree, water, car, dummy])
def test_what_does_not_walk_gives_nothing(tmp_path, thing):
    frames = list(Scene(size=SMALL, seconds=5).frames())
    for index, image in enumerate(frames):
        thing(image, index / 25)
    sightings, tally = sightings_in(tmp_path, frames)
    assert sightings == []
    assert tally.moving or tally.drops
    assert not tally.misses or thing is dummy


def test_only_feet_in_the_zone_count(tmp_path):
    near, far = Passage(SLIM, height=0.4, floor=0.97), Passage(STOUT, height=0.4, floor=0.48)
    sightings, tally = run(tmp_path, near, far, size=(400, 280), zone=[0, 0.7, 1, 1])
    [walk] = finals(sightings)
    assert (who(walk.walk.cycles[0]), walk.alone) == (SLIM, True)
    assert tally.drops[Drop.OUTSIDE] > 50


def test_a_walker_on_an_ignored_screen_is_not_seen(tmp_path):
    real, shown = Passage(SLIM, height=0.4, floor=0.97), Passage(STOUT, height=0.4, floor=0.48)
    sightings, _ = run(tmp_path, real, shown, size=(400, 280), ignore=[[0, 0, 1, 0.5]])
    [walk] = finals(sightings)
    assert who(walk.walk.cycles[0]) is SLIM


def test_narrow_pixels_give_the_same_silhouettes(tmp_path):
    frames = Scene((Passage(STOUT),), size=SMALL).frames()
    squeezed = (cv2.resize(image, (320, 200), interpolation=cv2.INTER_AREA) for image in frames)
    [walk] = finals(sightings_in(tmp_path, squeezed, pixel_aspect=1.5)[0])
    assert {who(cycle) for cycle in walk.walk.cycles} == {STOUT}
