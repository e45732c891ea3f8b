"""A whole body without its shadow."""

import numpy as np
import pytest

from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.segmentation.segmenters import segmenter_for
from tests.vision import faults
from tests.vision.filming import box_of, frame_of, grey, overlaps, walk, watch

WHOLE = 0.8
"""Intersection over union. A body 108 pixels high that is one pixel too thick scores about 0.85."""


def test_a_plain_walker_is_one_blob_with_a_true_outline():
    scene = walk()
    shots = watch(scene)
    assert overlaps(shots, scene.truth).min() > WHOLE
    assert {len(shot.movement.blobs) for shot in shots if 2 < shot.time_s < 4} == {1}


@pytest.mark.parametrize("in_grey", [False, True])
@pytest.mark.parametrize("shadow", [faults.wall_shadow, faults.floor_shadow])
def test_shadows_are_left_out(shadow, in_grey):
    scene = walk()
    cast = shadow(scene)
    shots = watch(scene, lambda image, t: grey(cast(image, t)) if in_grey else cast(image, t))
    assert np.median(overlaps(shots, scene.truth)) > WHOLE
    middle = [shot for shot in shots if 2 < shot.time_s < 4]
    errors = [np.subtract(box_of(shot.mask), box_of(scene.truth(shot.time_s))) for shot in middle]
    assert np.median(np.abs(errors), axis=0).max() <= 3


def test_a_long_hard_shadow_does_not_widen_the_blob():
    scene = walk()
    for shot in watch(scene, faults.floor_shadow(scene, depth=0.7)):
        if 2 < shot.time_s < 4:
            left, top, right, bottom = max(shot.movement.blobs, key=lambda blob: blob.area).box
            assert right - left < bottom - top


def test_grey_clothes_on_grey_video_are_whole():
    scene = walk(top=(180, 180, 180), trousers=(140, 140, 140))
    shots = watch(scene, lambda image, _: grey(image))
    assert np.median(overlaps(shots, scene.truth)) > WHOLE


def test_colour_shows_a_top_that_is_as_bright_as_the_wall():
    scene = walk(top=(120, 225, 180))
    assert np.median(overlaps(watch(scene), scene.truth)) > WHOLE


def test_a_body_that_contrast_has_split_is_one_blob():
    scene = walk()

    def belt(image, _):
        image[80:90] = scene.background[80:90]
        return image

    assert {len(s.movement.blobs) for s in watch(scene, belt) if 2 < s.time_s < 4} == {1}


@pytest.mark.parametrize("height", [0.15, 0.7])
def test_far_and_near_walkers_in_1080p(height):
    scene = walk(size=(1920, 1080), start_x=0.5, height=height)
    model = AdaptiveModel()
    model.prime([frame_of(scene.frame(0), 0)])
    frame = frame_of(scene.frame(1.2), 1.2)
    (blob,) = model.update(frame).blobs
    cutout = segmenter_for(model)(frame, blob.box)
    scale = (cutout.region[3] - cutout.region[1]) / len(cutout.mask)
    found = np.multiply(box_of(cutout.mask), scale) + cutout.region[:2] * 2
    assert np.abs(found - box_of(scene.truth(1.2))).max() < 0.03 * height * 1080
