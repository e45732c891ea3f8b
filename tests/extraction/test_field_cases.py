"""One passage gives one walk, as like the clean one as can be, whatever the scene does to it."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pytest

from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from tests.extraction.walks import SLIM, STOUT, approach, finals, likeness, sightings_in
from tests.vision import faults
from tests.vision.filming import pictures

SIZE = (340, 220)
PASSAGE = Passage(SLIM, start_s=0.8, height=0.5, floor=0.68)
SCENE = Scene((PASSAGE,), SIZE)
DOG = (
    [(0.15, 0.2), (0.15, 0.33), (0.5, 0.33), (0.58, 0.42), (0.66, 0.33), (0.52, 0.2)],
    [(0.17, 0.2), (0.14, 0), (0.19, 0), (0.23, 0.2)],
    [(0.45, 0.2), (0.48, 0), (0.53, 0), (0.51, 0.2)],
)
PRAM = (
    [(0, 0.68), (0.42, 0.5), (0.42, 0.46), (0, 0.64)],
    [
        (0.4, 0.52),
        (0.9, 0.52),
        (0.8, 0.25),
        (0.85, 0),
        (0.72, 0),
        (0.62, 0.25),
        (0.45, 0),
        (0.4, 0),
    ],
)
SUITCASE = ([(-0.02, 0.5), (-0.27, 0.38), (-0.45, 0.45), (-0.62, 0.08), (-0.45, 0), (-0.27, 0.35)],)


def one_walk(scene=SCENE, fault=lambda image, _: image):
    with TemporaryDirectory() as folder:
        frames = (image for _, image in pictures(scene, fault))
        sightings, tally = sightings_in(Path(folder), frames, scene.fps)
    [last] = finals(sightings)
    assert not tally.misses
    assert last.alone
    return last.walk


clean = cache(one_walk)


def assert_like_clean(walk, least=0.82):
    shown = ~np.any([c.hidden for c in walk.cycles if c.hidden is not None] or [False], axis=0)
    assert likeness(walk.gei * shown, clean().gei * shown) > least
    for cycle in walk.cycles:
        assert cycle.height_px == pytest.approx(clean().cycles[0].height_px, rel=0.03)


CASES = {
    "floodlight": faults.dim_until(2.0),
    "a pool of light": faults.dim_until(2.0, faults.pool_of_light(SIZE)),
    "a door opens": faults.dim_until(2.0, np.indices(SIZE[::-1])[1] < 150),
    "lights fade": faults.lights(2.0, 0.4),
    "headlights": faults.headlights,
    "rain at night": faults.rain_at_night,
    "sun": faults.sun(SCENE),
    "polished floor": faults.polished_floor(SCENE),
    "posts": faults.in_front(*(np.s_[:, x : x + 11] for x in (70, 165, 260))),
    "a pillar": faults.in_front(np.s_[:, 140:200]),
    "not level": faults.rolled(10),
}


@pytest.mark.parametrize("case", CASES)
def test_the_walk_is_whole(case):
    walk = one_walk(SCENE, CASES[case])
    assert all(cycle.hidden is None for cycle in walk.cycles)
    assert_like_clean(walk)


@pytest.mark.parametrize("columns", [(130, 200), (150, 215)])
def test_the_last_foot_to_go_behind_a_pillar_does_not_lead_the_track_out_of_the_picture(columns):
    scene = Scene((replace(PASSAGE, floor=0.95, height=0.55),), SIZE)
    assert len(one_walk(scene, faults.in_front(np.s_[:, slice(*columns)])).cycles) > 1


def in_depth(folder, view_deg, fault=lambda image, truth: image):
    """Return the walk of someone who comes nearer or goes away, after half a second of nobody."""
    empty, frames = Scene(size=SIZE), []
    for time_s in np.arange(0, 4.6, 1 / 25).tolist():
        image, truth = empty.frame(time_s), np.zeros(SIZE[::-1], np.uint8)
        if time_s > 0.5:
            approach(image, SLIM, time_s, view_deg, 9, PASSAGE.colours)
            approach(truth, SLIM, time_s, view_deg, 9)
        frames.append(fault(image, truth))
    [last] = finals(sightings_in(folder, frames)[0])
    return last.walk


def test_someone_who_walks_away_for_most_of_the_opening_is_not_taken_for_the_scene(tmp_path):
    walk = in_depth(tmp_path, 180)
    assert len(walk.cycles) >= 3
    for cycle in walk.cycles:
        assert likeness(cycle.gei, walk.cycles[0].gei) > 0.85


def test_a_case_beside_someone_who_comes_nearer_is_marked_hidden(tmp_path):
    def with_case(image, truth):
        x, y, width, height = cv2.boundingRect(truth)
        corners = np.array([(0.12, 0.52), (0.45, 0.95)]) * height + (x + width / 2, y)
        return cv2.rectangle(image, *corners.astype(int).tolist(), (40, 40, 120), cv2.FILLED)

    assert all(cycle.hidden[40:60].any() for cycle in in_depth(tmp_path, 0, with_case).cycles)


def test_a_diagonal_walk_behind_a_pillar_is_one_walk(tmp_path):
    walk = in_depth(tmp_path, 45, faults.in_front(np.s_[:, 150:195]))
    assert walk.cycles[0].start_s < 1 < 2.3 < walk.cycles[-1].start_s


def test_five_frames_a_second():
    walk = one_walk(replace(SCENE, fps=5))
    assert_like_clean(walk, 0.75)


def test_stretches_between_stops_are_pooled_though_none_is_a_cycle():
    passage = replace(PASSAGE, start_s=5, start_x=0.85, pause_s=(0.7, 12))
    walk = one_walk(Scene((passage,), SIZE, fps=12.5, seconds=18.4))
    assert len(walk.cycles) == 1
    assert_like_clean(walk, 0.78)


@pytest.mark.parametrize("rightwards", [False, True])
@pytest.mark.parametrize(
    ("shapes", "side"), [(DOG, 0), (PRAM, 0), (SUITCASE, 1)], ids=["dog", "pram", "suitcase"]
)
def test_what_comes_along_is_marked_hidden_and_the_rest_is_kept(shapes, side, rightwards):
    scene = Scene((replace(PASSAGE, rightwards=rightwards),), SIZE)
    walk = one_walk(scene, faults.comes_along(scene, *shapes))
    for cycle in walk.cycles:
        halves = np.hsplit(cycle.hidden, 2)
        assert halves[side][40:].mean() > 0.3
        assert halves[1 - side].mean() < 0.05
        assert not (cycle.silhouettes & cycle.hidden).any()
    assert_like_clean(walk, 0.75)


@pytest.mark.parametrize("share", [0.14, 0.25])
def test_shins_behind_a_wall_are_marked_hidden(share):
    walk = one_walk(SCENE, faults.in_front(np.s_[round(SIZE[1] * (0.68 - 0.5 * share)) :]))
    row = round(64 * (1 - share))
    for cycle in walk.cycles:
        assert cycle.hidden[row + 3 :].all()
        assert not cycle.hidden[: row - 6].any()
        assert cycle.height_px == pytest.approx(clean().cycles[0].height_px, rel=0.1)
    recogniser = fit_recogniser(
        [EnrolledWalk("other", clean(Scene((replace(PASSAGE, person=STOUT),), SIZE)))],
        Settings().recognition,
    )
    assert recogniser.judge([walk])[0].reason == "legs_hidden"
    assert likeness(walk.gei[:42], clean().gei[:42]) > 0.8


@pytest.mark.parametrize(
    "other",
    [
        {"top": (60, 60, 200), "trousers": (150, 150, 150)},
        {"person": STOUT, "height": 0.42},
    ],
    ids=["other clothes", "other height"],
)
def test_another_person_who_comes_out_from_behind_a_pillar_is_another_walk(tmp_path, other):
    first = replace(PASSAGE, start_s=0.2)
    second = replace(first, start_s=3.0, start_x=0.49, **other)
    scenes, pillar = [Scene((each,), (520, 220)) for each in (first, second)], np.s_[:, 215:300]
    times_s = np.arange(160) / 25
    frames = (faults.in_front(pillar)(scenes[t >= 3.0].frame(t), t) for t in times_s.tolist())
    before, after = finals(sightings_in(tmp_path, frames)[0])
    assert before.end_s < 3.0 < after.start_s
