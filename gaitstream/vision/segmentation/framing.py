"""Whether one frame shows a body whole and large enough to use."""

import numpy as np

from gaitstream.vision import boxes
from gaitstream.vision.drops import Drop
from gaitstream.vision.figures import Figure, figure_of
from gaitstream.vision.frame import Box, Frame, Series
from gaitstream.vision.segmentation.outline import Outline

MIN_HEIGHT_PX = 40
"""Below this a leg is under three pixels wide."""
WIDEST = 1.5
"""Width over height of a walker with a pram. Anything wider is not worth cutting out."""
REACH = 0.27
"""Body heights from the trunk to a striding toe. What touches the side from further is shadow."""
REMNANT = 0.65
"""An outline under this share of its blob's height is a scrap of body or shadow."""
FOOT = 1.15
"""Feet are this many times wider than ankles, so a body that ends wider has not lost them."""
HEAD = 0.7
"""A head is narrower than this share of the chest, so a body that starts wider has lost it."""
GRAZE = 0.1
"""Share of body height along which a head or a foot may graze the picture's edge."""
RIM = 0.02
"""Share of the picture's height by which a blob, found on a coarse grid, stops short of an edge."""
EDGE_ROWS = 3
"""Rows of a mask that count as its edge, since the outermost may be ragged."""


def upright(box: Box) -> bool:
    """Say whether a blob's size and shape could be a walker's."""
    height = boxes.height(box)
    return height >= MIN_HEIGHT_PX and boxes.width(box) < WIDEST * height


def kept_at_sides(expected: Box, seen: Box, frame: Frame) -> Box:
    """Return where a blob is by now. One that was last `seen` coming in is still at the side."""
    left, right = _sides_touched(seen, frame)
    start, top, end, bottom = expected
    return min(start, seen[0]) if left else start, top, max(end, seen[2]) if right else end, bottom


def box_fault(box: Box, frame: Frame) -> Drop | None:
    """Return why a blob is not worth cutting out."""
    at_side = any(_sides_touched(box, frame))
    if upright(box):
        sliver = boxes.width(box) < 1.3 * REACH * boxes.height(box)
        return Drop.AT_SIDE if at_side and sliver else None
    if at_side:
        return Drop.AT_SIDE
    return Drop.TOO_SMALL if boxes.height(box) < MIN_HEIGHT_PX else Drop.SHAPE


def outline_fault(
    outline: Outline | None, box: Box, frame: Frame, before: Drop | None
) -> Drop | None:
    """Return why the outline from the blob `box` is not whole. `before` is the last answer."""
    rows, columns = frame.luma.shape
    if outline is None:
        return Drop.BLANK
    if outline.bottom - outline.top < REMNANT * boxes.height(box):
        return Drop.SHAPE
    reach = REACH * boxes.height(box)
    left, right = _sides_touched(box, frame)
    beyond = columns - outline.centre
    if (left and outline.centre < reach) or (right and beyond < reach):
        return Drop.AT_SIDE
    if outline.top < outline.pixel_xy[1] / 2 and _lacks_head(_widths(outline)):
        return Drop.HEAD_CUT
    at_bottom = outline.bottom > rows - outline.pixel_xy[1] / 2 and rows - box[3] < RIM * rows
    if at_bottom and _lacks_feet(_widths(outline)):
        return Drop.FEET_CUT
    # Legs that taper out of the picture look like feet, so once cut off they must prove whole.
    if at_bottom and (figure := figure_of(outline.mask)) != Figure.WHOLE:
        return Drop.FEET_CUT if Drop.FEET_CUT is before or figure == Figure.UPPER_BODY else None
    return None


def _widths(outline: Outline) -> Series:
    """Return how much of each row is filled, in body heights."""
    pixel = outline.pixel_xy[0] / (outline.bottom - outline.top)
    return np.asarray(np.count_nonzero(outline.mask, axis=1) * pixel)


def _lacks_head(widths: Series) -> bool:
    chest = widths[len(widths) // 5 : len(widths) // 3 + 1].mean()
    return bool(widths[:EDGE_ROWS].max() > max(GRAZE, HEAD * chest))


def _lacks_feet(widths: Series) -> bool:
    return bool(GRAZE < widths[-EDGE_ROWS:].max() < FOOT * widths[-len(widths) // 10])


def _sides_touched(box: Box, frame: Frame) -> tuple[bool, bool]:
    rows, columns = frame.luma.shape
    return box[0] < RIM * rows, columns - box[2] < RIM * rows
