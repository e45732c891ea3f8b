"""Adam, with a rate that warms up and then falls along a cosine."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

WARMING_STEPS = 50


def descend(
    arrays: Sequence[Array],
    slopes: Iterable[Iterable[Array]],
    steps: int,
    rate: float,
    decay: float,
) -> None:
    """Change `arrays` in place. `slopes` yields their gradients, and is read once for each step."""
    means, squares = ([np.zeros_like(array) for array in arrays] for _ in range(2))
    for step, now in zip(range(1, steps + 1), slopes, strict=False):
        size = float(rate * min(step / WARMING_STEPS, 0.5 + 0.5 * np.cos(np.pi * step / steps)))
        for array, slope, mean, square in zip(arrays, now, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / step) * (slope * slope + 1e-12 - square)
            array -= size * (mean / np.sqrt(square) + decay * array)
            mean += 1e-12  # Denormals are slow.
