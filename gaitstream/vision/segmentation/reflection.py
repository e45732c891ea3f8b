"""Find the line at which a body meets its reflection in a polished floor."""

import numpy as np

from gaitstream.vision.grid import Image

ABOVE, BELOW = 0.25, 0.04
"""Shares of the body's guessed height by which the floor may lie above or below its guessed end."""
DEPTH = 0.2
"""Share of that height that is compared each side of the floor."""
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
    products = contrast @ contrast.T
    energy, steps = products.diagonal(), np.arange(depth)
    last = min(bottom + round(BELOW * height), len(contrast) - depth)
    rows = np.arange(max(bottom - round(ABOVE * height), depth), last + 1)
    up, down = rows[:, None] - 1 - steps, rows[:, None] + steps
    shared, body, image = (
        each.sum(axis=1) + 1 for each in (products[up, down], energy[up], energy[down])
    )
    alike, strength = shared / np.sqrt(body * image), shared / body
    alike *= (strength > FAINTER[0]) & (strength < FAINTER[1])
    return int(rows[alike.argmax()]) if len(rows) and alike.max() > ALIKE else None
