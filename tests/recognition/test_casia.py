"""Fails if accuracy on real people falls. The floors lie a little under what is measured."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitstream.gait.packing import unpack_walk
from gaitstream.gait.walk import Walk
from gaitstream.recognition.verdict import EnrolledWalk
from tests.recognition.walkers import fit, names
from tests.support.real_walks import casia_walks

ENROLLED = ("nm-01", "nm-02", "nm-03", "nm-04")
NORMAL, BAG, COAT = ("nm-05", "nm-06"), ("bg-01", "bg-02"), ("cl-01", "cl-02")


@cache
def take(data, name):
    """Return one take of everyone who has it. An unusable one is None."""
    found = casia_walks(data, name).items()
    return {person: unpack_walk(walks[0]) if walks else None for person, walks in found}


def b(takes, view="090"):
    return [pair for name in takes for pair in take("casia-b", f"{name}/{view}").items()]


def a(passes, views=("00",)):
    takes = (take("casia-a", f"{view}_{number}") for view in views for number in passes)
    return [pair for walks in takes for pair in walks.items()]


def enrol(pairs, people=None):
    chosen = (pair for pair in pairs if pair[1] and (people is None or pair[0] in people))
    return fit([EnrolledWalk(*pair) for pair in chosen])


def rank_1(recogniser, probes):
    hits = [
        bool(walk) and recogniser.people[recogniser.rank([walk]).argmax()] == person
        for person, walk in probes
    ]
    return 100 * np.mean(hits)


def random_galleries(size, count, takes=ENROLLED):
    people = [person for person, _ in b(COAT[:1])]
    rng = np.random.default_rng(size)
    return [enrol(b(takes), set(rng.choice(people, size, replace=False))) for _ in range(count)]


def named_and_wrong(galleries, probes):
    """Return, in percent, the enrolled people named, and the strangers named."""
    probes = [pair for pair in probes if pair[1]]
    named, wrong = [], []
    for recogniser in galleries:
        given = names(recogniser, [walk for _, walk in probes])
        for (person, _), name in zip(probes, given, strict=True):
            if person in recogniser.people:
                named.append(name == person)
            else:
                wrong.append(name is not None)
    return 100 * np.mean(named), 100 * np.mean(wrong)


def test_rank_1_and_no_colleagues_name_with_123_enrolled():
    recogniser = enrol(b(ENROLLED))
    assert len(recogniser.people) == 123
    for takes, floor in ((NORMAL, 99.3), (BAG, 99), (COAT, 98)):
        assert rank_1(recogniser, b(takes)) >= floor
        given = names(recogniser, [walk for _, walk in b(takes)])
        pairs = zip(given, b(takes), strict=True)
        assert np.mean([name not in (None, person) for name, (person, _) in pairs]) <= 0.01
    assert rank_1(recogniser, b(NORMAL[:1], "072") + b(NORMAL[:1], "108")) >= 97
    reasons = [v.reason for v in recogniser.judge([w for _, w in b(NORMAL[:1], "000") if w])]
    assert set(reasons) <= {"view_not_enrolled", "poor_quality"}


def test_enrolled_in_a_coat_and_seen_without():
    assert rank_1(enrol(b(COAT)), [pair for pair in b(NORMAL) if pair[0] < "075"]) >= 95


def test_casia_a_seen_walking_the_other_way():
    assert rank_1(enrol(a("13")), a("24")) == rank_1(enrol(a("24")), a("13")) == 100


def test_casia_a_with_views_mixed():
    views = ("00", "45", "90")
    assert rank_1(enrol(a("12", views)), a("34", views)) >= 95


@pytest.mark.parametrize(
    ("size", "count", "floors"),
    [
        (1, 20, (92, 0, 0)),
        (2, 20, (92, 0, 0)),
        (5, 12, (92, 0, 0)),
        (20, 12, (98, 92, 86)),
        (50, 10, (98, 92, 88)),
    ],
)
def test_people_are_named_and_strangers_are_not(size, count, floors):
    galleries = random_galleries(size, count)
    for takes, floor in zip((NORMAL, BAG, COAT), floors, strict=True):
        named, wrong = named_and_wrong(galleries, b(takes))
        assert wrong <= 1
        assert named >= floor


@pytest.mark.parametrize("takes", [ENROLLED[:1], ENROLLED[:2], ("nm-01", "cl-01")])
def test_one_person_with_one_or_two_walks(takes):
    named, wrong = named_and_wrong(random_galleries(1, 20, takes), b(NORMAL))
    assert wrong <= 1
    assert named >= 60


def at_5_fps(pairs):
    def thinned(walk):
        cycles = (
            replace(c, silhouettes=c.silhouettes[n::5]) for n, c in enumerate(walk.cycles[:2])
        )
        return Walk(tuple(cycles), walk.direction)

    return [(person, thinned(walk)) for person, walk in pairs if walk]


@pytest.mark.parametrize("enrolled", [list, at_5_fps])
def test_walks_at_5_fps(enrolled):
    walks, rng = enrolled(b(ENROLLED)), np.random.default_rng(0)
    people = [person for person, _ in b(NORMAL[:1])]
    galleries = [enrol(walks, set(rng.choice(people, 5, replace=False))) for _ in range(16)]
    named, wrong = named_and_wrong(galleries, at_5_fps(b(NORMAL)))
    assert wrong <= 1
    assert named >= 75


def test_looking_after_every_cycle_stays_within_the_rate():
    wrong = []
    probes = b(NORMAL[:1])
    views = [[Walk(w.cycles[:n], w.direction) for n in range(1, len(w.cycles))] for _, w in probes]
    for recogniser in random_galleries(20, 8):
        for (person, walk), earlier in zip(probes, views, strict=True):
            if person not in recogniser.people:
                *early, final = recogniser.judge([*earlier, walk])
                wrong.append(final.person_id is not None or any(each.sure for each in early))
    assert np.mean(wrong) <= 0.01


def test_the_first_person_on_a_second_camera_draws_no_strangers():
    people = [person for person, _ in b(COAT[:1])]
    side = [pair for pair in b(ENROLLED) if pair[0] in people[:40]]
    front = b(ENROLLED, "000")
    galleries = [enrol(side + [p for p in front if p[0] == person]) for person in people[40:60]]
    assert named_and_wrong(galleries, b(NORMAL[:1], "000"))[1] <= 1


def test_one_person_enrolled_coming_and_going():
    both = b(ENROLLED[:1], "000") + b(ENROLLED[1:2], "180")
    galleries = [enrol(both, {person}) for person, _ in b(COAT[:1])]
    named, wrong = named_and_wrong(galleries, b(NORMAL[:1], "000"))
    assert wrong <= 1
    assert named >= 55


def test_enrolled_from_the_front_and_ranked_from_the_back():
    assert rank_1(enrol(b(ENROLLED, "000")), b(NORMAL[:1], "180")) >= 90
