"""Decision trees that judge every pixel of a picture at once.

Each tree asks all pixels the same DEPTH questions, so the answers form a byte that indexes a table.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.grid import Image

DEPTH = 8

Cues = NDArray[np.uint8]
"""Shape (cues, pixels)."""


@dataclass(frozen=True, slots=True, eq=False)
class Trees:
    """Question `d` of tree `t` is whether cue `asks[t, d]` is over `limits[t, d]`."""

    asks: NDArray[np.uint8]
    limits: NDArray[np.uint8]
    leaves: NDArray[np.float32]
    """Shape (trees, 2**DEPTH). The first answer is the index's highest bit."""

    def log_odds(self, cues: Cues) -> Image:
        """Return the sum of each pixel's leaves."""
        leaf = np.zeros((len(self.asks), cues.shape[1]), np.uint8)
        for asks, limits in zip(self.asks.T, self.limits.T, strict=True):
            leaf += leaf
            leaf += (cues.take(asks, axis=0) > limits[:, None]).view(np.uint8)
        total = np.zeros(cues.shape[1], np.float32)
        for index, leaves in zip(leaf, self.leaves, strict=True):
            total += cv2.LUT(index, leaves).ravel()
        return total
