"""Telling people from things by one mask."""

import numpy as np

from gaitstream.synthetic import figures as generated
from gaitstream.vision import figures
from gaitstream.vision.figures import Figure, figure_of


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
    for name, value in {"BODIES": 100, "MASKS": 3000, "WEIGHTS_FILE": tmp_path / "a.npz"}.items():
        monkeypatch.setattr(generated, name, value)
    generated.main()
    with np.load(tmp_path / "a.npz") as stored:
        monkeypatch.setattr(figures, "_weights", list(stored.values()).copy)
    assert share_right() > 0.65
