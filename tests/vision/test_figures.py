"""Telling people from things by one mask."""

import numpy as np

from gaitstream.synthetic import figures as generated
from gaitstream.vision import figures
from gaitstream.vision.figures import Figure, figure_of
from gaitstream.vision.perceptron import Perceptron


def share_right():
    rng = np.random.default_rng(99)
    masks, truth = generated.examples(400, [generated.random_body(rng) for _ in range(60)], rng)
    return np.mean([figure_of(mask) == figure for mask, figure in zip(masks, truth, strict=True)])


def test_the_shipped_weights_tell_new_masks_apart():
    assert share_right() > 0.85


def test_a_mask_of_any_shape_has_an_answer():
    for shape in ((1, 1), (1, 500), (160, 1)):
        assert figure_of(np.full(shape, 255, np.uint8)) in Figure


def test_the_network_can_be_fitted_again(monkeypatch, tmp_path):
    network = Perceptron(tmp_path / "a.npz")
    for name, value in {"BODIES": 100, "MASKS": 3000, "NETWORK": network}.items():
        monkeypatch.setattr(generated, name, value)
    generated.main()
    monkeypatch.setattr(figures, "NETWORK", network)
    assert share_right() > 0.65
