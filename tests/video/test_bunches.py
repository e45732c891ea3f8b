"""Frames that are stamped as they arrive, several at once."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.video.bunches import MAX_BUNCH, spread_bunches
from gaitstream.video.packets import Chunk


def spread(stamps_s):
    chunks = (Chunk(None, stamp_s, True, 0.0) for stamp_s in stamps_s)
    return [chunk.stamp_s for chunk in spread_bunches(chunks, 0.04)]


@given(st.lists(st.integers(1, 30), min_size=4, max_size=20), st.sampled_from([7, 15, 25, 30]))
def test_bunches_of_any_sizes_get_their_true_spacing(sizes, fps):
    ends = np.cumsum(sizes)
    stamps_s = np.repeat(ends / fps, sizes) + np.concatenate([np.arange(n) / 1e4 for n in sizes])
    assert np.diff(spread(stamps_s.tolist()))[ends[0] :] == pytest.approx(1 / fps, rel=0.15)


@pytest.mark.parametrize(
    "stamps_s",
    [
        [],
        [None] * 20,
        [n / 240 for n in range(300)],
        [(n + shift) / 25 for n in range(0, 40, 4) for shift in (3, 1, 0, 2)],
        [n / 25 + 3600 * (n > 20) - 7200 * (n > 30) for n in range(40)],
    ],
    ids=["empty", "untimed", "fast", "B-frames", "jumps"],
)
def test_other_streams_keep_their_stamps(stamps_s):
    assert spread(stamps_s) == stamps_s


def test_a_steady_stream_is_not_delayed_and_a_stuck_one_only_so_long():
    for step_s, most in ((0.04, 0), (0, MAX_BUNCH)):
        taken = []
        chunks = (taken.append(n) or Chunk(None, n * step_s, True, 0.0) for n in range(500))
        waits = [len(taken) - n for n, _ in enumerate(spread_bunches(chunks, 0.04), 1)]
        assert max(waits[20:]) <= most
