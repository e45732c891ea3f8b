"""Small window filters."""

from functools import cache

import cv2
import numpy as np

from gaitstream.vision.grid import Image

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


def enlarged(image: Image, shape: tuple[int, ...]) -> Image:
    return cv2.resize(image, (shape[1], shape[0]))


@cache
def _window(rows: int, columns: int) -> Image:
    return np.ones((rows, columns), np.uint8)
