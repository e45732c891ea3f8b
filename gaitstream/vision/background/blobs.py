"""A mask of the small image to bodies: joined where contrast is low, parted from long shadows."""

from collections.abc import Iterator

import cv2
import numpy as np

from gaitstream.vision.background.model import Blob
from gaitstream.vision.filters import largest
from gaitstream.vision.grid import Grid, Image

MIN_PIECE = 6
"""Pixels of the small image. Less is noise."""
MIN_BLOB = 16
"""Pixels of the small image: a person a twelfth of the picture high."""
MAX_PIECES = 100
"""Only the largest are joined, which bounds the work in rain or foliage."""
MAX_GAP = 0.25
"""Share of a body's height that may be missing between two of its pieces."""
MAX_SLENDERNESS = 7.5
"""Height over width. Anything thinner is one person standing behind another."""
STRIDE = 0.7
"""Width over height of a full stride. A wider piece may have a shadow attached."""
UPRIGHT = 0.35
"""Share of a piece's height that is filled in the columns of a trunk, and not of a shadow."""
REACH = 0.25
"""Share of a body's height by which a foot reaches beyond the trunk."""

Piece = tuple[int, int, int, int, float]
"""Left, top, right, bottom and area."""


def blobs_of(mask: Image, grid: Grid) -> tuple[Blob, ...]:
    """Return the bodies in `mask`, which covers `grid`."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    pieces = [piece for contour in contours for piece in _pieces(contour)]
    pieces = sorted(pieces, key=lambda piece: -piece[4])[:MAX_PIECES]
    across, down = grid.step_xy
    return tuple(
        Blob(grid.box(body[:4]), body[4] * across * down)
        for body in _join(_join(pieces))
        if body[4] >= MIN_BLOB
    )


def _pieces(contour: Image) -> Iterator[Piece]:
    area = cv2.contourArea(contour) + len(contour) / 2 + 1
    if area < MIN_PIECE:
        return
    x, y, width, height = cv2.boundingRect(contour)
    if width < STRIDE * height or area < 4 * MIN_BLOB:
        yield x, y, x + width, y + height, area
        return
    filled = np.zeros((height, width), np.uint8)
    cv2.drawContours(filled, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
    trunks = (filled.sum(axis=0, keepdims=True) >= UPRIGHT * height).view(np.uint8)
    bodies = largest(trunks, 1, 2 * round(REACH * height) + 1)[0]
    for start, end in np.flatnonzero(np.diff(bodies, prepend=0, append=0)).reshape(-1, 2).tolist():
        _, top, _, rows = cv2.boundingRect(filled[:, start:end])
        yield x + start, y + top, x + end, y + top + rows, cv2.countNonZero(filled[:, start:end])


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
    """Return both as one piece if one stands on the other, or is a hand or a foot beside it."""
    left, top, right, bottom = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
    width, height = right - left, bottom - top
    overlap = min(a[2], b[2]) - max(a[0], b[0])
    gap = max(a[1], b[1]) - min(a[3], b[3])
    if gap > MAX_GAP * height or overlap < -0.1 * height:
        return None
    if width > max(STRIDE * height, a[2] - a[0]):
        return None
    aligned = overlap / min(a[2] - a[0], b[2] - b[0])
    head = b[4] < 0.3 * a[4] and max(b[2] - b[0], b[3] - b[1]) < 0.25 * height and aligned >= 0.3
    halves = aligned >= 0.6 and gap < 0.6 * MAX_GAP * height and b[2] - b[0] < 3 * (b[3] - b[1])
    stacked = (head or halves) and height <= MAX_SLENDERNESS * width
    limb = b[4] < 0.15 * a[4] and b[3] - b[1] < 0.3 * height and gap < 0.05 * height
    return (left, top, right, bottom, a[4] + b[4]) if stacked or limb else None
