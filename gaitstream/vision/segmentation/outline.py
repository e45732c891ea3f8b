"""One body's mask in one frame, and where in the picture it lies."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from gaitstream.vision.frame import Box, Mask, Plane

MAX_MASK_ROWS = 160
"""A taller mask is scaled down, which bounds a track's memory and keeps the last resize smooth."""
FILLS_HEIGHT = 0.9
"""A body that spans this share of an upright picture has been cut out by its publisher."""


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """One frame's mask of one walker. Lengths are in pixels of the picture."""

    time_s: float
    mask: Plane
    """0 or 255."""
    origin_xy: tuple[float, float]
    """Where the mask's top left corner lies."""
    pixel_xy: tuple[float, float]
    """Width and height of one of the mask's pixels."""
    top: float
    bottom: float
    centre: float
    """Of the trunk, which unlike the whole body does not swing with the legs."""
    area: float
    precut: bool = False
    """Someone has already cut the walker out, so the place in the picture is lost."""


@dataclass(frozen=True, slots=True, eq=False)
class Cutout:
    """One body in detail, without its shadow."""

    mask: Mask
    """Covers `region`, perhaps scaled down. It may be empty."""
    region: Box
    """The box that was asked for, with a margin, within the frame."""
    box: Box | None = None
    """Replaces the box that was asked for, if that held more than the body."""

    def outline(self, time_s: float) -> Outline | None:
        return outline_of(self.mask.view(np.uint8), self.region, time_s)


def outline_of(mask: Plane, box: Box, time_s: float) -> Outline | None:
    """Measure a mask that covers `box` at any resolution. Return None if it is empty."""
    x, y, width, height = cv2.boundingRect(mask)
    if not height:
        return None
    across = (box[2] - box[0]) / mask.shape[1]
    down = (box[3] - box[1]) / mask.shape[0]
    left, top = box[0] + x * across, box[1] + y * down
    bottom = top + height * down
    body: Plane = cv2.compare(mask[y : y + height, x : x + width], 0, cv2.CMP_GT)  # type: ignore[call-overload]
    if height > MAX_MASK_ROWS:
        size = max(1, round(width * MAX_MASK_ROWS / height)), MAX_MASK_ROWS
        body = np.asarray(cv2.resize(body, size, interpolation=cv2.INTER_AREA), np.uint8)
        across, down = across * width / size[0], down * height / size[1]
    trunk = cv2.moments(body[: len(body) // 2 + 1])
    middle = trunk["m10"] / max(1, trunk["m00"]) + 0.5
    area = cv2.countNonZero(body) * across * down
    return Outline(
        time_s, body, (left, top), (across, down), top, bottom, left + middle * across, area
    )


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
