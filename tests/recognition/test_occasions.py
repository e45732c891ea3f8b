from dataclasses import replace

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.grouping import same_walker_sets
from gaitstream.recognition.occasions import MAX_OCCASIONS, occasions_of
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.body import BAG, COAT, Outfit
from tests.recognition.walkers import fit, gallery_of, names, walk_of


def scores(walks, probes):
    return np.array([verdict.score for verdict in fit(walks).judge(probes)])


def test_outfits_and_views_are_told_apart_in_any_order():
    walks = (
        gallery_of(1, 3)
        + gallery_of(1, 2, outfit=Outfit(0.03, 0.3, True, "back"))
        + gallery_of(1, 1, view_deg=0)
    )
    shuffled = [walks[i] for i in np.random.default_rng(0).permutation(len(walks))]
    found = {frozenset(occasion.walks) for occasion in occasions_of(shuffled)}
    assert found == {frozenset(walks[:3]), frozenset(walks[3:5]), frozenset(walks[5:])}


def test_a_persons_templates_are_bounded():
    walks = [EnrolledWalk("0", walk_of(person)) for person in range(50, 70)]
    assert len(fit(walks).templates.owners) == 2 * MAX_OCCASIONS - 1


def test_a_label_in_another_outfit_helps_there_and_costs_no_name_elsewhere():
    plain, coats = ([walk_of(n, outfit=each) for n in range(4)] for each in (Outfit(), COAT))
    before, after = gallery_of(4), gallery_of(4) + gallery_of(4, 1, outfit=COAT)
    assert scores(after, coats).mean() > scores(before, coats).mean() + 2
    assert (scores(after, plain) > 0.9 * scores(before, plain)).all()


def test_a_wrong_label_does_not_cost_the_real_walker_their_name():
    probes = [walk_of(person) for person in range(4)]
    mislabelled = [*gallery_of(4), EnrolledWalk("1", walk_of(0, 9))]
    assert fit(mislabelled).judge(probes) == fit(gallery_of(4)).judge(probes)


def test_a_learnt_walk_names_its_outfit_and_lets_no_other_walk_be_learnt():
    recogniser = fit([*gallery_of(4), EnrolledWalk("0", walk_of(50, 0), learnt=True)])
    assert names(recogniser, [walk_of(50)]) == ["0"]
    assert recogniser.worth_learning(walk_of(50)) is None
    assert recogniser.worth_learning(walk_of(0)) == "0"


def test_walks_of_one_walker_are_grouped_and_judged_together():
    walks = [walk_of(person, take) for person in (0, 50) for take in (100, 101)]
    walks += [walk_of(person) for person in range(51, 58)]
    assert sorted(same_walker_sets(walks)) == [[0, 1], [2, 3]]
    assert same_walker_sets(walks[4:]) == same_walker_sets([]) == []
    recogniser = fit(gallery_of(4))
    assert [recogniser.judge_together(pair).person_id for pair in (walks[:2], walks[2:4])] == [
        "0",
        None,
    ]


def behind_a_wall(walk):
    hidden = np.zeros((64, 64), bool)
    hidden[46:] = True
    cycles = (replace(c, silhouettes=c.silhouettes & ~hidden, hidden=hidden) for c in walk.cycles)
    return Walk(tuple(cycles), walk.direction)


def test_a_walker_behind_a_wall_is_named_from_what_shows():
    probes = [behind_a_wall(walk_of(n)) for n in (0, 1, 2, 3, *range(50, 60))]
    walled = [replace(each, walk=behind_a_wall(each.walk)) for each in gallery_of(4)]
    for gallery in (gallery_of(4), walled):
        given = {place: name for place, name in enumerate(names(fit(gallery), probes)) if name}
        assert len(given) >= 3
        assert all(name == str(place) for place, name in given.items())


def test_learnt_walks_cost_no_name():
    learnt = [EnrolledWalk(str(n), walk_of(n, 9, outfit=BAG), learnt=True) for n in range(4)]
    probes = [walk_of(n, outfit=COAT) for n in range(4)]
    before, after = (fit(gallery_of(4) + extra).judge(probes) for extra in ([], learnt))
    assert all(now.score > then.score - 0.2 for then, now in zip(before, after, strict=True))
