from dataclasses import replace

import numpy as np
import pytest

from gaitstream.recognition.comparison import compare
from gaitstream.recognition.crowd import crowd_statistics
from gaitstream.recognition.description import describe
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.learning import spare
from gaitstream.recognition.probe import probe_of
from gaitstream.synthetic.body import COAT
from gaitstream.synthetic.filming import Site, generated_walk
from gaitstream.synthetic.population import Clothes, Figure
from tests.recognition.walkers import fit, gallery_of, walk_from, walk_of


@pytest.fixture(scope="module")
def recogniser():
    return fit(gallery_of(4, 3))


def test_one_stranger_in_many_outfits_is_no_crowd(recogniser):
    rng = np.random.default_rng(0)
    figure = Figure.random(rng)
    pool = [generated_walk(figure, Clothes.random(rng), Site.random(rng), rng) for _ in range(30)]
    assert crowd_statistics(pool, replace(recogniser, wrong_name_rate=0.5)) is None


def test_a_household_is_no_crowd(recogniser):
    pool = [walk_of(who, take) for who in range(4) for take in range(100, 104)]
    assert crowd_statistics(pool, recogniser) is None


def test_whoever_passes_often_counts_once(recogniser):
    crowd = [walk_of(who) for who in range(14)]
    regulars = [walk_of(who, take) for who in (0, 4) for take in range(101, 106)]
    blank = walk_from(np.zeros((20, 64, 64)))
    once, often = (
        crowd_statistics(pool, recogniser) for pool in (crowd, [*crowd, *regulars, blank])
    )
    assert abs(often.walks - once.walks) <= 2  # Ten more walks.


def test_the_mean_is_nobodys_template():
    everyone, crowd = fit(gallery_of(14, 2)), [walk_of(who) for who in range(14)]
    mean = crowd_statistics(crowd, everyone).mean
    as_walk = replace(describe(crowd[0]), coordinates=mean)
    assert compare(probe_of([as_walk]), everyone.templates).score < threshold(0.01)


def test_a_rare_outfit_outlasts_the_daily_one():
    assert spare([walk_of(0, outfit=COAT), walk_of(0, 101), walk_of(0, 102)]) == 1
