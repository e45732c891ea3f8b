"""What background subtraction does to a clean silhouette."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE

Floats = NDArray[np.float32]

SIDE_PX, HEIGHT_PX, FLOOR_PX = 104, 80, 92
"""The square that walkers are drawn in, their height in it, and the row that they stand on."""
NECK_PX, CROWN_PX = 24, 14
"""Rows where skin or hair often matches the background."""

_ROWS, _COLUMNS = np.ogrid[:SIDE_PX, :SIDE_PX]


def spoil(masks: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Turn one walk's masks, shape (frames, SIDE_PX, SIDE_PX), into silhouettes with its faults."""
    contrast = _faded(_shadowed((masks > 0).astype(np.float32), rng), rng)
    blurred = cv2.GaussianBlur(contrast.reshape(-1, SIDE_PX), (0, 0), rng.uniform(0.7, 1.4))
    swelling = rng.normal(0.5, 0.07) + 0.05 * _noise(rng, 1, 5)
    ripple = rng.uniform(0.03, 0.15) * _noise(rng, len(masks), 26)
    return _resized(blurred.reshape(masks.shape) > np.clip(swelling + ripple, 0.12, 0.95), rng)


def _patch(row: float, column: float, rows: float, columns: float) -> Floats:
    patch = np.exp(-(((_ROWS - row) / rows) ** 2) - ((_COLUMNS - column) / columns) ** 2)
    return np.where(patch > 1e-3, patch, 0).astype(np.float32)


def _flicker(rng: np.random.Generator, frames: int, low: float, high: float) -> Floats:
    return rng.uniform(low, high, (frames, 1, 1)).astype(np.float32)


def _shadowed(contrast: Floats, rng: np.random.Generator) -> Floats:
    if rng.random() > 0.3:
        return contrast
    shadow = _patch(FLOOR_PX - 1, rng.normal(SIDE_PX / 2, 8), rng.uniform(1, 3), rng.uniform(6, 20))
    return np.asarray(np.maximum(contrast, shadow * _flicker(rng, len(contrast), 0.4, 1.1)))


def _faded(contrast: Floats, rng: np.random.Generator) -> Floats:
    """Now and then lose the neck, the hair, the feet or a patch of clothing."""
    anywhere = rng.uniform(NECK_PX, FLOOR_PX), rng.uniform(2, 8), rng.uniform(3, 20)
    for chance, (row, rows, columns) in (
        (0.3, (rng.normal(NECK_PX, 2), 2, 8)),
        (0.15, (rng.normal(CROWN_PX, 3), 4, 8)),
        (0.15, (FLOOR_PX, 3, 40)),
        (0.3, anywhere),
    ):
        if rng.random() < chance:
            patch = _patch(row, rng.normal(SIDE_PX / 2 - 2, 4), rows, columns)
            contrast *= 1 - patch * _flicker(rng, len(contrast), 0, rng.uniform(0.5, 1.3))
    return contrast


def _noise(rng: np.random.Generator, frames: int, knots: int) -> Floats:
    coarse = rng.standard_normal((frames * knots, knots), dtype=np.float32)
    smooth = cv2.resize(coarse, (SIDE_PX, frames * SIDE_PX), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, np.float32).reshape(frames, SIDE_PX, SIDE_PX)


def _resized(masks: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Scale each frame to SIZE, with one walk's error in head, feet, lean and pixel aspect."""
    top_px, bottom_px, lean, stretch = rng.normal(0, [0.5, 0.6, 0.02, 0.025])
    filled = np.asarray(masks.any(axis=2))
    tops = filled.argmax(axis=1) + top_px
    steps = (SIDE_PX - filled[:, ::-1].argmax(axis=1) + bottom_px - tops) / SIZE
    silhouettes = np.empty((len(masks), SIZE, SIZE), np.uint8)
    for mask, silhouette, top, step in zip(masks, silhouettes, tops, steps, strict=True):
        across = step * (1 + stretch)
        left = (SIDE_PX - SIZE * (across + lean)) / 2 + rng.uniform(-1, 1)
        to_mask = np.array([[across, lean, left], [0, step, top + step / 2 - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(mask * np.uint8(255), to_mask, (SIZE, SIZE), silhouette, flags)
    return silhouettes > 127
