"""Silhouettes and gait energy images as PNG files."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


def png(picture: NDArray[Any]) -> bytes:
    """Encode a silhouette, or a gait energy image from 0 to 1."""
    return cv2.imencode(".png", np.rint(picture * 255.0).astype(np.uint8))[1].tobytes()
