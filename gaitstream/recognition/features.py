"""A walk as a map of where its outline runs, and in which direction."""

import cv2
import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.ranker import Floats

FEATURES = 2 * 16 * 16


def describe(walk: Walk) -> Floats:
    """Return the walk's features, of unit length."""
    gei = cv2.GaussianBlur(walk.gei, (0, 0), 1.5)
    features = np.stack(np.gradient(gei))[:, 1::4, 1::4].ravel()
    return np.asarray(features / (np.linalg.norm(features) + 1e-6), np.float32)
