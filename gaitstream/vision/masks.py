"""Ready-made masks, in place of a background model."""

from dataclasses import replace

import cv2
import numpy as np

from gaitstream.vision import boxes
from gaitstream.vision.foreground import Blob, Cutout, Movement
from gaitstream.vision.frame import Box, Frame, Plane
from gaitstream.vision.silhouette import Outline, outline_of

MIN_PIXELS = 30
"""A mask with less foreground is blank."""
MAX_FILL = 0.9
"""So is one that is nearly all foreground."""
PART_GAP = 0.12
"""Pieces closer than this share of the tallest one's height belong to one body."""
FILLS_HEIGHT = 0.9
"""A body that spans this share of an upright picture has been cut out by its publisher."""


def is_blank(mask: Plane) -> bool:
    return not MIN_PIXELS <= cv2.countNonZero(mask) <= MAX_FILL * mask.size


def is_precut(mask: Plane) -> bool:
    rows, columns = mask.shape
    return bool(columns <= rows and cv2.boundingRect(mask)[3] >= FILLS_HEIGHT * rows)


def precut_outline(mask: Plane, time_s: float) -> Outline:
    """Measure a mask that is not blank, and keep its publisher's framing where that is sound."""
    rows, columns = mask.shape
    outline = outline_of(mask, (0, 0, columns, rows), time_s)
    assert outline is not None
    if outline.bottom - outline.top < FILLS_HEIGHT * rows:
        return replace(outline, precut=True)
    tight = outline.origin_xy[0] == 0 and mask[:, -1].any() and columns != rows
    centred = not tight and abs(outline.centre - columns / 2) < 0.15 * rows
    centre = columns / 2 if centred else outline.centre
    return replace(outline, top=0.0, bottom=float(rows), centre=centre, precut=True)


def bodies_in(mask: Plane) -> Movement:
    """Find the bodies in a whole-frame mask, each joined from its pieces."""
    left, top, width, height = cv2.boundingRect(mask)
    stats = cv2.connectedComponentsWithStats(mask[top : top + height, left : left + width])[2][1:]
    stats = stats[np.argsort(-stats[:, cv2.CC_STAT_AREA], kind="stable")[:200]]
    bodies: list[Blob] = []
    for x, y, across, down, area in stats.tolist():
        piece = Blob((left + x, top + y, left + x + across, top + y + down), area)
        index = next((i for i, body in enumerate(bodies) if _belongs(piece, body)), None)
        if index is None:
            bodies.append(piece)
        else:
            body = bodies[index]
            bodies[index] = Blob(boxes.union([body.box, piece.box]), body.area + area)
    return Movement(tuple(bodies))


def _belongs(piece: Blob, body: Blob) -> bool:
    if piece.area < 0.004 * body.area:
        return boxes.shared(piece.box, body.box) == boxes.area(piece.box)
    gap = PART_GAP * boxes.height(body.box)
    return boxes.shared(piece.box, boxes.grown(body.box, gap / 2, 2 * gap)) > 0.3 * boxes.area(
        piece.box
    )


def cut_mask(frame: Frame, box: Box) -> Cutout:
    """Cut `box` out of a frame whose luma is a mask."""
    return Cutout(frame.luma[box[1] : box[3], box[0] : box[2]] > 0, box)
