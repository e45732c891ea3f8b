import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import Description
from gaitstream.recognition.evidence import evidence, parts_used, votes
from gaitstream.recognition.gate import lead, threshold
from gaitstream.recognition.matching import fit_matcher

TORSO = [list(BANDS).index(name) for name in ("chest", "waist", "hips", "upper body")]
DISTANCES = arrays(np.float32, (len(BANDS), 1, 4), elements=st.floats(0, 50, width=32))


def described(coordinates=None, angle_deg=90.0, clothing=1):
    return Description(coordinates, angle_deg, clothing, True)


def people(rng, count, takes, noise):
    """Return walks and labels. People are about 60 apart in each band."""
    centres = rng.normal(0, (30 / AXES) ** 0.5, (count, 1, len(BANDS), AXES))
    points = centres + rng.normal(0, (noise / AXES) ** 0.5, (count, takes, len(BANDS), AXES))
    walks = [described(point) for point in np.concatenate(points).astype(np.float32)]
    return walks, np.repeat(np.arange(count), takes)


@given(DISTANCES, st.permutations(range(4)))
def test_the_order_of_enrolment_does_not_matter(distances, order):
    for score in (votes, lambda each: evidence(each, [described()])):
        assert np.isfinite(score(distances)).all()
        assert score(distances[:, :, order]) == pytest.approx(score(distances)[:, order], abs=1e-5)


@given(DISTANCES)
def test_someone_nearer_in_every_band_never_scores_lower(distances):
    distances[:, :, 0] = distances.min(axis=2)
    for scores in (votes(distances)[0], evidence(distances, [described()])[0]):
        assert lead(scores, 0) >= -1e-6


def test_a_covered_torso_cannot_outvote_head_and_legs():
    distances = np.tile(np.float32([0.3, 1.0]), (len(BANDS), 1, 1))
    distances[TORSO] = [9.0, 3.0]
    assert votes(distances).argmax() == evidence(distances, [described()]).argmax() == 0
    assert parts_used(distances[:, 0, 0]) == (1, 5, 6)


def test_a_torso_that_is_someone_elses_is_not_forgiven_like_a_covered_one():
    distances = np.tile(np.float32([0.3, 1.0]), (len(BANDS), 2, 1))
    distances[TORSO] = [[1.5, 1.5], [1.5, 0.5]]
    covered, contradicted = evidence(distances, [described()] * 2)[:, 0]
    assert covered > 1.1 * contradicted
    assert evidence(distances, [described(clothing=3)] * 2)[1, 0] > contradicted


@pytest.mark.parametrize("rate", [0.1, 0.01, 0.001])
def test_the_threshold_lets_that_share_of_exponential_leads_through(rate):
    leads = np.random.default_rng(0).exponential(0.05, 200_000)
    assert np.mean(leads > threshold(0.05, rate)) == pytest.approx(rate, rel=0.2)


@pytest.mark.parametrize("noise", [5, 30])
def test_a_stranger_is_about_one_unit_away_in_clean_and_noisy_video(noise):
    rng = np.random.default_rng(0)
    matcher = fit_matcher(*people(rng, 30, 4, noise))
    strangers, _ = people(rng, 20, 1, noise)
    assert 0.9 < np.median(matcher.distances(strangers).plain) < 1.8


def test_a_noisy_camera_does_not_make_the_gate_lenient_with_a_clean_one():
    rng = np.random.default_rng(0)
    (clean, _), (noisy, labels) = people(rng, 1, 4, 5), people(rng, 8, 4, 200)
    mixed = fit_matcher(clean + noisy, np.r_[[0] * 4, labels + 1])
    distances = mixed.distances(people(rng, 20, 1, 5)[0])
    assert np.median(distances.plain[:, :, 0]) < 0.7 < 1 < np.median(distances.strict[:, :, 0])


def test_walks_from_different_angles_are_not_averaged():
    point = np.ones((len(BANDS), AXES), np.float32)
    walks = [described(point * sign, angle) for sign, angle in ((1, 80), (-1, 15), (1, 85))]
    matcher = fit_matcher(walks, np.zeros(3, np.intp))
    assert matcher.angles_deg.tolist() == [15, 82.5]
    assert matcher.distances(walks).strict.max() < 1e-4
