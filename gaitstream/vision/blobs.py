"""A mask of the small image to bodies, joined where low contrast has split them."""

import cv2
import numpy as np

from gaitstream.vision.foreground import Blob
from gaitstream.vision.grid import Grid, Image

MIN_PIECE = 6
"""Pixels of the small image. Less is noise."""
MIN_BLOB = 16
"""Pixels of the small image: a person a twelfth of the picture high."""
MAX_PIECES = 200
"""Only the largest are joined, which bounds the work in rain or foliage."""
MAX_GAP = 0.2
"""Share of a body's height that may be missing between two of its pieces."""
MAX_SLENDERNESS = 6.5
"""Height over width. Anything thinner is one person standing behind another."""

Piece = tuple[int, int, int, int, float]
"""Left, top, right, bottom and area."""


def blobs_of(mask: Image, grid: Grid) -> tuple[Blob, ...]:
    """Return the bodies in `mask`, which covers `grid`."""
    pieces: list[Piece] = []
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if (area := cv2.contourArea(contour) + len(contour) / 2 + 1) >= MIN_PIECE:
            x, y, width, height = cv2.boundingRect(contour)
            pieces.append((x, y, x + width, y + height, area))
    pieces = sorted(pieces, key=lambda piece: -piece[4])[:MAX_PIECES]
    cell_area = float(np.prod(grid.step_xy))
    return tuple(
        Blob(grid.box(body[:4]), body[4] * cell_area)
        for body in _join(_join(pieces))
        if body[4] >= MIN_BLOB
    )


def _join(pieces: list[Piece]) -> list[Piece]:
    bodies: list[Piece] = []
    for piece in pieces:
        for index, body in enumerate(bodies):
            if both := _as_one(body, piece):
                bodies[index] = both
                break
        else:
            bodies.append(piece)
    return bodies


def _as_one(a: Piece, b: Piece) -> Piece | None:
    """Return both as one piece if they could be parts of one body."""
    overlap = min(a[2], b[2]) - max(a[0], b[0])
    gap = max(a[1], b[1]) - min(a[3], b[3])
    left, top, right, bottom = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
    height = bottom - top
    if gap > MAX_GAP * height or overlap < -0.1 * height:
        return None
    limb = min(a[4], b[4]) < 0.15 * max(a[4], b[4]) and gap < 0.05 * height
    limb = limb and min(a[3] - a[1], b[3] - b[1]) < 0.3 * height
    stacked = (
        overlap >= 0.5 * min(a[2] - a[0], b[2] - b[0])
        and height <= MAX_SLENDERNESS * (right - left)
        and not (_upright(a) and _upright(b) and height > 4.5 * (right - left))
    )
    return (left, top, right, bottom, a[4] + b[4]) if limb or stacked else None


def _upright(piece: Piece) -> bool:
    return piece[3] - piece[1] > 2.2 * (piece[2] - piece[0])
