"""The streaming cycle detector, on generated outlines."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.gait.cycles import WORTH_A_CYCLE, CycleDetector
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, SIZE
from gaitstream.synthetic.body import PLAIN, Person, draw, pose, stride
from gaitstream.vision.segmentation.outline import outline_of

HEIGHT = 96


def outlines(person, times, view_deg=90.0, phase=0.0):
    """Return a walker who moves left, or from the front comes down the picture."""
    times = np.asarray(times)
    body = pose(person, PLAIN, phase + times / person.period_s)
    view, result = np.radians(view_deg), []
    for index, time_s in enumerate(times.tolist()):
        mask = np.zeros((120, 100), np.uint8)
        draw(mask, body, index, (50, 108), HEIGHT, view_deg, tilt_deg=10)
        walked = HEIGHT * stride(person) * time_s / person.period_s
        x, y = round(-walked * np.sin(view)), round(0.17 * walked * np.cos(view))
        result.append(outline_of(mask, (x, y, x + 100, y + 120), time_s))
    return result


def detect(frames, drops=None):
    """Return each cycle with the time at which it came out."""
    detector = CycleDetector(Counter() if drops is None else drops)
    found = [(each, frame.time_s) for frame in frames for each in detector.update(frame)]
    return found + [(each, np.inf) for each in detector.flush()]


@given(
    period_s=st.floats(0.85, 1.4),
    fps=st.sampled_from([10, 12.5, 15, 25, 30]),
    view_deg=st.sampled_from([0, 20, 45, 70, 90, 135, 180]),
    phase=st.floats(0, 1),
)
def test_the_period_is_found_from_any_view(period_s, fps, view_deg, phase):
    times = np.arange(0, 3 * period_s, 1 / fps)
    found = detect(outlines(Person(period_s=period_s), times, view_deg, phase))
    assert len(found) >= 2
    for each, _ in found:
        assert each.cycle.period_s == pytest.approx(period_s, rel=0.1)
        assert each.cycle.silhouettes.shape[1:] == (SIZE, SIZE)


@pytest.mark.parametrize("period_s", [0.9, 1.1, 1.3])
@pytest.mark.parametrize("phase", [0, 0.15, 0.3])
def test_the_first_cycle_comes_early_enough_to_name_a_walker_in_two_seconds(period_s, phase):
    found = detect(outlines(Person(period_s=period_s), np.arange(75) / 25, phase=phase))
    assert found[0][1] <= 1.5


@pytest.mark.parametrize("view_deg", [0, 90])
def test_a_frail_walker_s_cycle_is_two_steps(view_deg):
    found = detect(outlines(Person(period_s=1.7, hip_swing=16), np.arange(150) / 25, view_deg))
    assert [each.cycle.period_s for each, _ in found] == pytest.approx([1.7] * 4, rel=0.1)
    assert all(len(each.cycle.silhouettes) <= MAX_CYCLE_FRAMES for each, _ in found)


def test_an_uneven_rate_and_repeated_frames_do_not_change_the_period():
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.11, 60))
    frames = outlines(Person(), times)
    repeated = outlines(Person(), np.arange(100) // 3 * 3 / 25)
    for index, frame in enumerate(repeated):
        object.__setattr__(frame, "time_s", index / 25)
    for found in detect(frames), detect(repeated):
        assert len(found) >= 3
        assert all(each.cycle.period_s == pytest.approx(1.08, rel=0.1) for each, _ in found)


def test_no_cycle_spans_a_gap():
    found = detect(outlines(Person(), np.r_[0:40, 55:100] / 25))
    assert {each.cycle.start_s > 2 for each, _ in found} == {False, True}
    assert all((each.cycle.start_s > 2) == (each.end_s > 2) for each, _ in found)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=2))
def test_no_frame_is_counted_twice_and_few_are_not_counted(runs):
    times = np.concatenate([5 * index + np.arange(run) / 25 for index, run in enumerate(runs)])
    drops = Counter()
    found = detect(outlines(Person(), times), drops)
    used = sum(any(each.cycle.start_s <= t <= each.end_s for each, _ in found) for t in times)
    assert 0 <= len(times) - used - drops.total() <= len(runs) * WORTH_A_CYCLE * 30
