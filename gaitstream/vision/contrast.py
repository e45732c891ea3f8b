"""How a picture differs from the empty scene, in ways that a shadow cannot explain."""

import cv2
import numpy as np

from gaitstream.vision.grid import Image, Samples

NEUTRAL = 128
"""The U and V of grey."""


def tint(seen: Samples, expected: Samples) -> Image:
    """Return the change of colour in levels of U and V, beyond the fading that shade brings."""
    fading = np.minimum((seen[0] + 1) / (np.abs(expected[0]) + 1), 1) - 1
    colour = expected[1:] - NEUTRAL
    change = seen[1:] - expected[1:]
    faded = change - colour * fading
    return np.minimum(cv2.magnitude(change[0], change[1]), cv2.magnitude(faded[0], faded[1]))


def steepness(image: Image) -> Image:
    """Return the range of values within a pixel of each pixel."""
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
