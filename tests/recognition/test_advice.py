from dataclasses import replace

import numpy as np
import pytest

from gaitstream.recognition.advice import advise
from gaitstream.recognition.sorting import sort_walks
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.body import BAG, COAT, PLAIN
from tests.recognition.walkers import fit, gallery_of, walk_from, walk_of

NAMES = {"0": "Ada", "1": "Ben", "2": "Cy", "3": "Di", "twin": "Ada again"}


def advice_on(walks, asked=("0", "1", "2", "3")):
    return advise(sort_walks(walks), asked, NAMES)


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


def test_a_strangers_walks_do_not_vouch_for_each_other():
    extra = [EnrolledWalk("1", walk_of(50, take), walk_id=90 + take) for take in range(4)]
    advice = advice_on(gallery_of(4) + extra)
    assert kinds(advice) == [("odd_walk", "1", each.walk_id) for each in extra]


def test_a_wrong_first_walk_is_the_odd_one():
    advice = advice_on([EnrolledWalk("1", walk_of(50), walk_id=99), *gallery_of(4)])
    assert kinds(advice) == [("odd_walk", "1", 99)]


def test_an_enrolled_persons_walk_is_put_down_to_them():
    (advice,) = advice_on([*gallery_of(4), EnrolledWalk("1", walk_of(2), walk_id=99)])
    assert (advice.walk_id, advice.other_id) == (99, "2")


def test_learnt_walks_neither_count_nor_get_advice():
    learnt = [EnrolledWalk("0", walk_of(who), learnt=True) for who in (0, 50)]
    assert kinds(advice_on(gallery_of(1, 3) + learnt, ["0"])) == [("more_walks", "0", None)]


def test_hidden_legs_are_pointed_out():
    hidden = np.zeros((64, 64), bool)
    hidden[48:] = True
    cycles = tuple(replace(cycle, hidden=hidden) for cycle in walk_of(1).cycles)
    behind = EnrolledWalk("1", replace(walk_of(1), cycles=cycles), walk_id=99)
    (advice,) = advice_on([*gallery_of(4), behind])
    assert advice.message.startswith("Walk 99 of Ben is partly hidden")


def test_one_person_under_two_names_is_told_of_under_both():
    twin = [EnrolledWalk("twin", walk_of(0, take)) for take in range(4, 8)]
    first, second = advice_on(gallery_of(4) + twin, list(NAMES))
    assert first.message.startswith("Ada and Ada again look alike")
    assert [(each.person_id, each.other_id) for each in (first, second)] == [
        ("0", "twin"),
        ("twin", "0"),
    ]
    assert advice_on(gallery_of(4) + twin, ["twin"]) == [second]


@pytest.mark.parametrize("outfit", [PLAIN, COAT, BAG])
@pytest.mark.parametrize("walker", [0, 1, 2, 50])
def test_a_walk_is_said_to_be_unused_exactly_when_the_model_leaves_it_out(walker, outfit):
    walks = [*gallery_of(4), EnrolledWalk("1", walk_of(walker, outfit=outfit), walk_id=99)]
    templates = fit(walks).templates
    left_out = len(walks) - templates.walks[~templates.blend].sum()
    assert sum("is not used" in each.message for each in advice_on(walks)) == left_out
