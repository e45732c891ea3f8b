"""Whether one frame shows a body whole and large enough to use."""

import numpy as np

from gaitstream.gait.drops import Drop
from gaitstream.vision import boxes
from gaitstream.vision.foreground import Cutout
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.silhouette import Outline, outline_of

MIN_HEIGHT_PX = 40
"""Below this a leg is under three pixels wide."""
WIDEST = 1.2
"""Width over height of a full stride with its shadow. Anything wider is not worth cutting out."""
REACH = 0.27
"""Body heights from the trunk to a striding toe. What touches the side from further is shadow."""
REMNANT = 0.65
"""An outline under this share of its blob's height is a scrap of body or shadow."""
FOOT = 1.15
"""Feet are this many times wider than ankles, so a body that ends wider has not lost them."""
CROWN, SOLE = 0.13, 0.1
"""Share of body height along which a head or a foot may graze the picture's edge."""
RIM = 0.02
"""Share of the picture's height by which a blob, found on a coarse grid, stops short of an edge."""
EDGE_ROWS = 3
"""Rows of a mask that count as its edge, since the outermost may be ragged."""


def upright(box: Box, frame: Frame) -> bool:
    """Say whether a blob's size and shape could be a walker's."""
    height = boxes.height(box)
    return height >= MIN_HEIGHT_PX and boxes.width(box) * frame.pixel_aspect < WIDEST * height


def box_fault(box: Box, frame: Frame) -> Drop | None:
    """Return why a blob is not worth cutting out."""
    at_side = any(_edges_touched(box, frame)[::2])
    if upright(box, frame):
        sliver = boxes.width(box) * frame.pixel_aspect < 1.3 * REACH * boxes.height(box)
        return Drop.AT_SIDE if at_side and sliver else None
    if at_side:
        return Drop.AT_SIDE
    return Drop.TOO_SMALL if boxes.height(box) < MIN_HEIGHT_PX else Drop.SHAPE


def whole_outline(cutout: Cutout, box: Box, frame: Frame) -> tuple[Outline | None, Drop | None]:
    """Return the outline of the body in the blob `box`, or else why it is not whole."""
    mask, (rows, columns) = cutout.mask.view(np.uint8), frame.luma.shape
    outline = outline_of(mask, cutout.region, frame.time_s, frame.pixel_aspect)
    if outline is None:
        return None, Drop.BLANK
    if outline.bottom - outline.top < REMNANT * boxes.height(box):
        return None, Drop.SHAPE
    reach = REACH * boxes.height(box)
    left, top, right, bottom = _edges_touched(box, frame)
    beyond = columns * frame.pixel_aspect - outline.centre
    if (left and outline.centre < reach) or (right and beyond < reach):
        return None, Drop.AT_SIDE
    share = boxes.width(cutout.region) * frame.pixel_aspect / mask.shape[1] / boxes.height(box)
    if top and cutout.region[1] <= 0 and mask[:EDGE_ROWS].sum(axis=1).max() * share > CROWN:
        return None, Drop.HEAD_CUT
    if bottom and cutout.region[3] >= rows:
        widths = mask.sum(axis=1) * share
        sole, ankles = widths[-EDGE_ROWS:].max(), widths[-len(mask) // 10]
        if sole > SOLE and sole < FOOT * ankles:
            return None, Drop.FEET_CUT
    return outline, None


def _edges_touched(box: Box, frame: Frame) -> list[bool]:
    """Return whether a blob is at the picture's left, top, right and bottom."""
    rows, columns = frame.luma.shape
    return [gap < RIM * rows for gap in (box[0], box[1], columns - box[2], rows - box[3])]
