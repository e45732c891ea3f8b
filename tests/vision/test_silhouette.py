"""Normalising masks."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.synthetic.body import Person, silhouettes
from gaitstream.vision.segmentation.outline import outline_of
from gaitstream.vision.silhouette import normalise, trajectory_of

MASKS = silhouettes(Person(), seconds=1.2)


def normalised(masks, x=0, y=0):
    outlines = [
        outline_of(mask, (x, y, x + mask.shape[1], y + len(mask)), index / 25)
        for index, mask in enumerate(masks)
    ]
    return normalise(outlines, trajectory_of(outlines), 64) > 127


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def test_an_empty_mask_has_no_outline():
    assert outline_of(np.zeros((9, 9), np.uint8), (0, 0, 9, 9), 0.0) is None


def test_the_body_fills_the_height_and_the_trunk_is_centred():
    result = normalised(MASKS)
    rows = np.flatnonzero(result.any(axis=(0, 2)))
    assert (rows[0], rows[-1]) == (0, 63)
    assert np.nonzero(result[:, :32])[2].mean() == pytest.approx(31.5, abs=0.3)


@given(st.integers(0, 4000), st.integers(0, 2000), st.floats(0.8, 3))
def test_place_and_size_do_not_matter(x, y, zoom):
    masks = [cv2.resize(mask, None, fx=zoom, fy=zoom) > 127 for mask in MASKS]
    result = normalised([mask.view(np.uint8) for mask in masks], x, y)
    assert overlap(result, normalised(MASKS)) > 0.9


@pytest.mark.parametrize("lost", [slice(0, 2), slice(12, 17), slice(-2, None)])
def test_a_lost_head_does_not_rescale_the_frame(lost):
    headless = MASKS.copy()
    headless[lost, :34] = 0
    assert overlap(normalised(headless)[lost, 14:], normalised(MASKS)[lost, 14:]) > 0.8
