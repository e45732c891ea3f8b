"""Lines and direction, from boxes alone."""

from math import cos, inf, radians, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gaitstream.gait.course import Trail
from gaitstream.settings.lines import Line

SIZE = (1000, 500)
DOOR = {"from": [0.5, 0.5], "to": [0.5, 1]}


def crossed(feet, **lines):
    trail = Trail({name: Line(**line) for name, line in lines.items()})
    for index, (x, y) in enumerate(feet):
        trail.note_box(index, (x - 20, y - 200, x + 20, y), SIZE)
    return list(trail.course((0, len(feet)), (-inf, inf)).crossed.items())


@pytest.mark.parametrize(
    ("xs", "y", "expected"),
    [
        ([], 400, []),
        ([100, 900], 400, [("door", "in")]),
        ([900, 505, 495, 100], 400, [("door", "out")]),
        ([100, 900], 200, []),
        ([100, 900, 100], 400, []),
        ([100, 900, 100, 900], 400, [("door", "in")]),
        ([100, 505, 495, 506], 400, []),
    ],
)
def test_a_line_is_crossed_between_its_ends_and_for_good(xs, y, expected):
    assert crossed([(x, y) for x in xs], door=DOOR | {"inside": [0.9, 0.1]}) == expected


def test_lines_come_in_the_order_of_crossing():
    gate = {"from": [0.2, 0], "to": [0.2, 1], "inside": "left"}
    feet = [(x, 400) for x in range(900, 0, -50)]
    assert crossed(feet, a_gate=gate, door=DOOR | {"inside": "right"}) == [
        ("door", "in"),
        ("a_gate", "out"),
    ]


@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(260, 500)), min_size=2))
def test_going_back_the_same_way_undoes_it(feet):
    there, back = (dict(crossed(way, door=DOOR | {"inside": "left"})) for way in (feet, feet[::-1]))
    assert {"in": "out", "out": "in", None: None}[there.get("door")] == back.get("door")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"from": [640, 0], "to": [0, 1], "inside": "left"}, "not in pixels"),
        (DOOR | {"inside": [0.5, 0.2]}, "lies on the line"),
        (DOOR | {"inside": "above"}, "a point"),
        ({"from": [0, 1], "to": [0, 1], "inside": "left"}, "same point"),
    ],
)
def test_a_line_that_cannot_work_is_refused(line, message):
    with pytest.raises(ValidationError, match=message):
        Line(**line)


@pytest.mark.parametrize(
    ("camera_m", "tilt_deg", "focal"), [(1, 0, 1.2), (2.5, 15, 0.8), (4, 35, 0.55)]
)
@pytest.mark.parametrize("aside_m", [-2, 0, 2])
@pytest.mark.parametrize(
    ("heading_deg", "direction"),
    [(0, "away"), (180, "towards"), (165, "towards"), (90, "right"), (-70, "left")],
)
def test_direction_is_across_the_floor(camera_m, tilt_deg, focal, aside_m, heading_deg, direction):
    trail, tilt, heading = Trail({}), radians(tilt_deg), radians(heading_deg)

    def seen(x, z, up):
        depth = z * cos(tilt) + (camera_m - up) * sin(tilt)
        down = (camera_m - up) * cos(tilt) - z * sin(tilt)
        return 500 + 1000 * focal * x / depth, 250 + 1000 * focal * down / depth

    trail.note_box(0, (0, 0, 1, 1), SIZE)
    for time_s in np.arange(0, 3, 0.04):
        gone = 1.3 * (time_s - 1.5)
        x, z = aside_m + gone * sin(heading), 6 + gone * cos(heading)
        trail.note_body(time_s, seen(x, z, 1.2)[0], seen(x, z, 1.7)[1], seen(x, z, 0)[1])
    course = trail.course((0, 3), (-inf, inf))
    assert (course.direction, len(course.path), course.frame_size) == (direction, 5, SIZE)
