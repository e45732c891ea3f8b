"""A fitted extreme learning machine as plain arrays. Using one needs no scikit-learn."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from gaitstream.recognition.ranker import Arrays, Floats, checked

WAVE_WIDTH = 1.0
"""The wave kernel's width. Inputs have a mean length of 1, so its first lobe spans them."""
RADII = (0.1, 2.0)
"""The range of a node's radius: from a sharply tuned node to one that is nearly global."""
GAIN = 2.0
"""The greatest weight. A node's input then spreads over the sigmoid's bend without saturating."""


def sigmoid(value: Floats) -> Floats:
    """The logistic function, by way of tanh, which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * value))


def wave_kernel(distance: Floats) -> Floats:
    """Return sin(d / t) / (d / t) for each distance d, with t = WAVE_WIDTH. It is 1 at d = 0."""
    phase = np.maximum(distance / WAVE_WIDTH, 1e-6)
    return np.asarray(np.sin(phase) / phase)


def membership(similarity: Floats, radii: Floats) -> Floats:
    """The reversed sigmoid 2 / (1 + exp((1 - S) / r)): 1 at a node's address, and less away."""
    return 2 * sigmoid((similarity - 1) / radii)


@dataclass(frozen=True, slots=True, eq=False)
class HiddenLayer:
    """Sigmoid nodes. With addresses and radii, each is locally coupled."""

    weights: Floats
    """Shape (nodes, features)."""
    biases: Floats
    addresses: Floats | None = None
    """Shape (nodes, features)."""
    radii: Floats | None = None

    @classmethod
    def at(cls, position: Floats, features: int) -> Self:
        """Return the locally coupled layer that a particle in the box from -1 to 1 stands for.

        Each node takes `2 * features + 2` coordinates: weights, address, bias and radius.
        """
        nodes = position.reshape(-1, 2 * features + 2)
        low, high = RADII
        return cls(
            weights=GAIN * nodes[:, :features],
            biases=nodes[:, -2],
            addresses=nodes[:, features:-2] * (3 / features) ** 0.5,  # As long as an input.
            radii=np.asarray(low + (high - low) * (nodes[:, -1] + 1) / 2),
        )

    def activations(self, inputs: Floats) -> Floats:
        """Map (samples, features) to (samples, nodes)."""
        active = sigmoid(inputs @ self.weights.T + self.biases)
        if self.addresses is None or self.radii is None:
            return active
        squared = (
            np.einsum("ij,ij->i", inputs, inputs)[:, None]
            - 2 * inputs @ self.addresses.T
            + np.einsum("ij,ij->i", self.addresses, self.addresses)
        )
        return active * membership(wave_kernel(np.sqrt(np.maximum(squared, 0))), self.radii)


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """Input scaling, a hidden layer and output weights."""

    mean: Floats
    scale: Floats
    """A scalar."""
    hidden: HiddenLayer
    output_weights: Floats
    """Shape (nodes, classes)."""

    def outputs(self, inputs: Floats) -> Floats:
        """Map (samples, features) to (samples, classes): ideally 1 for the right class, else 0."""
        return self.hidden.activations((inputs - self.mean) / self.scale) @ self.output_weights

    def export(self) -> dict[str, Floats]:
        """Return the arrays that `load` takes."""
        hidden = asdict(self.hidden)
        own = {"mean": self.mean, "scale": self.scale, "output_weights": self.output_weights}
        return own | {name: array for name, array in hidden.items() if array is not None}

    @classmethod
    def load(cls, arrays: Arrays, features: int, classes: int) -> Self:
        """Rebuild a locally coupled network. Raises ValueError unless the arrays fit together."""
        biases = checked(arrays, "biases", np.float32, None)
        nodes = len(biases)
        scale = checked(arrays, "scale", np.float32)
        radii = checked(arrays, "radii", np.float32, nodes)
        if scale <= 0 or (radii <= 0).any():
            raise ValueError("the model's scale and radii are not all positive")
        hidden = HiddenLayer(
            checked(arrays, "weights", np.float32, nodes, features),
            biases,
            checked(arrays, "addresses", np.float32, nodes, features),
            radii,
        )
        mean = checked(arrays, "mean", np.float32, features)
        output_weights = checked(arrays, "output_weights", np.float32, nodes, classes)
        return cls(mean, scale, hidden, output_weights)
