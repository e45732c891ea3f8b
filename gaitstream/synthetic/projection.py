"""Masks of a mannequin, and of its shadow, as a camera at any height sees them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.synthetic.body import SUBPIXEL_BITS, Floats
from gaitstream.synthetic.mannequin import Mannequin

Masks = NDArray[np.uint8]
"""Shape (poses, ROWS_PX, COLUMNS_PX), of 0 and 1."""

ROWS_PX, COLUMNS_PX, HEIGHT_PX, FLOOR_PX = 96, 88, 78, 87
"""The picture, the walker's height in it from whatever angle, and the row that they stand on."""
CORNERS = 14
"""Of the polygon that stands for each hull."""
SHADOW_BELOW = 0.3
"""Body heights. The shadow of anything higher falls too far off to join the walker's mask."""

_TURNS = np.linspace(0, 2 * np.pi, CORNERS, endpoint=False)
_OUTWARDS = np.array([np.cos(_TURNS), np.sin(_TURNS)], np.float32)


class Projection:
    """At a view of 0 degrees the walker faces the camera, at 90 left and at 180 away.

    There is a view for each pose. The camera looks down by `tilt_deg` from `distance` body heights.
    """

    def __init__(self, body: Mannequin, views_deg: Floats, tilt_deg: float, distance: float):
        views, tilt = np.radians(views_deg), np.radians(tilt_deg)
        right = np.stack([-np.sin(views), 0 * views, np.cos(views)], axis=1)
        level = np.stack([np.cos(views), 0 * views, np.sin(views)], axis=1)
        down = level * np.sin(tilt) - (0, np.cos(tilt), 0)
        nearer = level * np.cos(tilt) + (0, np.sin(tilt), 0)
        self._axes = np.stack([right, down, nearer], axis=1)
        self._body, self._distance, self._flatness = body, distance, max(np.sin(tilt), 0.25)

        places, zoom = self._seen(body.centres)
        top = (places[..., 1] - body.radii[:, 1]).min(axis=1).mean()
        bottom = places[..., 1].max(axis=1).mean() + 0.02
        self._scale = HEIGHT_PX / (bottom - top)
        self._origin = COLUMNS_PX / 2, FLOOR_PX - bottom * self._scale
        radii_px = np.maximum(body.radii * self._scale - 0.4, 0.2)  # A fill takes in its outline.
        self._ellipses = self._axes[:, None, :2] * (radii_px * zoom)[:, :, None]

    def walker(self) -> Masks:
        return self._paint(self._body.centres, self._ellipses, self._body.pairs)

    def shadow(self, slant: Floats) -> Masks:
        """Return the legs' shadow on the floor. `slant` is how far it moves for a body height."""
        centres, pairs = self._body.centres, self._body.pairs
        low = pairs[centres[0, pairs, 1].min(axis=1) < SHADOW_BELOW]
        fallen = (centres + centres[..., 1:2] * slant) * (1, 0, 1)
        return self._paint(fallen, self._ellipses * np.c_[[1, self._flatness]], low)

    def _seen(self, points: Floats) -> tuple[Floats, Floats]:
        turned = (points - (0, 0.5, 0)) @ self._axes.mT
        zoom = 1 / (1 - turned[..., 2:] / self._distance)
        return turned[..., :2] * zoom, zoom

    def _paint(self, centres: Floats, ellipses: Floats, pairs: NDArray[np.intp]) -> Masks:
        """Take each hull's corners from whichever of its ellipses reaches farther that way."""
        places = (self._seen(centres)[0] * self._scale + self._origin).astype(np.float32)
        spokes = (ellipses @ ellipses.mT).astype(np.float32) @ _OUTWARDS
        lengths = np.sqrt((spokes * _OUTWARDS).sum(axis=2, keepdims=True))
        rims, reach = places[..., None] + spokes / lengths, places[:, :, None] @ _OUTWARDS + lengths
        first, second = pairs.T
        hulls = np.where(reach[:, first] > reach[:, second], rims[:, first], rims[:, second])
        polygons = np.ascontiguousarray(hulls.mT * (1 << SUBPIXEL_BITS), np.int32)
        masks = np.zeros((len(centres), ROWS_PX, COLUMNS_PX), np.uint8)
        for mask, own in zip(masks, polygons, strict=True):
            for polygon in own:
                cv2.fillConvexPoly(mask, polygon, 1, cv2.LINE_8, SUBPIXEL_BITS)
        return masks
