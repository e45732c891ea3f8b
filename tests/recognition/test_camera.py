import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.camera import MEMORY, CameraStatistics
from gaitstream.recognition.description import describe
from tests.recognition.walkers import fit, gallery_of, walk_of

BATCH = 10


def level(value, walks=BATCH):
    return CameraStatistics(np.full((len(BANDS), AXES), value, np.float32), walks)


@pytest.fixture(scope="module")
def oblique():
    points = [describe(walk_of(n, view_deg=45)).coordinates for n in range(50, 50 + BATCH)]
    return CameraStatistics(np.mean(points, axis=0), BATCH)


def test_a_cameras_statistics_raise_scores_from_its_angle_and_cost_no_name(oblique):
    recogniser = fit(gallery_of(8))

    def gains(view_deg):
        walks = [walk_of(person, view_deg=view_deg) for person in range(8)]
        pairs = zip(recogniser.judge(walks), recogniser.judge(walks, oblique), strict=True)
        return [after.score - before.score for before, after in pairs]

    assert np.mean(gains(45)) > 0.2
    assert min(gains(90)) > -1e-3


def test_old_walks_fade():
    assert level(0).merged(level(3, 2 * BATCH)).mean == pytest.approx(2)
    statistics = level(0, MEMORY)
    for _ in range(3 * MEMORY // BATCH):
        statistics = statistics.merged(level(1))
    assert (statistics.walks, statistics.mean.min() > 0.9) == (MEMORY, True)


def test_statistics_read_back(oblique):
    read = CameraStatistics.from_bytes(oblique.to_bytes())
    assert (read.walks, read.mean.tolist()) == (BATCH, oblique.mean.tolist())


@given(st.binary(max_size=20))
def test_other_bytes_are_no_statistics(data):
    for spoilt in (data, b"x" + level(0).to_bytes()[1:], level(np.nan).to_bytes()):
        assert CameraStatistics.from_bytes(spoilt) is None
