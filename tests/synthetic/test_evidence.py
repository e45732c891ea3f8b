import numpy as np
import pytest

from gaitstream.recognition.evidence import Network, shipped_network
from gaitstream.synthetic.evidence import (
    COMMUNITIES,
    Examples,
    community,
    examples_of,
    fit,
    gradients,
)


@pytest.fixture(scope="module")
def examples():
    """From a community that the shipped network has not seen."""
    return examples_of([community(COMMUNITIES)], 12, np.random.default_rng(0))


def test_the_gradients_are_the_slopes_of_the_loss(examples):
    rng = np.random.default_rng(0)
    network = Network._make(each.astype(float) for each in fit(examples, 1, rng))
    batch = Examples._make(each[:50] for each in examples)
    loss, slopes = gradients(network, batch)
    for name, slope in slopes._asdict().items():
        step = rng.normal(0, 1e-7, slope.shape)
        moved = network._replace(**{name: getattr(network, name) + step})
        assert gradients(moved, batch)[0] - loss == pytest.approx(np.vdot(slope, step), rel=0.01)


def test_the_shipped_network_fits_todays_clues(examples):
    """If this fails, run `python -m gaitstream.synthetic.evidence`."""
    fresh = fit(examples, 150, np.random.default_rng(0))
    blind = fresh._replace(output=0 * fresh.output)
    shipped, learnt, guessed = (
        gradients(n, examples)[0] for n in (shipped_network(), fresh, blind)
    )
    assert shipped < (learnt + guessed) / 2 < guessed
