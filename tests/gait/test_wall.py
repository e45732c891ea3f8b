"""How much of a walker shows above a wall. The walkers are generated, so this is no accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstream.gait import wall
from gaitstream.gait.walk import Walk
from gaitstream.synthetic import walls
from gaitstream.vision.perceptron import Perceptron
from tests.support import made


def errors(network):
    rng = np.random.default_rng(99)
    geis = [walls.random_gei(rng) for _ in range(25)]
    return [
        1 - network(wall.inputs_of(walls.cut_off(gei, share, rng)))[0] / 10 - share
        for gei in geis
        for share in (1, 0.85, 0.7)
    ]


def test_the_shipped_weights_tell_how_much_shows():
    assert np.median(np.abs(errors(wall.NETWORK))) < 0.025


def test_the_network_can_be_fitted_again(monkeypatch, tmp_path):
    network = Perceptron(tmp_path / "a.npz")
    for name, value in {"WALKERS": 80, "NETWORK": network}.items():
        monkeypatch.setattr(walls, name, value)
    walls.main()
    assert np.median(np.abs(errors(network))) < 0.06


def test_only_a_walk_that_ends_at_a_wall_has_other_scales():
    whole = made.walk(0, 0)
    hidden = np.indices((64, 64))[0] >= 40
    cycles = [replace(c, silhouettes=c.silhouettes & ~hidden, hidden=hidden) for c in whole.cycles]
    cut = Walk(tuple(cycles), "left")
    assert wall.at_other_scales(whole) == []
    for scale, other in zip(wall.OTHER_SCALES, wall.at_other_scales(cut), strict=True):
        assert other.gei.sum() / cut.gei.sum() == pytest.approx(scale**2, rel=0.04)
