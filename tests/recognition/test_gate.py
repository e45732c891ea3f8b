from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.recognition.bands import AXES, BANDS, shipped_prior
from gaitstream.recognition.comparison import compare
from gaitstream.recognition.description import Description
from gaitstream.recognition.gate import log_odds, threshold
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.reading import readings_of
from gaitstream.recognition.roughness import roughness_of
from gaitstream.recognition.templates import HEADINGS, Templates

TORSO = [n for n, band in enumerate(BANDS.values()) if {2, 3} & set(band.parts)]
EVIDENCE = st.lists(st.floats(-10, 10), min_size=4, max_size=4)
SIDE = np.float32([80, 90, 10])


def points(count, spread=2.0, seed=0):
    shape = (len(BANDS), count, AXES)
    return np.random.default_rng(seed).normal(0, (spread / AXES) ** 0.5, shape).astype(np.float32)


def templates_at(places):
    count = places.shape[1]
    ones, views = np.ones(count, np.intp), np.tile(SIDE, (count, 1))
    visible, ways = np.ones(places.shape[:2], bool), np.ones((count, len(HEADINGS)), bool)
    owners = np.arange(count)
    return Templates(places, visible, owners, 3 * ones, views, ones, ones < 0, ones < 0, ways)


def probe_at(place, clothing=1, hidden=()):
    visible = ~np.isin(range(len(BANDS)), hidden)
    return probe_of([Description(place, visible, SIDE, clothing, True)])


@given(st.permutations(range(6)))
def test_the_order_of_enrolment_does_not_matter(order):
    people = points(6)
    probe = probe_at(people[:, 0] + points(1, 0.6, 1)[:, 0])
    before, after = (compare(probe, templates_at(each)) for each in (people, people[:, order]))
    assert after.evidence == pytest.approx(before.evidence[order], abs=1e-3)
    assert (order[after.choice], after.score) == (0, pytest.approx(before.score, abs=1e-3))


@given(EVIDENCE, st.integers(0, 3), st.floats(0.01, 1))
def test_evidence_raises_its_persons_odds_and_never_anothers(evidence, person, gain):
    more = [each + gain * (n == person) for n, each in enumerate(evidence)]
    before, after = log_odds(evidence, 0, 12), log_odds(more, 0, 12)
    assert after > before if person == 0 else after <= before


@given(st.integers(0, 5), st.integers(0, 99))
def test_leaving_someone_out_is_much_like_not_enrolling_them(absent, seed):
    people = points(6, seed=seed)
    probe, kept = probe_at(people[:, absent]), np.arange(6) != absent
    found = compare(probe, templates_at(people), left_out=~kept)
    assert found.evidence[absent] == -np.inf
    assert found.score == pytest.approx(compare(probe, templates_at(people[:, kept])).score, abs=1)


def test_the_likeness_is_a_probability_that_leaves_room_for_a_stranger():
    templates = templates_at(people := points(6))
    own = compare(probe_at(people[:, 2] + points(1, 0.6, 1)[:, 0]), templates).likeness
    other = compare(probe_at(points(1, seed=1)[:, 0]), templates).likeness
    assert other.sum() < 0.2 < 0.99 < own[2] <= own.sum() <= 1


def test_a_covered_torso_cannot_outvote_head_and_legs():
    people = points(6)
    seen = people[:, 0] + points(1, 0.6, 1)[:, 0]
    seen[TORSO] = (people[:, 1] + points(1, 8, 2)[:, 0])[TORSO]
    found = compare(probe_at(seen), templates_at(people))
    assert (found.choice, found.parts) == (0, (1, 5, 6))
    assert found.score > threshold(0.01)


def test_a_torso_that_matches_counts_for_less_under_a_coat():
    people = points(6)
    seen = points(1, seed=1)[:, 0]
    seen[TORSO] = people[TORSO, 0]
    bare, coated = (compare(probe_at(seen, kind), templates_at(people), 0) for kind in (1, 3))
    assert coated.score < bare.score


def test_what_a_hidden_band_holds_counts_for_nobody():
    people = points(6)
    seen, other = people[:, 0].copy(), people[:, 0].copy()
    other[TORSO] = people[TORSO, 1]
    found = [compare(probe_at(each, hidden=TORSO), templates_at(people)) for each in (seen, other)]
    assert found[0].evidence == pytest.approx(found[1].evidence)


@pytest.mark.parametrize("scale", [0.2, 0.6, 2, 6])
def test_strangers_are_turned_away_however_little_a_sites_people_differ(scale):
    site, strangers = points(1, seed=1), points(100, scale, seed=2)
    templates = templates_at(site + points(4, scale))
    scores = [
        compare(probe_at(site[:, 0] + each), templates).score for each in strangers.swapaxes(0, 1)
    ]
    assert max(scores) < threshold(0.01)


def test_a_site_of_like_people_needs_more_evidence():
    templates = templates_at(people := points(6))
    probe = probe_at(people[:, 0] + points(1, 2, 1)[:, 0])
    assert compare(probe, replace(templates, resemblance=2)).score < compare(probe, templates).score


def test_the_proportions_rank_only_a_walk_from_another_angle():
    """One template is nearer over all axes, and the other in its proportions."""
    people, proportions = points(6), shipped_prior().proportions
    kept = proportions @ np.linalg.pinv(proportions)
    lasting = (people @ kept)[:, [0, 1]]
    seen = lasting[:, 0] + 3 * (people[:, 1] - lasting[:, 1])
    side, templates = probe_at(seen), templates_at(people)
    front = replace(side, view=np.float32([5, 90, 10]))
    pulls = [next(readings_of(each, templates)).pulls for each in (side, front)]
    assert [each.argmax() for each in pulls] == [1, 0]


@given(st.integers(0, 99), st.floats(0.05, 5))
def test_roughness_needs_both_noisy_walks_and_distant_people(seed, noise):
    def roughness(spread):
        people = points(4, spread, seed).swapaxes(0, 1)
        strays = points(12, noise, seed + 100).swapaxes(0, 1).reshape(4, 3, -1, AXES)
        walks = people[:, None] + strays
        shown = np.ones(len(BANDS), bool)
        return roughness_of([[Description(w, shown, SIDE, 1, True) for w in own] for own in walks])

    assert 0 <= roughness(0.2) <= roughness(4) <= 1
    assert roughness(4) == 0 or noise > 0.45
    assert roughness(4) == 1 or noise < 1
    assert roughness(0.2) == 0 or noise > 1.3
