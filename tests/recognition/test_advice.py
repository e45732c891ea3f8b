from dataclasses import replace

import numpy as np
import pytest

from gaitstream.recognition.advice import advise
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.body import COAT
from tests.recognition.walkers import fit, gallery_of, walk_from, walk_of

NAMES = {"0": "Ada", "1": "Ben", "2": "Cy", "3": "Di", "twin": "Ada again"}


def advice_on(walks, asked=("0", "1", "2", "3")):
    return advise(fit(walks), walks, asked, NAMES)


def kinds(advice):
    return [(each.kind, each.person_id, each.walk_id) for each in advice]


def test_a_good_gallery_needs_none():
    assert advice_on(gallery_of(4)) == []


def test_another_coat_or_angle_is_not_odd():
    extra = [walk_of(0, outfit=COAT), walk_of(0, view_deg=0)]
    assert advice_on(gallery_of(4) + [EnrolledWalk("0", walk) for walk in extra]) == []


def test_too_few_walks_or_none():
    advice = advice_on(gallery_of(1, 2), ["0", "1"])
    assert kinds(advice) == [("more_walks", "0", None), ("more_walks", "1", None)]
    assert advice[0].message.startswith("Ada has 2 of the 4 walks")


@pytest.mark.parametrize(
    ("direction", "missing"), [("left", ["right"]), ("towards", ["away"]), ("unknown", [])]
)
def test_one_direction_only(direction, missing):
    walks = [replace(one, walk=replace(one.walk, direction=direction)) for one in gallery_of(1)]
    advice = advice_on(walks, ["0"])
    assert [each.kind for each in advice] == ["other_direction"] * len(missing)
    assert all(word in each.message for word, each in zip(missing, advice, strict=True))


def test_someone_elses_walk_is_pointed_out():
    advice = advice_on([*gallery_of(4), EnrolledWalk("1", walk_of(50), walk_id=99)])
    assert kinds(advice) == [("odd_walk", "1", 99)]
    assert advice[0].message.startswith("Walk 99 of Ben does not resemble")


def test_an_illegible_walk_is_pointed_out():
    blank = EnrolledWalk("1", walk_from(np.zeros((20, 64, 64))), walk_id=99)
    (advice,) = advice_on([*gallery_of(4), blank])
    assert (advice.walk_id, "poor silhouettes" in advice.message) == (99, True)


def test_look_alikes_are_told_once():
    twin = [EnrolledWalk("twin", walk_of(0, take)) for take in range(4, 8)]
    (advice,) = advice_on(gallery_of(4) + twin, list(NAMES))
    assert advice.message.startswith("Ada and Ada again look alike")
