import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.recognition.description import describe
from gaitstream.recognition.edges import COLUMNS, DIRECTIONS, ROWS, maps_of, sound_frames
from tests.recognition.walkers import walk_from, walk_of

RIGHT, DOWN, LEFT, UP = 0, 2, 4, 6


def frames_of(person=0):
    return walk_of(person).cycles[0].silhouettes


def maps(frames):
    return maps_of(*sound_frames(walk_from(frames)))


def change(frames, other):
    first, second = maps(frames).edges, maps(other).edges
    return np.linalg.norm(first - second) / np.linalg.norm(first)


def test_each_side_of_a_post_lands_in_its_own_direction():
    post = np.zeros((5, 64, 64), bool)
    post[:, :62, 26:38] = True
    outline = maps(post).edges.mT
    assert outline.shape == (ROWS, COLUMNS, DIRECTIONS)
    middle = outline[ROWS // 2]
    assert middle[:, LEFT].argmax() - middle[:, RIGHT].argmax() == 6  # 12 pixels.
    assert not middle[:, [UP, DOWN]].any()
    assert outline[:, :, DOWN].sum(axis=1).argmax() == 0
    assert outline[:, :, UP].sum(axis=1).argmax() >= ROWS - 2


@given(st.integers(-6, 6))
def test_where_the_walker_stands_does_not_matter(shift):
    assert change(frames_of(), np.roll(frames_of(), shift, axis=2)) < 0.05


def test_a_crooked_camera_matters_less_than_who_walks():
    frames = frames_of()
    rows = [np.roll(frames[:, row], round((row - 32) / 16), axis=1) for row in range(64)]
    assert change(frames, np.stack(rows, axis=1)) < 0.5 * change(frames, frames_of(1))


def test_the_order_and_repeating_of_frames_hardly_change_the_edges():
    assert change(frames_of(), np.concatenate([frames_of()[::-1], frames_of()])) < 0.08


def test_frames_that_swallowed_the_background_are_left_out():
    assert change(frames_of(), np.concatenate([frames_of(), np.ones((3, 64, 64), bool)])) < 0.05


def test_motion_is_reversed_by_walking_backwards_and_is_nothing_when_standing():
    forwards, backwards = maps(frames_of()).motion, maps(frames_of()[::-1]).motion
    closing = np.s_[:, DIRECTIONS:]
    assert np.corrcoef(forwards[closing].ravel(), backwards[closing].ravel())[0, 1] < -0.8
    assert abs(maps(frames_of()[[0] * 20]).motion).sum() < 0.1 * abs(forwards).sum()


@given(st.integers(1, 12), st.floats(0, 1), st.integers(0, 99))
def test_noise_is_finite_and_illegible(frames, density, seed):
    description = describe(
        walk_from(np.random.default_rng(seed).random((frames, 64, 64)) < density)
    )
    assert np.isfinite(description.coordinates).all()
    assert not description.legible


@pytest.mark.parametrize(("view", "folded"), [(0, 10), (45, 45), (90, 80), (135, 45), (180, 10)])
def test_the_angle_is_estimated(view, folded):
    described = [describe(walk_of(person, view_deg=view)) for person in range(4)]
    assert all(each.legible for each in described)
    assert np.mean([each.angle_deg for each in described]) == pytest.approx(folded, abs=12)
