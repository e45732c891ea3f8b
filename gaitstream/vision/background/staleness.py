"""Find where the reference is out of date: a thing was left there, or has gone."""

import cv2
import numpy as np

from gaitstream.vision.filters import largest, smooth
from gaitstream.vision.grid import Image

ABSORB_S = 6.0
"""What has changed and then stayed still for this long, and is nobody, becomes background."""
RESTLESS = 0.25
"""What keeps changing ages at this share of the rate."""
DOUBT_S = 4.0
"""A newly learnt pixel is on trial until it has matched the picture for this long."""
OVERRULE_S = 1.0
"""A pixel on trial gives way to anything that stays still for this long."""
GHOST_S = 0.6
"""A walker's foot rests for less, so what is still for longer may be a ghost."""
GHOST_OUTLINE = 24
"""Pixels. A shorter outline says too little about which picture it belongs to."""
GHOST_EDGES = 0.75
"""A ghost's outline is at most this strong in the frame, against the same line in the reference."""


class Staleness:
    """Times each pixel of the small image. Masks are 0 or 1."""

    def __init__(self, luma: Image) -> None:
        self._rested = luma
        self._still_s, self._age_s, self._doubt_s = np.zeros((3, *luma.shape), np.float32)

    def doubt(self, where: Image) -> None:
        """Put the reference on trial."""
        self._doubt_s[where > 0] = DOUBT_S

    def update(
        self, luma: Image, tolerance: Image, busy: Image, unprotected: Image, elapsed_s: float
    ) -> Image:
        """Return the pixels that have outstayed the reference. `busy` marks those that differ."""
        step_s = np.float32(min(elapsed_s, ABSORB_S / 3))
        # Against where the rest began, since a broad shadow changes little from frame to frame.
        still = np.abs(smooth(luma - self._rested)) < tolerance
        self._rested = np.where(still, self._rested, luma)
        self._still_s = (self._still_s + step_s) * still
        ageing = np.maximum(still, np.float32(RESTLESS)) * unprotected
        self._age_s = (self._age_s + step_s * ageing) * busy
        self._doubt_s = np.maximum(self._doubt_s - step_s * (1 - busy), 0)
        overruled = (self._doubt_s > 0) & (self._still_s > OVERRULE_S)
        old = (self._age_s > ABSORB_S) & unprotected
        self._age_s *= 1 - old
        return np.asarray(old | (overruled & busy))

    def ghosts(self, solid: Image, seen: Image, expected: Image) -> Image:
        """Return the ghosts that have been at rest for long enough to be sure of."""
        return ghosts_among(solid, seen, expected, self._still_s > GHOST_S)


def ghosts_among(solid: Image, seen: Image, expected: Image, still: Image) -> Image:
    """Return the `still` blobs whose outline is an edge in `expected` and not in `seen`."""
    ghosts = np.zeros_like(solid)
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = contour[:, 0].T
        at_rest = len(x) >= GHOST_OUTLINE and still[y, x].mean() > 0.85
        if at_rest and _contrast(seen, x, y) < GHOST_EDGES * _contrast(expected, x, y):
            cv2.drawContours(ghosts, [contour], 0, 1, cv2.FILLED)
    return np.asarray(largest(ghosts, 7, 7) & still)


def _contrast(luma: Image, x: Image, y: Image) -> float:
    """Return the mean contrast across a closed line, as a ratio, which shade leaves alone."""
    along = (np.roll(x, 2) - np.roll(x, -2)) + 1j * (np.roll(y, 2) - np.roll(y, -2))
    normal = 2j * along / np.maximum(np.abs(along), 1)
    right, down = np.rint(normal.real).astype(int), np.rint(normal.imag).astype(int)
    rows, columns = luma.shape
    a, b = (
        luma[(y + side * down).clip(0, rows - 1), (x + side * right).clip(0, columns - 1)]
        for side in (1, -1)
    )
    return float((np.abs(a - b) / (np.abs(a + b) + 20)).mean())
