"""Stand a walker upright who is filmed by a camera that is not level."""

import math
from dataclasses import replace

import cv2
import numpy as np

from gaitstream.gait.heading import BRISK, heading_of
from gaitstream.vision.frame import Plane
from gaitstream.vision.segmentation.outline import Outline, outline_of
from gaitstream.vision.silhouette import Trajectory

STOOP_DEG = 2.0
"""How far a walker's mean silhouette leans forwards. People differ by about as much."""
SLIGHT_DEG = 4.0
"""A smaller roll cannot be told from a person's own lean, or from a path that slopes."""
STEEP_DEG = 9.0
"""Nobody leans further by themselves."""
OBLONG = 0.5
"""From 0 for a disc to 1 for a line. A rounder shape is no walker, and has no axis to go by."""


def roll_deg(silhouettes: Plane, path: Trajectory) -> float:
    """Return how far the picture is turned anticlockwise, or 0 if it may be level.

    A roll leans the body and slopes a level path alike. The path gives it the more exactly. Coming
    nearer slopes the path of the feet too, but hardly that of the head.
    """
    moments = cv2.moments(silhouettes.sum(axis=0, dtype=np.float32))
    spread = moments["mu02"] + moments["mu20"]
    if math.hypot(2 * moments["mu11"], moments["mu02"] - moments["mu20"]) < OBLONG * spread:
        return 0.0
    lean = math.degrees(math.atan2(2 * moments["mu11"], moments["mu02"] - moments["mu20"])) / 2
    feet = heading_of(path)
    if abs(feet.right) > BRISK:
        head = heading_of(replace(path, top=path.top - path.height))
        lean += math.copysign(STOOP_DEG, feet.right)
        slopes = [-math.degrees(math.atan(each.nearer / each.right)) for each in (feet, head)]
        angles = [lean, *slopes]
        if min(map(abs, angles)) > SLIGHT_DEG > max(abs(lean - slope) for slope in slopes):
            return sum(slopes) / 2
    return lean if abs(lean) > STEEP_DEG else 0.0


def levelled(outline: Outline, degrees: float) -> Outline:
    """Return the outline as it lies once the picture is turned clockwise about its corner."""
    (left, top), (across, down), (rows, columns) = (
        outline.origin_xy,
        outline.pixel_xy,
        outline.mask.shape,
    )
    place = np.array([[across, 0, left + across / 2], [0, down, top + down / 2], [0, 0, 1]])
    turned = cv2.getRotationMatrix2D((0, 0), -degrees, 1) @ place
    corners = turned @ np.array([[-1, columns, -1, columns], [-1, -1, rows, rows], [1, 1, 1, 1]])
    (x, y), (right, bottom) = np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))
    size = max(round((right - x) / down), 1), max(round((bottom - y) / down), 1)
    pixel = np.array([[(right - x) / size[0]], [(bottom - y) / size[1]]])
    to_mask = (turned - [[0, 0, x], [0, 0, y]]) / pixel - [0, 0, 0.5]
    mask = (cv2.warpAffine(outline.mask, to_mask, size) > 127).view(np.uint8)
    return outline_of(mask, (int(x), int(y), int(right), int(bottom)), outline.time_s) or outline
