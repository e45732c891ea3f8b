"""Draw tracks, outlines and zones on a frame."""

import cv2
import numpy as np

from gaitstream.extraction.extractor import Observation
from gaitstream.settings.camera import ViewOptions
from gaitstream.video.thumbnail import thumbnail
from gaitstream.vision.frame import Frame, Plane
from gaitstream.vision.segmentation.outline import Outline

Colour = tuple[int, int, int]
"""Blue, green, red."""

USED: Colour = (90, 220, 60)
DROPPED: Colour = (40, 150, 255)
OUTLINE: Colour = (255, 230, 80)
ZONE: Colour = (255, 140, 40)
IGNORED: Colour = (70, 70, 230)
WHITE: Colour = (255, 255, 255)


def annotated(
    frame: Frame, tracks: list[Observation], options: ViewOptions, longest_px: int
) -> Plane:
    """Return a BGR picture with square pixels, whose longer side is `longest_px`."""
    small = thumbnail(frame, longest_px)
    zoom = longest_px / max(small.shape[:2])
    size = max(round(small.shape[1] * zoom), 2), max(round(small.shape[0] * zoom), 2)
    image = np.asarray(cv2.resize(small, size), np.uint8)
    scale = np.array(size) / frame.luma.shape[::-1]
    regions = [(options.zone, ZONE), *((region, IGNORED) for region in options.ignore)]
    for corners, colour in regions:
        if corners:
            points = np.rint(np.array(corners) * size).astype(np.int32)
            cv2.polylines(image, [points], True, colour, 2, cv2.LINE_AA)
    for seen in tracks:
        if not (seen.outline or seen.drop or seen.person):  # A speck that has gone.
            continue
        colour = DROPPED if seen.drop else USED
        start, end = np.rint(np.reshape(seen.box_xyxy, (2, 2)) * scale).astype(int).tolist()
        cv2.rectangle(image, start, end, colour, 2)
        if seen.outline:
            _trace(image, seen.outline, float(scale[1]))
        label(image, f"{seen.number} {seen.drop or ''}".strip(), (start[0], start[1] - 4), colour)
    label(image, f"{frame.time_s:.1f} s", (4, size[1] - 6), WHITE)
    return image


def label(image: Plane, text: str, at_xy: tuple[int, int], colour: Colour) -> None:
    """Write on a dark strip, moved as needed to stay in the picture."""
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    x = max(min(at_xy[0], image.shape[1] - width - 2), 0)
    y = max(at_xy[1], height + 2)
    cv2.rectangle(image, (x, y - height - 2), (x + width + 2, y + below), (20, 20, 20), cv2.FILLED)
    cv2.putText(image, text, (x + 1, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)


def _trace(image: Plane, outline: Outline, scale: float) -> None:
    edges = cv2.findContours(outline.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    placed = [((edge + 0.5) * outline.pixel_xy + outline.origin_xy) * scale for edge in edges]
    cv2.polylines(image, [edge.astype(np.int32) for edge in placed], True, OUTLINE, 1, cv2.LINE_AA)
