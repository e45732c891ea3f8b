"""A beat of steps is told from smooth or ragged travel."""

import numpy as np
import pytest

from gaitstream.gait.steps import Steps

LENGTH = 100


def lying(front, fps=25):
    """Return the steps of a wide blob whose lower edge is at `front(time)`."""
    steps = Steps()
    for time_s in np.arange(0, 3, 1 / fps).tolist():
        steps.note_blob(time_s, (0, round(80 * time_s), LENGTH, round(50 + front(time_s))))
    return steps


@pytest.mark.parametrize("fps", [10, 25])
@pytest.mark.parametrize(("hertz", "walks"), [(1.0, False), (1.6, True), (2.2, True), (3, False)])
def test_only_a_walkers_beat_counts(hertz, walks, fps):
    steps = lying(lambda t: 80 * t + 7 * np.sin(2 * np.pi * hertz * t), fps)
    assert steps.strides_sideways() == walks


def test_a_ragged_edge_is_no_beat():
    rng = np.random.default_rng(0)
    assert not any(lying(lambda t: 80 * t + rng.normal(0, 6)).strides_sideways() for _ in range(10))
