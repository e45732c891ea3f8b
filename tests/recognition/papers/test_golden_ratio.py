import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitstream.recognition.golden_ratio import (
    ClothingType,
    clothing_edge,
    clothing_type,
    part_rows,
    subset_parts,
    subset_rows,
)


def figure(*steps, size=240):
    """A body 20 pixels wide, wider by so many pixels above each row."""
    gei = np.zeros((size, size))
    widths = 20 + sum(extra * (np.arange(size) < row) for row, extra in steps)
    gei[np.arange(size) < widths[:, None]] = 1
    return gei


@pytest.mark.parametrize(
    ("steps", "row"),
    [
        ([(148, 8)], 147),  # 8 x 255 = 2040 passes the paper's 2000.
        ([(148, 7)], 0),  # 7 x 255 = 1785 does not.
        ([(120, 20), (170, 10)], 169),  # The lowest edge counts, not the sharpest.
        ([(148, 4), (152, 4)], 147),  # Two steps within 7 rows add up.
        ([(148, 4), (156, 4)], 0),
        ([(100, 20), (208, 20)], 0),  # Just outside the rows that are searched.
        ([(148, -10)], 0),  # Legs that spread are no hem.
    ],
)
def test_edge(steps, row):
    assert clothing_edge(figure(*steps)) * 240 == pytest.approx(row and row + 0.5)


def test_edge_is_at_the_same_height_in_a_small_picture():
    assert clothing_edge(figure((37, 6), size=64)) == pytest.approx(37 / 64, abs=1 / 64)


@pytest.mark.parametrize(
    ("row", "kind"),
    [(0, 1), (112, 1), (113, 2), (125, 2), (126, 3), (147, 3), (148, 4), (183, 5), (240, 5)],
)
def test_type_is_the_first_hem_below_the_edge(row, kind):
    assert clothing_type(row / 240) == kind


def test_parts_and_subsets_are_the_papers():
    assert [part_rows(part, 240).stop for part in range(1, 7)] == [35, 113, 126, 148, 183, 240]
    assert [subset_parts(kind) for kind in ClothingType] == [
        (1, 3, 4, 5, 6),
        (1, 4, 5, 6),
        (1, 5, 6),
        (1, 6),
        (1,),
    ]
    assert subset_rows(ClothingType.LONGER, 240) == [*range(35), *range(183, 240)]


@given(st.integers(16, 400))
def test_parts_cover_every_row_once(rows):
    assert [row for part in range(1, 7) for row in part_rows(part, rows)] == list(range(rows))


@given(arrays(np.float32, (64, 16), elements=st.floats(0, 1, width=32)), st.integers(0, 15))
def test_edge_ignores_where_the_body_stands(gei, shift):
    gei = gei.round()
    assert clothing_edge(np.roll(gei, shift, axis=1)[:, ::-1]) == clothing_edge(gei)


@pytest.mark.parametrize("extra", [12, 20, 60])
@pytest.mark.parametrize("soft", [True, False], ids=["grey edge", "hard edge"])
@pytest.mark.parametrize(
    ("hem", "kind"),
    [(113, 1), (117, 2), (126, 2), (130, 3), (148, 3), (152, 4), (183, 4), (187, 5)],
)
def test_a_small_picture_gives_the_papers_type(hem, kind, soft, extra):
    large = figure((hem, extra))
    small = cv2.resize(large, (64, 64), interpolation=cv2.INTER_AREA)
    small = small if soft else small.round()
    assert [clothing_type(clothing_edge(gei)) for gei in (large, small)] == [kind, kind]
