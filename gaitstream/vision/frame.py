"""One picture from a camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Series = NDArray[np.float64]
Box = tuple[int, int, int, int]
"""Left, top, right, bottom in pixels of the upright frame. Right and bottom are exclusive."""


@dataclass(frozen=True, slots=True)
class Frame:
    """An upright 8-bit picture with square pixels. Its planes may be the decoder's: never write."""

    time_s: float
    """Seconds since the source's first frame. Always increases."""
    luma: Plane
    """Shape (height, width)."""
    chroma: tuple[Plane, Plane] | None = None
    """U and V at half of the luma's size, rounded up; None for a grey pixel format."""
    restart: bool = False
    """This frame does not follow on from the one before, so every track ends before it."""
