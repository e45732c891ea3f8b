"""The arithmetic under the background model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.background.blobs import blobs_of
from gaitstream.vision.background.reference import median_of
from gaitstream.vision.frame import Frame
from gaitstream.vision.grid import Grid
from gaitstream.vision.segmentation.segmenters import segmenter_for


@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.just(2), st.just(3))))
def test_the_median_is_the_upper_middle_value(planes):
    assert np.array_equal(median_of(list(planes)), np.sort(planes, axis=0)[len(planes) // 2])


@given(st.integers(1, 90), st.integers(1, 90), st.booleans(), st.integers(0, 2**32 - 1))
def test_any_picture_and_any_box_give_an_answer(rows, columns, colour, seed):
    rng, model = np.random.default_rng(seed), AdaptiveModel()

    def frame(time_s):
        low = rng.choice([0, 128, 255])
        luma = rng.integers(low, rng.integers(low, 256) + 1, (rows, columns), np.uint8)
        return Frame(time_s, luma, (luma[::2, ::2], luma[::2, ::2]) if colour else None)

    model.prime([frame(time_s) for time_s in range(rng.integers(1, 4))])
    for time_s in (0, 0.1, 1, 500):
        model.update(last := frame(time_s), [(-5, -5, 3, 9)])
    left, top = rng.integers(-20, 100, 2).tolist()
    cutout = segmenter_for(model)(last, (left, top, left + 10, top + 30))
    assert 0 <= cutout.region[0] < cutout.region[2] <= columns
    assert 0 <= cutout.region[1] < cutout.region[3] <= rows


@pytest.mark.parametrize(
    ("pieces", "bodies"),
    [
        ([], 0),
        ([(10, 10, 12, 12)], 0),
        ([(20, 10, 26, 17), (17, 24, 29, 70)], 1),  # A head over a lost neck.
        ([(17, 10, 29, 38), (15, 44, 31, 70)], 1),  # A lost waist.
        ([(10, 10, 22, 70), (26, 10, 38, 70)], 2),  # Side by side.
        ([(20, 0, 26, 25), (18, 45, 29, 90)], 2),  # One far behind the other.
        ([(5, 10, 17, 70), (75, 10, 87, 70), (5, 66, 87, 70)], 2),  # Tied by a shadow.
    ],
)
def test_pieces_join_into_bodies(pieces, bodies):
    mask = np.zeros((100, 100), np.uint8)
    for left, top, right, bottom in pieces:
        mask[top:bottom, left:right] = 1
    assert len(blobs_of(mask, Grid.over((0, 0, 100, 100), 1))) == bodies
