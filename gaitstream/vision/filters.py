"""Small window filters, and the ways in which a picture can differ from the empty scene."""

from functools import cache

import cv2
import numpy as np

from gaitstream.vision.grid import Image, Samples

NEUTRAL = 128
"""The U and V of grey."""


def smooth(image: Image) -> Image:
    return cv2.GaussianBlur(image, (3, 3), 0)


def mean(image: Image, rows: int, columns: int) -> Image:
    return cv2.blur(image, (columns, rows), borderType=cv2.BORDER_REPLICATE)


def largest(image: Image, rows: int, columns: int) -> Image:
    return cv2.dilate(image, _window(rows, columns))


def smallest(image: Image, rows: int, columns: int) -> Image:
    return cv2.erode(image, _window(rows, columns))


def close(image: Image, rows: int, columns: int) -> Image:
    """Fill the gaps that the window does not fit into, but not those at the picture's edge."""
    window, border = _window(rows, columns), cv2.BORDER_CONSTANT
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, window, borderType=border, borderValue=0)


def steepness(image: Image) -> Image:
    """Return the range of the values within a pixel of each pixel."""
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _window(3, 3))


def tint(seen: Samples, expected: Samples) -> Image:
    """Return the change of colour in levels of U and V, beyond the fading that shade brings."""
    fading = cv2.threshold((seen[0] + 1) / (np.abs(expected[0]) + 1) - 1, 0, 0, cv2.THRESH_TRUNC)[1]
    change = seen[1:] - expected[1:]
    faded = change - (expected[1:] - NEUTRAL) * fading
    return cv2.min(cv2.magnitude(change[0], change[1]), cv2.magnitude(faded[0], faded[1]))


@cache
def _window(rows: int, columns: int) -> Image:
    return np.ones((rows, columns), np.uint8)
