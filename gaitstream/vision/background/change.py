"""Which pixels of the small image differ from the empty scene, and which of those are solid."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitstream.vision.filters import close, enlarged, largest, smooth, steepness, tint
from gaitstream.vision.grid import Image, Samples

SIGMAS = 3.5
"""Standard deviations of a pixel's own noise that count as a change."""
MIN_CONTRAST = 7.0
"""Grey levels. Compression and daylight move a still scene by less."""
TINT_WEIGHT = 1.4
"""Grey levels that one level of colour is worth. Cameras smooth colour, so it is less noisy."""
EDGE_SLACK = 0.3
"""Pixels by which the scene's own edges may be misplaced."""
SHADOW_EDGE = 0.08
"""Share of the scene's brightness by which a soft shadow changes over two pixels."""
SHADOW_DEPTH = 0.5
"""Share of the scene's brightness that a soft shadow takes at most."""
GLOW = 0.05
"""Share by which light thrown back from a walker brightens the scene."""
RAINING = 0.004
"""With this share of the picture in thin bright streaks, they are rain and are left out."""

_STREAK = np.ones((1, 4), np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """Small images. Masks are 0 or 1."""

    difference: Image
    changed: Image
    solid: Image
    """Changed in a way that a soft shadow does not explain."""


class Limits:
    """How far each pixel may stray. `variance` is that of its smoothed difference."""

    def __init__(self, scene: Image, variance: Image) -> None:
        noise = np.maximum(SIGMAS * np.sqrt(variance), MIN_CONTRAST)
        self._any = noise + EDGE_SLACK * steepness(smooth(scene))
        self._edge = np.maximum(self._any, SHADOW_EDGE * scene)
        self._dark, self._bright = -SHADOW_DEPTH * scene, self._any + GLOW * scene
        self._streak = 2 * self._any
        self._tint = largest(self._any, 2, 2)[::2, ::2] / TINT_WEIGHT

    def judge(self, seen: Samples, expected: Samples) -> Change:
        """Compare two small images."""
        raw = seen[0] - expected[0]
        rain = cv2.min(cv2.morphologyEx(raw, cv2.MORPH_TOPHAT, _STREAK), np.maximum(raw, 0))
        if np.count_nonzero(rain > self._streak) > RAINING * rain.size:
            raw -= rain
        difference = smooth(raw)
        changed = np.abs(difference) > self._any
        sharp = largest((steepness(raw) > self._edge).view(np.uint8), 3, 3).view(np.bool_)
        solid = changed & (sharp | (difference < self._dark) | (difference > self._bright))
        if len(seen) > 1:
            colour = smooth(tint(seen, expected)) > self._tint
            tinted = enlarged(colour.view(np.uint8), difference.shape).view(np.bool_)
            changed |= tinted
            solid |= tinted
        bodies = cv2.medianBlur(close(solid.view(np.uint8), 3, 3), 3)
        return Change(difference, changed.view(np.uint8), bodies)
