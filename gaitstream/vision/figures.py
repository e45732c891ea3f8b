"""Tell from one outline whether it shows a person, by a network with one hidden layer."""

from enum import IntEnum
from importlib.resources import files

import cv2
import numpy as np

from gaitstream.vision.frame import Plane
from gaitstream.vision.grid import Image
from gaitstream.vision.perceptron import Perceptron

NETWORK = Perceptron(files("gaitstream.vision") / "figures.npz")
SIDE = 28
"""Pixels. Enough to show a neck and the gap between two legs."""
SURE = 0.75
"""A figure that is less likely than this to be a person counts as a thing."""
SLIM, CROWN = 1.25, 0.7
"""An upper body is at least this tall for its width, and its crown at most this wide."""
PROFILE = 2.0
"""One that is this tall for its width is seen from the side, where a head is as wide as a chest."""


class Figure(IntEnum):
    THING = 0
    WHOLE = 1
    UPPER_BODY = 2
    SEVERAL = 3
    SIDEWAYS = 4


def figure_of(mask: Plane) -> Figure:
    """Return what a mask of 0 and 255, cropped to its edges, shows."""
    scores = NETWORK(thumbnail_of(mask))
    odds = np.exp(scores - scores.max())
    figure = Figure(int(odds.argmax())) if odds[1:].sum() > SURE * odds.sum() else Figure.THING
    return Figure.THING if figure == Figure.UPPER_BODY and not _has_head(mask) else figure


def _has_head(mask: Plane) -> bool:
    """With no legs to go by, only a head and a slim build tell a person from a van."""
    widths = np.count_nonzero(mask, axis=1)
    crown = widths[: len(mask) // 8 + 1].max()
    slimness = len(mask) / mask.shape[1]
    return bool(slimness > PROFILE or (slimness > SLIM and crown < CROWN * widths.max()))


def thumbnail_of(mask: Plane) -> Image:
    """Return the mask centred in a square, as SIDE * SIDE values from 0 to 1."""
    rows, columns = (max(round(SIDE * side / max(mask.shape)), 1) for side in mask.shape)
    square = np.zeros((SIDE, SIDE), np.float32)
    top, left = (SIDE - rows) // 2, (SIDE - columns) // 2
    small = cv2.resize(mask, (columns, rows), interpolation=cv2.INTER_AREA)
    square[top : top + rows, left : left + columns] = small
    return square.ravel() / 255
