"""The segmentation network, and how it is fitted."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from gaitstream.synthetic.outline_layers import activations, convolve, fold, unfold
from gaitstream.synthetic.outline_network import fit, gradients, random_weights
from gaitstream.synthetic.stills import random_still
from gaitstream.vision.sampling import sampled
from gaitstream.vision.segmentation import body
from gaitstream.vision.segmentation.detail import detail_grid
from gaitstream.vision.segmentation.network import CHANNELS, UNIT, Network


@given(st.integers(0, 2**32 - 1))
def test_the_convolution_is_scipy_s_and_folding_loses_nothing(seed):
    rng = np.random.default_rng(seed)
    picture, kernel = rng.normal(size=(2, 4, 6, 5)), rng.normal(size=(3, 3, 5))
    padded = np.pad(picture, ((0, 0), (1, 1), (1, 1), (0, 0)))
    expected = correlate(padded, kernel[None], "valid")
    assert convolve(picture, kernel.reshape(3, -1, 1)) == pytest.approx(expected)
    assert np.array_equal(unfold(fold(picture)), picture)


@pytest.mark.parametrize(("rows", "columns"), [(4, 4), (12, 20), (48, 28)])
def test_the_integer_network_agrees_with_the_one_that_is_fitted(rows, columns):
    rng = np.random.default_rng(rows)
    weights = [(matrix, rng.normal(0, 0.3, len(bias))) for matrix, bias in random_weights(rng)]
    inputs = rng.integers(-2 * UNIT, 2 * UNIT, (rows, columns, CHANNELS), np.int16)
    expected = unfold(activations(weights, inputs[None] / UNIT)[-1])[0, ..., 0]
    assert expected.std() > 1
    assert Network(weights).log_odds(inputs) / UNIT == pytest.approx(expected, abs=0.05)


def test_each_gradient_is_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    weights = [
        (matrix.astype(float), bias + 0.01 * rng.random()) for matrix, bias in random_weights(rng)
    ]
    weights = [(matrix, bias.astype(float)) for matrix, bias in weights]
    inputs, truth = rng.normal(size=(2, 8, 12, CHANNELS)), rng.random((2, 8, 12, 4))

    def loss():
        log_odds = activations(weights, inputs)[-1]
        return (np.logaddexp(0, log_odds) - truth * log_odds).sum()

    for arrays, slopes in zip(weights, gradients(weights, inputs, truth), strict=True):
        for array, slope in zip(arrays, slopes, strict=True):
            nudge, before = 1e-8 * rng.normal(size=array.shape), loss()
            array += nudge
            assert loss() - before == pytest.approx((slope * nudge).sum(), rel=0.01)


def error_on_new_stills():
    """Return the median share of a body's area that is wrong."""
    rng, errors = np.random.default_rng(99), []
    for still in (random_still(rng) for _ in range(60)):
        grid = detail_grid(still.box, still.cover.shape)
        truth = sampled(grid, [still.cover])[0] > 0.5
        seen, expected = sampled(grid, still.seen), sampled(grid, still.expected)
        wrong = body.body_mask(seen, expected, grid.cells(still.box)) != truth
        errors.append(wrong.sum() / max(truth.sum(), 1))
    return np.median(errors)


def test_the_shipped_weights_suit_the_present_inputs():
    assert error_on_new_stills() < 0.17


def test_the_network_can_be_fitted_again(monkeypatch):
    rng = np.random.default_rng(0)
    weights = fit(random_weights(rng), [random_still(rng) for _ in range(60)], 200, rng)
    monkeypatch.setattr(body, "_network", partial(Network, weights))
    assert error_on_new_stills() < 0.5
