"""What becomes background, what does not, and how the model recovers."""

import cv2
import numpy as np
import pytest

from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.segmentation.segmenters import segmenter_for
from tests.vision import faults
from tests.vision.filming import box_of, empty, frame_of, moving_times, overlaps, walk, watch


def test_a_walker_in_the_first_frame_leaves_no_ghost():
    scene = walk(start_s=0, start_x=0.8)
    shots = watch(scene)
    assert overlaps(shots, scene.truth).min() > 0.8
    assert max(moving_times(shots)) < scene.leaves_s(scene.passages[0])


def test_the_ghost_of_someone_who_stood_through_the_opening_soon_goes():
    scene = walk(start_s=0, start_x=0.85, pause_s=(0, 5))
    later = [shot for shot in watch(scene) if shot.time_s > 6.8]
    assert overlaps(later, scene.truth).min() > 0.8


def test_what_was_just_learnt_gives_way_at_once_even_under_a_tracked_box():
    def poster(image, time_s):
        if time_s >= 5:
            image[70:110, 90:150] = 110 if time_s < 12 else 20
        return image

    shots = watch(empty(16), poster, lambda time_s: [(80, 60, 160, 120)] * (time_s >= 12))
    assert 12.5 < max(moving_times(shots)) < 13.5


def test_a_protected_person_is_never_learnt():
    scene = walk(seconds=25, fps=4, start_s=4, pause_s=(2, 30))
    shots = watch(scene, protect=lambda time_s: [box_of(scene.truth(time_s))])
    assert overlaps(shots[-5:], scene.truth).min() > 0.8


@pytest.mark.parametrize("fps", [12.5, 1])
def test_a_moved_chair_becomes_background_at_any_frame_rate(fps):
    moved = faults.chair(lambda time_s: 60 if time_s < 5 else 200)
    times = moving_times(watch(empty(15, fps=fps), moved))
    assert times[0] == pytest.approx(5, abs=0.1)
    assert 10 <= times[-1] <= 13


@pytest.mark.parametrize("over_s", [1e-6, 0.4])
@pytest.mark.parametrize("switch", [faults.lights, faults.infrared])
def test_a_switch_of_light_is_over_within_two_seconds(switch, over_s):
    scene = walk(start_s=7)
    shots = watch(scene, switch(5, over_s))
    assert not [time_s for time_s in moving_times(shots) if 6.5 < time_s < 7]
    assert overlaps(shots, scene.truth).min() > 0.75


def test_the_background_survives_broken_frames_in_mid_walk():
    scene = walk()
    shots = watch(scene, lambda image, t: np.full_like(image, 128) if 2.3 < t < 2.6 else image)
    assert all(shot.movement.disturbed for shot in shots if 2.3 < shot.time_s < 2.6)
    assert overlaps([shot for shot in shots if shot.time_s > 2.6], scene.truth).min() > 0.8


def test_drifting_exposure_is_followed():
    scene = walk(start_s=5)
    shots = watch(scene, faults.exposure_drift)
    assert min(moving_times(shots)) > 5
    assert overlaps(shots, scene.truth).min() > 0.8


@pytest.mark.parametrize(("size", "share"), [((320, 180), 0.006), ((1280, 720), 0.003)])
def test_a_shaking_camera_is_followed(size, share):
    scene, shake = walk(seconds=5.5, size=size, fps=8, start_s=3), faults.shake(share)
    shots = watch(scene, shake, opening_s=2)
    assert not any(shot.movement.disturbed for shot in shots)
    assert sum(time_s < 3 for time_s in moving_times(shots)) <= 2
    assert np.median(overlaps(shots, lambda time_s: shake(scene.truth(time_s), time_s))) > 0.8


def test_a_camera_that_is_turned_works_again_within_two_seconds():
    shots = watch(
        empty(9), lambda image, time_s: np.roll(image, (25, 70), (0, 1)) if time_s > 5 else image
    )
    assert max(moving_times(shots), default=0) < 7


def test_restless_leaves_are_learnt_as_noise():
    rng = np.random.default_rng(0)

    def leaves(image, _):
        image[20:70, 30:110] = cv2.resize(rng.uniform(60, 130, (12, 20)), (80, 50))[..., None]
        return image

    assert sum(time_s > 12 for time_s in moving_times(watch(empty(16), leaves))) <= 2


def test_has_motion_sees_half_a_walker_and_learns_nothing():
    scene = walk(start_s=5, start_x=1.0)
    asked, unasked = AdaptiveModel(), AdaptiveModel()
    for model in (asked, unasked):
        model.prime([frame_of(scene.frame(time_s), time_s) for time_s in range(5)])
    assert not asked.has_motion(frame_of(scene.frame(4.5), 4.5))
    assert asked.has_motion(frame_of(scene.frame(5), 5))
    assert not asked.has_motion(frame_of(scene.frame(5), 5), ignores=lambda box: box[0] > 250)
    assert asked.has_motion(frame_of(faults.lights(0)(scene.frame(4.6), 4.6), 4.6))
    frame = frame_of(scene.frame(6), 6)
    movement = asked.update(frame)
    assert movement == unasked.update(frame)
    box = movement.blobs[0].box
    assert np.array_equal(*(segmenter_for(each)(frame, box).mask for each in (asked, unasked)))


def test_a_new_frame_size_starts_again():
    model = AdaptiveModel()
    model.prime([frame_of(empty(1).frame(0), 0)])
    larger = walk(size=(481, 271), start_x=0.5)
    assert not model.update(frame_of(larger.frame(0.5), 0.5)).blobs
    assert len(model.update(frame_of(larger.frame(1.1), 1.1)).blobs) == 1


def test_a_lamp_that_comes_on_in_the_opening_over_a_plain_scene_is_not_taken_for_noise():
    rng, model = np.random.default_rng(0), AdaptiveModel()

    def plain(level):
        return rng.normal(level, level / 50, (120, 160, 1)).astype(np.uint8).repeat(3, axis=2)

    levels = [42, 42, 42, 42, 140, 140, 140, 140]
    model.prime([frame_of(plain(level), index / 2) for index, level in enumerate(levels)])
    model.update(frame_of(plain(42), 0))
    image = plain(42)
    image[20:100, 60:85] = 15
    assert len(model.update(frame_of(image, 0.5)).blobs) == 1
