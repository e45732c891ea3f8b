"""The floor line is found under a reflection, and nowhere on a body that has none."""

import numpy as np
import pytest

from gaitstream.synthetic.body import PLAIN, Person, draw, pose
from gaitstream.vision.segmentation.reflection import floor_row

TOP, FLOOR = 10, 90


def contrast_of(phase, view_deg=60):
    mask = np.zeros((150, 70), np.uint8)
    draw(mask, pose(Person(), PLAIN, np.array([phase])), 0, (35, FLOOR), FLOOR - TOP, view_deg)
    return mask / np.float32(3)


@pytest.mark.parametrize("phase", [0, 0.12, 0.25])
def test_a_reflection_gives_the_floor(phase):
    contrast = contrast_of(phase)
    contrast[FLOOR:] = 0.4 * contrast[FLOOR - 1 :: -1][: len(contrast) - FLOOR]
    assert floor_row(contrast, TOP, FLOOR + 8) == pytest.approx(FLOOR, abs=1)


@pytest.mark.parametrize("phase", [0, 0.12, 0.25])
def test_pale_legs_under_a_dark_coat_are_no_reflection(phase):
    contrast = contrast_of(phase, view_deg=0)
    contrast[FLOOR - 19 :] *= 0.5
    assert floor_row(contrast, TOP, FLOOR) is None
