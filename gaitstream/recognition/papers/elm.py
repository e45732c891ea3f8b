"""The classifiers of Guo et al. 2020: ELM, locally coupled ELM, and that one tuned by a swarm."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gaitstream.recognition.papers.network import HiddenLayer, Network
from gaitstream.recognition.papers.swarm import maximise
from gaitstream.recognition.ranker import Floats, Labels

HELD_OUT_EVERY = 3
"""One in this many of each class's samples rates the particles, near the paper's 7:3 split."""


def output_weights(activations: Floats, targets: Floats, ridge: float) -> Floats:
    """Solve `activations @ weights = targets` by least squares.

    As `ridge` nears 0 this is the Moore-Penrose solution, at a fraction of its cost.

    >>> output_weights(np.array([[1.0, 0], [1, 1]]), np.eye(2), 1e-9).round(3).tolist()
    [[1.0, 0.0], [-1.0, 1.0]]
    """
    precise = activations.astype(np.float64)
    gram = precise.T @ precise + ridge * np.eye(precise.shape[1])
    return np.asarray(np.linalg.solve(gram, precise.T @ targets), dtype=np.float32)


def held_out(labels: Labels) -> NDArray[np.bool_]:
    """Choose the samples that rate the particles. Every class keeps its first for fitting.

    >>> held_out(np.array([0, 0, 0, 0, 1, 1, 2])).astype(int).tolist()
    [0, 1, 0, 0, 0, 1, 0]
    """
    chosen = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        chosen[np.flatnonzero(labels == label)[1::HELD_OUT_EVERY]] = True
    return chosen


def fitness(outputs: Floats, labels: Labels) -> float:
    """Return the accuracy, plus less than one sample's worth for a wide margin.

    Accuracy alone is flat: once many particles get every sample right, the swarm has no leader.
    """
    samples = np.arange(len(labels))
    rivals = outputs.copy()
    rivals[samples, labels] = outputs.min()
    margins = outputs[samples, labels] - rivals.max(axis=1)
    # Relative to the outputs' spread, which is small when there are fewer nodes than classes.
    width = float(np.mean(margins / (np.abs(margins) + outputs.std() + 1e-9)))
    return (int((margins > 0).sum()) + 0.49 * width) / len(labels)


class ELM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Random sigmoid nodes, with output weights by least squares.

    More `nodes` fit more classes. A higher `ridge` gives smaller, steadier output weights.
    Inputs are centred and scaled as a whole, so their units do not matter.
    """

    def __init__(self, nodes: int = 25, ridge: float = 1e-3, random_state: int | None = None):
        self.nodes = nodes
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on samples of shape (samples, features) and their classes."""
        samples, classes = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(classes)
        self.classes_, labels = np.unique(classes, return_inverse=True)
        mean = samples.mean(axis=0)
        scale = np.array(np.linalg.norm(samples - mean, axis=1).mean() or 1, dtype=np.float32)
        inputs = (samples - mean) / scale
        hidden = self._hidden_layer(inputs, labels, np.random.default_rng(self.random_state))
        targets = np.eye(len(self.classes_), dtype=np.float32)[labels]
        weights = output_weights(hidden.activations(inputs), targets, self.ridge)
        self.network_ = Network(mean, scale, hidden, weights)
        return self

    def outputs(self, X: ArrayLike) -> Floats:
        """Return each class's output, with shape (samples, classes)."""
        check_is_fitted(self)
        return self.network_.outputs(validate_data(self, X, dtype=np.float32, reset=False))

    def predict(self, X: ArrayLike) -> Any:
        """Return the class with the highest output for each sample."""
        best = self.outputs(X).argmax(axis=1)
        return self.classes_[best]

    def _positions(self, count: int, features: int, rng: np.random.Generator) -> Floats:
        return 2 * rng.random((count, self.nodes * (2 * features + 2)), dtype=np.float32) - 1

    def _random_layer(self, features: int, rng: np.random.Generator) -> HiddenLayer:
        return HiddenLayer.at(self._positions(1, features, rng)[0], features)

    def _hidden_layer(
        self, inputs: Floats, labels: Labels, rng: np.random.Generator
    ) -> HiddenLayer:
        return replace(self._random_layer(inputs.shape[1], rng), addresses=None, radii=None)


class LCELM(ELM):
    """An ELM whose nodes are each weighted by the input's distance from a random address."""

    def _hidden_layer(
        self, inputs: Floats, labels: Labels, rng: np.random.Generator
    ) -> HiddenLayer:
        return self._random_layer(inputs.shape[1], rng)


class LCPSOELM(ELM):
    """An LC-ELM whose weights, biases, addresses and radii are found by a particle swarm.

    A particle is rated on samples that its output weights were not fitted on. Time grows with
    `particles * iterations`. `fitness_curve_` holds the best fitness after each iteration.
    """

    def __init__(
        self,
        nodes: int = 25,
        ridge: float = 1e-3,
        particles: int = 200,
        iterations: int = 50,
        random_state: int | None = None,
    ):
        super().__init__(nodes, ridge, random_state)
        self.particles = particles
        self.iterations = iterations

    def _hidden_layer(
        self, inputs: Floats, labels: Labels, rng: np.random.Generator
    ) -> HiddenLayer:
        features = inputs.shape[1]
        rated = held_out(labels)
        fitted = ~rated
        if not rated.any():  # With one sample in each class, there is nothing to hold out.
            rated = fitted
        targets = np.eye(len(self.classes_), dtype=np.float32)[labels[fitted]]

        def rate(position: Floats) -> float:
            activations = HiddenLayer.at(position, features).activations(inputs)
            weights = output_weights(activations[fitted], targets, self.ridge)
            return fitness(activations[rated] @ weights, labels[rated])

        start = self._positions(self.particles, features, rng)
        best, self.fitness_curve_ = maximise(rate, start, self.iterations, rng)
        return HiddenLayer.at(best, features)
