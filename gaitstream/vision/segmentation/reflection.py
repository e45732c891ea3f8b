"""Find the line at which a body meets its reflection in a polished floor."""

import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.grid import Image

ABOVE, BELOW = 0.25, 0.04
"""Shares of the body's guessed height by which the floor may lie above or below its guessed end."""
DEPTH = 0.2
"""Share of that height that is compared each side of the floor."""
BEYOND = 0.16
"""Share of that height for which a reflection must go on below the guessed end."""
ALIKE = 0.8
"""The correlation from which what is below a line mirrors what is above it."""
FAINTER = (0.1, 0.7)
"""A reflection has between these shares of the body's contrast."""


def floor_row(contrast: Image, top: int, bottom: int) -> int | None:
    """Return the first row of the reflection, or None if there is none.

    `contrast` is the size of each point's difference from the scene, and `top` and `bottom` are
    the rows of a first guess at the body.
    """
    height = bottom - top
    depth = max(round(DEPTH * height), 2)
    last = min(bottom + round(BELOW * height), len(contrast) - depth)
    rows = np.arange(max(bottom - round(ABOVE * height), depth), last + 1)[:, None]
    beyond = np.arange(last, min(bottom + round(BEYOND * height), len(contrast)))
    if not len(rows) or not len(beyond):
        return None
    products = contrast @ contrast.T

    def likeness(down: NDArray[np.intp]) -> Image:
        """Return for each of `rows` how well the rows `down` mirror what is above it."""
        up = np.maximum(2 * rows - 1 - down, 0)
        shared, body, image = (
            products[pair].sum(axis=-1) + 1 for pair in ((up, down), (up, up), (down, down))
        )
        faint = (shared > FAINTER[0] * body) & (shared < FAINTER[1] * body)
        return np.asarray(faint * shared / np.sqrt(body * image))

    # Pale trousers mirror a dark coat too, but only a reflection goes on below the feet.
    alike = likeness(rows + np.arange(depth)) * (likeness(beyond) > ALIKE)
    return int(rows[alike.argmax(), 0]) if alike.max() > ALIKE else None
