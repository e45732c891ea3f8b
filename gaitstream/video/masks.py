"""Masks as segmenters and labelling tools give them, to masks of 0 and 255."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gaitstream.errors import InputError
from gaitstream.vision.frame import Plane

BLACK = 32
"""A mask of labels stays under this, and so does the noise in a blank JPEG."""


def one_plane(image: NDArray[Any]) -> NDArray[Any]:
    """Return the plane that is bright where the person is, of an image with 3 or 4 channels."""
    if image.shape[2] == 4 and image[..., 3].min() == 0 and image[..., 3].any():
        return image[..., 3]  # A cut-out on a transparent ground.
    first, second, third = np.moveaxis(image[..., :3], 2, 0)
    return np.asarray(np.maximum(np.maximum(first, second), third))  # Labels come in dark colours.


def as_mask(mask: ArrayLike) -> Plane:
    """Read booleans, labels, grey or colour pictures, probabilities or logits.

    >>> [as_mask([row])[0].tolist() for row in ([0.01, 0.4, 0.9], [0, 1, 2], [3, 90, 250])]
    [[0, 0, 255], [0, 255, 255], [0, 0, 255]]
    """
    image = np.asarray(mask)
    if image.ndim == 3 and image.shape[0] <= 4 < image.shape[2]:  # Channels first.
        image = np.moveaxis(image, 0, 2)
    if image.ndim == 3 and 1 <= image.shape[2] <= 4:
        image = one_plane(image) if image.shape[2] > 2 else image[..., -1]
    if image.ndim != 2 or not image.size or image.dtype.kind not in "biuf":
        raise InputError(
            "A mask is an array of numbers with the shape (height, width), and perhaps up to 4 "
            f"channels. This has the shape {np.shape(mask)} and the type {image.dtype}."
        )
    found = image if image.dtype.kind == "b" else image > _threshold(image)
    return np.ascontiguousarray(found).view(np.uint8) * np.uint8(255)


def _threshold(image: NDArray[Any]) -> float:
    if image.dtype.kind == "f":
        image = np.nan_to_num(image)
        if image.min() < -1:  # Logits.
            return 0.0
    top = float(image.max())
    return top / 2 if top > BLACK else 0.5
