import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from gaitstream.recognition.papers.elm import ELM, LCELM, LCPSOELM, fitness, output_weights
from gaitstream.recognition.papers.lda import LDA
from gaitstream.recognition.papers.network import RADII, HiddenLayer, membership, wave_kernel
from gaitstream.recognition.papers.swarm import maximise


@pytest.mark.parametrize("estimator", [LDA(), ELM(), LCELM(), LCPSOELM(particles=3, iterations=2)])
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator, on_skip=None)  # It leaves out the checks that need pandas.


def test_node_by_hand():
    # w.x + b = ln 3, so the sigmoid gives 3/4.
    inputs, weights, biases = np.array([[1.0, 2]]), np.array([[2.0, -1]] * 3), np.log([3] * 3)
    assert HiddenLayer(weights, biases).activations(inputs)[0] == pytest.approx([0.75] * 3)
    # At distances 0, pi/2 and pi, S is 1, 2/pi and 0. These radii make exp((1 - S)/r) 1, 2 and 3.
    addresses = np.array([[1, 2], [1 + np.pi / 2, 2], [1, 2 - np.pi]])
    radii = np.array([1, (1 - 2 / np.pi) / np.log(2), 1 / np.log(3)])
    coupled = HiddenLayer(weights, biases, addresses, radii).activations(inputs)
    assert coupled[0] == pytest.approx([0.75 * 2 / 2, 0.75 * 2 / 3, 0.75 * 2 / 4])


@given(st.integers(0, 1000), st.integers(1, 8))
def test_output_weights_are_the_pseudo_inverse(seed, nodes):
    rng = np.random.default_rng(seed)
    activations, targets = rng.random((20, nodes)), rng.random((20, 3))
    expected = np.linalg.pinv(activations) @ targets
    assert output_weights(activations, targets, 1e-9) == pytest.approx(expected, abs=1e-5)


def test_fitness_puts_accuracy_before_margin():
    labels = np.array([0, 1])
    barely = fitness(np.array([[0.51, 0.5], [0.5, 0.51]]), labels)
    clearly = fitness(np.array([[1.0, 0], [0, 1]]), labels)
    half = fitness(np.array([[9.0, 0], [0.51, 0.5]]), labels)
    assert half < 1 < min(barely, clearly)
    assert fitness(np.array([[1.0, 0], [0.5, 0.51]]), labels) < clearly


@given(st.integers(0, 1000))
def test_swarm_keeps_to_its_box_and_returns_the_best_it_saw(seed):
    rng = np.random.default_rng(seed)
    seen = []

    def height(position):
        assert np.abs(position).max() <= 1
        seen.append(float(position.sum()))
        return seen[-1]

    best, history = maximise(height, rng.uniform(-1, 1, (5, 3)).astype(np.float32), 8, rng)
    assert len(seen) == 5 * 8
    assert history == [max(seen[: 5 * n]) for n in range(1, 9)]
    assert best.sum() == max(seen)


def test_swarm_beats_as_many_random_draws_on_unseen_samples():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 30
    samples = rng.normal(size=(30, 20))[labels] + 0.4 * rng.normal(size=(600, 20))

    def unseen(classifier):
        return classifier.fit(samples[:180], labels[:180]).score(samples[180:], labels[180:])

    random = max(unseen(LCELM(5, random_state=seed)) for seed in range(10))
    best_draw = unseen(LCPSOELM(5, particles=2000, iterations=1, random_state=0))
    swarm = unseen(LCPSOELM(5, particles=40, iterations=50, random_state=0))
    assert swarm > max(random, best_draw) + 0.05


@pytest.mark.parametrize("classifier", [ELM, LCELM])
def test_units_do_not_matter(classifier):
    samples, labels = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 3
    plain = classifier(5, random_state=0).fit(samples, labels).outputs(samples)
    moved = 1000 * samples + 50
    assert classifier(5, random_state=0).fit(moved, labels).outputs(moved) == pytest.approx(
        plain, abs=1e-3
    )


@given(st.floats(*RADII))
def test_a_node_is_most_active_at_its_address(radius):
    levels = membership(wave_kernel(np.linspace(0, 4, 20)), np.array(radius))
    assert levels[0] == pytest.approx(1)
    assert (np.diff(levels) < 0).all()
