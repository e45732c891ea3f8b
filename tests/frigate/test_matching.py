"""Which of Frigate's people a walk was."""

import pytest

from gaitstream.frigate.api import TrackedObject
from gaitstream.frigate.matching import match
from tests.support.frigate import crossing, seen_too


def matched(frigate, event):
    found = match(event.data, [TrackedObject(**each) for each in frigate.objects.values()])
    return found and frigate.objects[found.id]


@pytest.mark.parametrize(
    ("how", "found"),
    [
        ({}, True),
        ({"lag_s": 1.8}, True),
        ({"lag_s": -1.8, "aside": 0.05}, True),
        ({"lag_s": 5}, False),
        ({"lag_s": -60}, False),
        ({"aside": -0.2}, False),
        ({"data": {"box": [0.3, 0.4, 0.1, 0.4]}}, True),
        ({"data": {"box": [0.3, 0.1, 0.1, 0.3]}}, False),
        ({"data": {}}, False),
    ],
)
def test_one_person(frigate, how, found):
    person = seen_too(frigate, event := crossing(), **how)
    assert matched(frigate, event) is (person if found else None)


@pytest.mark.parametrize(
    ("other", "doubtful"),
    [
        ({"aside": -0.1}, True),
        ({"lag_s": 1.5}, True),
        ({"aside": -0.4, "data": {}}, True),
        ({"aside": -0.4}, False),
        ({"lag_s": 8}, False),
    ],
)
def test_with_a_second_person_a_doubtful_match_is_none(frigate, other, doubtful):
    person = seen_too(frigate, event := crossing())
    seen_too(frigate, event, **other)
    assert matched(frigate, event) is (None if doubtful else person)


def test_two_who_pass_each_other_are_told_apart_and_neither_stands_in_for_the_other(frigate):
    right, left = crossing(), crossing(from_x=0.8, to_x=0.2)
    first = seen_too(frigate, right)
    assert matched(frigate, left) is None
    second = seen_too(frigate, left)
    assert (matched(frigate, right), matched(frigate, left)) == (first, second)
