import numpy as np
import pytest

from gaitstream.recognition import bands
from gaitstream.recognition.bands import AXES, BANDS, shipped_prior
from gaitstream.recognition.edges import maps_of, sound_frames
from gaitstream.synthetic.prior import build_prior
from tests.recognition.walkers import walk_of


@pytest.fixture(scope="module")
def small():
    return build_prior(people=30)


def test_the_build_is_seeded():
    assert build_prior(people=2).fingerprint == build_prior(people=2).fingerprint


def test_the_shipped_prior_fits_todays_walkers_and_features(small):
    """If this fails, run `python -m gaitstream.synthetic.prior`."""
    shipped = shipped_prior()
    assert np.linalg.norm(small.mean - shipped.mean) < 0.15 * np.linalg.norm(shipped.mean)
    assert shipped.coordinates(maps_of(*sound_frames(walk_of(0)))).shape == (len(BANDS), AXES)


def test_a_saved_prior_reads_back(small, tmp_path, monkeypatch):
    monkeypatch.setattr(bands, "PRIOR_FILE", tmp_path / "prior.npz")
    small.save(bands.PRIOR_FILE)
    read, maps = shipped_prior.__wrapped__(), maps_of(*sound_frames(walk_of(0)))
    assert read.coordinates(maps) == pytest.approx(small.coordinates(maps), abs=0.02)
    assert read.view(maps) == pytest.approx(small.view(maps))
    assert read.fingerprint != shipped_prior().fingerprint
