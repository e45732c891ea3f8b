"""How far a picture's colour differs from the empty scene's."""

import math

import numpy as np

from gaitstream.vision.compiled import FLOAT, FLOATS, compiled
from gaitstream.vision.filters import NEUTRAL
from gaitstream.vision.grid import Image, Samples


def tint(seen: Samples, expected: Samples) -> Image:
    """Return the change of colour in levels of U and V, beyond the fading that shade brings."""
    change = np.empty_like(seen[1])
    _fill(change, NEUTRAL, *seen, *expected)
    return change


@compiled((FLOATS, FLOAT, *[FLOATS] * 6))
def _fill(
    change: Image, grey: float, y: Image, u: Image, v: Image, y0: Image, u0: Image, v0: Image
) -> None:
    one = np.float32(1)
    for row in range(change.shape[0]):
        for column in range(change.shape[1]):
            at, luma_at = (row, column), (2 * row, 2 * column)
            fading = min((y[luma_at] + one) / (abs(y0[luma_at]) + one), one) - one
            du, dv = u[at] - u0[at], v[at] - v0[at]
            faded_u, faded_v = du - (u0[at] - grey) * fading, dv - (v0[at] - grey) * fading
            change[at] = math.sqrt(min(du * du + dv * dv, faded_u * faded_u + faded_v * faded_v))
