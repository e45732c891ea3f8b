"""A person who passes and gives no walk is reported once, with the true reason."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import write_video
from gaitstream.video.source import source_from
from tests.extraction.walks import SLIM
from tests.vision import faults
from tests.vision.filming import pictures

SIZE = (320, 200)
WALK = Passage(SLIM)


def unchanged(image, _):
    return image


def scene_of(*passages, **options):
    return Scene(passages, SIZE, **options)


def misses_in(folder, scene, fault=unchanged, fps=None):
    frames = (np.ascontiguousarray(image) for _, image in pictures(scene, fault))
    source = source_from(str(write_video(folder / "a.mp4", frames, fps or scene.fps)), Settings())
    misses, tally = [], Tally()
    assert not list(extract(source, Settings(), on_miss=misses.append, tally=tally))
    return misses, tally


CASES = {
    "too_brief": (scene_of(replace(WALK, start_s=3), seconds=4.4),),
    "too_small": (scene_of(replace(WALK, height=0.16), seconds=6),),
    "feet_cut_off": (scene_of(replace(WALK, floor=1.2)),),
    "head_cut_off": (scene_of(replace(WALK, floor=0.48)),),
    "legs_hidden": (scene_of(WALK), faults.in_front(np.s_[116:])),
    "sideways": (scene_of(WALK), lambda image, _: np.rot90(image)),
    "too_fast": (scene_of(WALK, fps=10), unchanged, 25),
    "low_frame_rate": (Scene((WALK,), (480, 200), fps=3),),
}


@pytest.mark.parametrize("reason", CASES)
def test_one_miss_gives_the_cause(tmp_path, reason):
    [miss], tally = misses_in(tmp_path, *CASES[reason])
    assert miss.reason == reason
    assert miss.input == str(tmp_path / "a.mp4")
    assert 0 < miss.start_s < miss.end_s
    assert miss.message.lower() == tally.why_nothing().lower() + "."


def test_two_who_overlap_throughout_are_two_misses(tmp_path):
    pair = scene_of(replace(WALK, floor=0.92), replace(WALK, start_s=1.25, floor=0.86))
    (left, right), tally = misses_in(tmp_path, pair)
    assert tally.misses == {"with_others": 2}
    assert left.track != right.track
    assert left.box_xyxy[2] == right.box_xyxy[0]


@pytest.mark.parametrize(
    ("reason", "fault"),
    [("feet_cut_off", lambda image, _: image[:88]), ("legs_hidden", faults.in_front(np.s_[88:]))],
)
def test_a_head_and_shoulders_are_known_by_their_bob(tmp_path, reason, fault):
    scene = Scene((replace(WALK, height=0.8, floor=0.95),), (480, 220))
    [miss], _ = misses_in(tmp_path, scene, fault)
    assert miss.reason == reason
    assert miss.box_xyxy[3] - miss.box_xyxy[1] > 40


def test_a_walker_whose_upper_half_is_lost_in_clutter_is_known_by_their_feet(tmp_path):
    scene = scene_of(WALK)

    def shapeless(image, time_s):
        x, y, width, height = cv2.boundingRect(scene.truth(time_s)[:110])
        corners = (x + width // 2 - 40, y), (x + width // 2 + 40, y + height)
        return cv2.rectangle(image, *corners, (40, 90, 40), cv2.FILLED) if width else image

    [miss], _ = misses_in(tmp_path, scene, shapeless)
    assert miss.reason == "poor_outline"


def test_someone_who_steps_in_stands_and_goes_back_is_one_miss(tmp_path):
    passage = replace(WALK, start_s=4, pause_s=(1.3, 15), turn_s=1.3)
    [miss], _ = misses_in(tmp_path, scene_of(passage, fps=10))
    assert miss.reason == "not_walking"
    assert miss.end_s - miss.start_s > 15


def test_someone_who_stays_is_reported_without_waiting_for_them_to_leave(tmp_path):
    passage = replace(WALK, start_s=4, pause_s=(1.3, 99))
    [miss], _ = misses_in(tmp_path, scene_of(passage, fps=6, seconds=55))
    assert miss.end_s < 51


@pytest.mark.parametrize("fault", [faults.rain_at_night, faults.headlights, faults.dim_until(2)])
def test_weather_and_light_are_nobody(tmp_path, fault):
    assert misses_in(tmp_path, scene_of(seconds=5), fault)[0] == []
