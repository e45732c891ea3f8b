import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.comparison import compare
from gaitstream.recognition.description import Description
from gaitstream.recognition.evidence import probe_of
from gaitstream.recognition.gate import score_of, threshold
from gaitstream.recognition.templates import Templates

TORSO = [n for n, band in enumerate(BANDS.values()) if {2, 3} & set(band.parts)]
EVIDENCE = arrays(np.float32, 5, elements=st.floats(0, 2, width=32))
SIDE = np.float32([80, 90, 10])


def points(count, spread=1.0, seed=0):
    shape = (len(BANDS), count, AXES)
    return np.random.default_rng(seed).normal(0, (spread / AXES) ** 0.5, shape).astype(np.float32)


def templates_at(places):
    count = places.shape[1]
    ones = np.ones(count, np.intp)
    views, noise = np.tile(SIDE, (count, 1)), np.full(count, 0.5, np.float32)
    visible = np.ones(places.shape[:2], bool)
    return Templates(places, visible, np.arange(count), 3 * ones, views, ones, noise, ones < 0)


def probe_at(place, clothing=1, hidden=()):
    visible = ~np.isin(range(len(BANDS)), hidden)
    return probe_of([Description(place, visible, SIDE, clothing, True)])


@given(st.permutations(range(5)))
def test_the_order_of_enrolment_does_not_matter(order):
    people = points(5)
    probe = probe_at(people[:, 0] + points(1, 0.3, 1)[:, 0])
    before, after = (compare(probe, templates_at(each)) for each in (people, people[:, order]))
    assert after.evidence == pytest.approx(before.evidence[order], abs=1e-5)
    assert (order[after.choice], after.score) == (0, pytest.approx(before.score, abs=1e-3))


@given(EVIDENCE, st.integers(0, 4), st.floats(0.01, 1))
def test_evidence_raises_its_persons_score_and_never_anothers(evidence, person, gain):
    cohort, more = np.float32([0, 1, 1, 0.5, 0]), evidence.copy()
    more[person] += gain
    before, after = score_of(evidence, 0, cohort, 0.03), score_of(more, 0, cohort, 0.03)
    assert after > before if person == 0 else after <= max(before, 0)


def test_a_covered_torso_cannot_outvote_head_and_legs():
    people = points(6)
    seen = people[:, 0] + points(1, 0.3, 1)[:, 0]
    seen[TORSO] = (people[:, 1] + points(1, 4, 2)[:, 0])[TORSO]
    found = compare(probe_at(seen), templates_at(people))
    assert (found.choice, found.parts) == (0, (1, 5, 6))
    assert compare(probe_at(seen, clothing=3), templates_at(people)).score > found.score
    assert found.score > threshold(0.01)


def test_what_a_hidden_band_holds_counts_for_nobody():
    people = points(6)
    seen, other = people[:, 0].copy(), people[:, 0].copy()
    other[TORSO] = people[TORSO, 1]
    found = [compare(probe_at(each, hidden=TORSO), templates_at(people)) for each in (seen, other)]
    assert found[0].evidence == pytest.approx(found[1].evidence)


@pytest.mark.parametrize("scale", [0.1, 0.3, 1, 3])
def test_strangers_are_turned_away_however_little_a_sites_people_differ(scale):
    site, strangers = points(1, seed=1), points(100, scale, seed=2)
    templates = templates_at(site + points(4, scale))
    scores = [
        compare(probe_at(site[:, 0] + each), templates).score for each in strangers.swapaxes(0, 1)
    ]
    assert max(scores) < threshold(0.01)
