"""A network with one hidden layer, whose weights ship in the package."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources.abc import Traversable

import numpy as np

from gaitstream.vision.grid import Image


@dataclass
class Perceptron:
    """Reads its `file` when it is first called."""

    file: Traversable

    def __call__(self, inputs: Image) -> Image:
        first, first_bias, second, second_bias = self._weights
        return np.asarray(np.maximum(inputs @ first + first_bias, 0) @ second + second_bias)

    def save(self, matrices: Sequence[Image], biases: Sequence[Image]) -> None:
        """Replace the file, with the weights at half precision."""
        layers = zip(matrices, biases, strict=True)
        np.savez_compressed(str(self.file), *(a.astype(np.float16) for two in layers for a in two))

    @cached_property
    def _weights(self) -> list[Image]:
        with self.file.open("rb") as file, np.load(file) as stored:
            return [array.astype(np.float32) for array in stored.values()]
