"""A short run of the simulation. Generated walkers are no evidence of accuracy."""

from collections import Counter

from gaitstream.evaluation.learning import simulate
from gaitstream.synthetic.office import Office


def test_learning_names_more_and_nobody_wrongly():
    days = simulate(Office(staff=4, visitors=2, seed=1), days=14)
    without, learning = (sum(tallies, Counter()) for tallies in zip(*days, strict=True))
    assert learning["named"] > without["named"]
    assert learning["learnt_wrong"] == learning["wrong"] == 0
    assert learning["look_alike_wrong"] <= without["look_alike_wrong"]
