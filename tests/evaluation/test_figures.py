from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.figures import closed_set_figures, misses, open_set_figures
from gaitstream.evaluation.outcomes import Outcome
from gaitstream.evaluation.protocols import Protocol, Trial
from gaitstream.evaluation.statistics import det, share


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_independent_walks_get_wilsons_interval(hits):
    found = share(hits, [range(len(hits))], len(hits))
    expected = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(100 * np.array(expected), abs=0.006)


def test_copies_of_one_persons_result_add_no_confidence():
    hits = [True] * 7 + [False] * 3
    once = share(hits, [range(10)], 10)
    copied = share(hits * 20, [range(200), list(range(10)) * 20], 200)
    assert (copied.low, copied.high) == (once.low, once.high)


def test_interval_covers_the_truth_when_people_differ():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(40), 10)
    found = [
        share(rng.random(400) < rng.beta(2, 0.5, 40)[people], [people], 400) for _ in range(400)
    ]
    assert 0.92 < np.mean([one.low <= 80 <= one.high for one in found]) < 0.98


scores = st.lists(st.floats(-5, 5) | st.just(-np.inf), min_size=1, max_size=100)


@given(scores, scores)
def test_det_trades_one_error_for_the_other(strangers, enrolled):
    named, missed = np.array(det(strangers, enrolled)).T
    assert named[0] == 0
    assert (np.diff(named) >= 0).all()
    assert (np.diff(missed) <= 0).all()
    assert missed[-1] == pytest.approx(100 * np.isinf(enrolled).mean(), abs=1e-3)


def walk(person, name="1"):
    return Recording(person, name, Path(), "normal")


GALLERY = (walk("ann"), walk("bo"))
JUDGED = {
    walk("ann", "named"): Outcome(True, 1, "ann", "ann", None, 2.0),
    walk("ann", "shy"): Outcome(True, 1, "ann", None, "no_match", -1.0),
    walk("bo", "swapped"): Outcome(True, 2, "ann", "ann", None, 0.5, wrong_name="ann"),
    walk("bo", "empty"): Outcome(),
    walk("cy", "let in"): Outcome(True, np.inf, "bo", "bo", None, 1.0, wrong_name="bo"),
    walk("cy", "turned away"): Outcome(True, np.inf, "bo", None, "no_match", -2.0),
}
PROBES = tuple(JUDGED)


def test_closed_set_by_hand():
    trial = Trial(GALLERY, PROBES[:4])
    found = closed_set_figures(Protocol("", (trial,)), {GALLERY: JUDGED})
    assert (found.people, found.unusable, found.rank1.total) == (2, 1, 4)
    assert (found.rank1.percent, found.named.percent, found.wrong_names.percent) == (50, 25, 25)
    assert [(miss.walk, miss.rank) for miss in misses(trial, {GALLERY: JUDGED})] == [
        ("bo/swapped", 2)
    ]


def test_a_mean_of_views_weighs_each_view_alike():
    trials = (Trial(GALLERY, PROBES[:1]), Trial(GALLERY, PROBES[1:4]))
    found = closed_set_figures(Protocol("", trials), {GALLERY: JUDGED})
    assert found.rank1.percent == pytest.approx((100 + 100 / 3) / 2, abs=0.01)


def test_open_set_by_hand():
    found = open_set_figures(2, [Trial(GALLERY, PROBES)], {GALLERY: JUDGED})
    assert found.named["normal"].percent == 25
    assert (found.wrong_names.count, found.wrong_names.total) == (2, 6)
    assert (found.strangers_named.percent, found.enrolled_misnamed.percent) == (50, 25)
    assert found.det["normal"] == [(0, 75), (50, 50), (100, 50)]
