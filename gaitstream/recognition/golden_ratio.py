"""Liang et al. 2016: find where the clothing ends, and keep the body parts that it leaves free.

Heights are shares of the body's height, measured from the top of the head, so the rule works on a
GEI of any size.
"""

from bisect import bisect_right
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

PAPER_ROWS = 240
"""The height of the paper's GEI in pixels, and so the unit of its constants."""
NECK = 35 / PAPER_ROWS
"""0.618 to the fourth. The paper omits it, but this value yields its next two cuts."""
HEMS = tuple(row / PAPER_ROWS for row in (113, 126, 148, 183, 240))
"""Where each type of clothing ends: the golden points that garments are cut to, then the floor."""
CUTS = (0.0, NECK, *HEMS)
"""Part `n`, from 1 (head) to 6 (shins and feet), lies between cuts `n - 1` and `n`."""

EDGE_SEARCH = range(100, 201)
"""The paper's rows in which a hem is looked for: from the waist to below the knee."""
EDGE_STEP = 7
"""The paper's rows between the two widths that are compared."""
EDGE_CHANGE = 2000 / 255 / PAPER_ROWS
"""The narrowing that marks a hem, in body heights: the paper's 2000 grey levels in a row's sum."""
BLUR_ROWS = 1.5
"""How far under a hem its blur reaches, in a small GEI's own rows."""


class ClothingType(IntEnum):
    """How far down the clothing reaches."""

    SHORT = 1
    NORMAL = 2
    LONG = 3
    LONGER = 4
    FULL_LENGTH = 5


def clothing_edge(gei: NDArray[np.floating]) -> float:
    """Return the middle of the lowest row under which the body narrows abruptly, or else 0.

    `gei` has shape (rows, columns) and values from 0 to 1, and the body fills its height.

    >>> gei = np.zeros((240, 240))
    >>> gei[:148, 100:140] = gei[148:, 110:130] = 1
    >>> clothing_edge(gei) * 240
    147.5
    """
    rows = len(gei)
    paper_rows = (np.arange(PAPER_ROWS) + 0.5) / PAPER_ROWS
    own_widths = gei.sum(axis=1) / rows
    widths = np.interp(paper_rows, (np.arange(rows) + 0.5) / rows, own_widths)
    searched = np.array(EDGE_SEARCH)
    edges = searched[widths[searched] - widths[searched + EDGE_STEP] > EDGE_CHANGE]
    if not len(edges):
        return 0.0
    # Enlarging a small GEI blurs its hem, so the rule finds it too low. Within that blur, the hem
    # is where the GEI's own rows narrow most.
    below, blur = (edges[-1] + 1) * rows / PAPER_ROWS, BLUR_ROWS * max(1 - rows / PAPER_ROWS, 0)
    near = np.arange(round(below - blur), round(below + blur / 2) + 1)
    return float(near[np.argmax(own_widths[near - 1] - own_widths[near])] - 0.5) / rows


def clothing_type(edge: float) -> ClothingType:
    """Return the shortest type of clothing that reaches below `edge`.

    >>> clothing_type(147 / 240)
    <ClothingType.LONG: 3>
    """
    return ClothingType(bisect_right(HEMS[:-1], edge) + 1)


def subset_parts(clothing: int) -> tuple[int, ...]:
    """Return the parts that this type of clothing leaves free: the head and all below its hem.

    >>> subset_parts(ClothingType.LONG), subset_parts(ClothingType.FULL_LENGTH)
    ((1, 5, 6), (1,))
    """
    return (1, *range(clothing + 2, len(CUTS)))


def part_rows(part: int, rows: int) -> range:
    """Return the rows of a part in a picture that is `rows` high.

    >>> part_rows(5, 240), part_rows(6, 64)
    (range(148, 183), range(49, 64))
    """
    return range(round(CUTS[part - 1] * rows), round(CUTS[part] * rows))


def subset_rows(clothing: int, rows: int) -> list[int]:
    """Return the rows of the parts that this type of clothing leaves free, from the top."""
    return [row for part in subset_parts(clothing) for row in part_rows(part, rows)]
