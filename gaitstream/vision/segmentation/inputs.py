"""What the network is shown of a box: how the frame differs there from the empty scene.

A shadow dims the scene by a steady ratio and keeps its colour, while a body has its own shades.
After any change here, fit the network again: `python -m gaitstream.synthetic.outline_network`.
"""

import cv2
import numpy as np

from gaitstream.vision.filters import mean, smooth, tint
from gaitstream.vision.grid import Image, Samples
from gaitstream.vision.segmentation.network import CHANNELS, MULTIPLE, fold

BLACK = 12.0
"""Grey levels added before dividing by a brightness, which steadies ratios in the dark."""
COLOURLESS = 1.0
"""Levels of U and V. Colour that varies less across a box is noise on a grey picture."""


def network_inputs(seen: Samples, expected: Samples, body_rows: slice) -> Image:
    """Return shape (1, rows / 2, columns / 2, CHANNELS), padded with zeros, mostly -2 to 2."""
    luma, scene = seen[0], np.abs(expected[0])
    raw = luma - scene
    difference = smooth(raw)
    sizes = np.sort(np.abs(difference - mean(difference, 7, 7))[::3, ::3], axis=None)
    # Most of a box is empty, so the lower quartile measures noise and not the walker.
    noise = float(np.hypot(3.2 * sizes[len(sizes) // 4], 1))
    level = cv2.mean(scene)[0] + BLACK
    rows, columns = (-(-side // (2 * MULTIPLE)) * MULTIPLE for side in luma.shape)
    fine = np.zeros((1, 2 * rows, 2 * columns, 3), np.float32)
    fine[0, : len(luma), : luma.shape[1]] = cv2.merge(
        [
            2 * raw / (np.abs(raw) + 8 * noise),
            4 * raw / (luma + scene + 2 * BLACK),
            4 * (luma - level) / (luma + level),
        ]
    )
    inputs = np.zeros((1, rows, columns, CHANNELS), np.float32)
    inputs[..., :12] = fold(fine)
    half = scene[::2, ::2]
    coarse = inputs[0, : len(half), : half.shape[1], 12:]
    coarse[..., 0] = 4 * (half - level) / (half + level)
    share = (2 * np.arange(len(half)) - body_rows.start) / max(body_rows.stop - body_rows.start, 1)
    coarse[..., 1] = 2 * share[:, None].clip(-0.5, 1.5) - 1
    coarse[..., 2] = 1 / noise
    if any(cv2.meanStdDev(plane)[1].item() >= COLOURLESS for plane in seen[1:]):
        colour = tint(seen, expected)
        coarse[..., 3] = 3 * (colour + 1) / (colour + 9)
    return inputs
