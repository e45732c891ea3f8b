"""Ready-made masks, in place of a background model."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.vision import boxes
from gaitstream.vision.background.model import BackgroundModel, Blob, Movement
from gaitstream.vision.frame import Box, Frame, Plane

MIN_PIXELS = 30
"""A mask with less foreground is blank."""
MAX_FILL = 0.95
"""So is one that is nearly all foreground."""
MAX_PIECES = 60
"""The largest pieces of a mask that are kept, which bounds the cost of pure noise."""
SIDE_GAP = 0.04
"""A hand or a foot lies within this share of a body's height from its side."""
END_GAP = 0.3
"""A head or a shin lies within this share of a body's height from its top or bottom."""
SUBSTANCE = 0.15
"""The rows that a piece adds must be this full, against the body's own. Specks are emptier."""
LITTER = 0.35
"""Beside a body, a blob under this share of its area is a fault of the mask."""
THINNEST = 0.1
"""Area over height squared, under which a blob is a post or an edge."""


class ReadyMadeMasks(BackgroundModel):
    """For frames whose luma is a mask."""

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        return Movement() if is_blank(frame.luma) else bodies_in(frame.luma)


def is_blank(mask: Plane) -> bool:
    return not MIN_PIXELS <= cv2.countNonZero(mask) <= MAX_FILL * mask.size


def bodies_in(mask: Plane) -> Movement:
    """Find the bodies in a whole-frame mask, each joined from its pieces, without the litter."""
    left, top, width, height = cv2.boundingRect(mask)
    stats = cv2.connectedComponentsWithStats(mask[top : top + height, left : left + width])[2][1:]
    stats = stats[np.argsort(-stats[:, cv2.CC_STAT_AREA], kind="stable")[:MAX_PIECES]]
    pieces = [
        Blob((left + x, top + y, left + x + across, top + y + down), area)
        for x, y, across, down, area in stats.tolist()
    ]
    bodies = []
    while pieces:
        body = pieces.pop(0)
        while piece := next((piece for piece in pieces if _belongs(piece, body)), None):
            pieces.remove(piece)
            body = Blob(boxes.union([body.box, piece.box]), body.area + piece.area)
        bodies.append(body)
    main = max(bodies, key=lambda body: body.area)
    return Movement(tuple(body for body in bodies if body is main or _is_second_body(body, main)))


def _belongs(piece: Blob, body: Blob) -> bool:
    height = boxes.height(body.box)
    if not boxes.shared(piece.box, boxes.grown(body.box, SIDE_GAP * height, END_GAP * height)):
        return False
    whole = boxes.union([body.box, piece.box])
    growth = boxes.height(whole) - height + (boxes.width(whole) - boxes.width(body.box)) / 2
    return piece.area >= SUBSTANCE * growth * body.area / height


def _is_second_body(body: Blob, main: Blob) -> bool:
    return body.area > LITTER * main.area and body.area > THINNEST * boxes.height(body.box) ** 2
