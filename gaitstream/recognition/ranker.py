"""What a recognition method supplies: an order of the enrolled people for each walk.

A method only ranks. Whether its first choice is named is left to the stranger gate.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Walk

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]
"""For each enrolled walk, its person's number. Every number from 0 to the highest occurs."""
Arrays = Mapping[str, NDArray[Any]]


class Ranker(Protocol):
    """A fitted method."""

    def scores(self, walks: Sequence[Walk]) -> Floats:
        """Return shape (walks, people), finite, higher for more alike."""

    def export(self) -> Arrays:
        """Return the fitted state as numeric arrays."""


def checked(arrays: Arrays, name: str, dtype: type[np.generic], *shape: int | None) -> NDArray[Any]:
    """Return `arrays[name]` if it is finite and of this type and shape. None is any length.

    >>> checked({"mean": np.zeros(3, np.float32)}, "mean", np.float32, 4)
    Traceback (most recent call last):
    ValueError: the model's array 'mean' is float32 (3,), not float32 (4,)
    """
    if name not in arrays:
        raise ValueError(f"the model has no array {name!r}")
    array = arrays[name]
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not fits:
        raise ValueError(
            f"the model's array {name!r} is {array.dtype} {array.shape}, "
            f"not {np.dtype(dtype)} {shape}"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"the model's array {name!r} is not finite")
    return array
