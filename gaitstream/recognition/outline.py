"""A walk as a map of where its outline runs, and which way it faces there.

A GEI blurs the outline of a moving limb away. Taking the edges of each frame first keeps them.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE, Walk
from gaitstream.recognition.ranker import Floats

ROWS, COLUMNS, DIRECTIONS = 32, 24, 8
"""The map's shape. A cell is two pixels square, and 48 pixels across hold the longest stride."""
BLUR_PX = 1.0
"""Wider blurs carry a coat's outline down into the legs' rows."""
LEGS, LEG_BLUR_PX = slice(20, ROWS), 1.5
"""Rows of the map that are blurred more, across only: legs move far between two frames."""
TRUNK = slice(0, 24)
"""Pixel rows that change little from one frame to the next."""
MAX_ODDNESS = 2.5
"""A frame whose trunk differs from the walk's by this many times the usual amount is left out."""
HEAD = slice(0, 7)
"""Pixel rows above the jaw. Frames line up on these, which no bag or collar moves."""
SHINS = slice(44, 60)
"""Pixel rows below any bag and above the floor's shadow."""
HEAD_COLUMN_PX, SHINS_BEHIND_PX = 22, 2
"""Where the head and the shins are put, so that the trailing foot stays in the map."""

_HALF_PIXELS = 4 * COLUMNS
_CORNER_BITS = np.array([[1, 2], [4, 8]], np.float32)
_CENTRES = np.arange(SIZE, dtype=np.float32) + 0.5


def _corner_table() -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the edge's direction and length for each way to fill a square of four pixels."""
    filled = np.arange(16)[:, None] >> np.arange(4) & 1
    gradient = filled @ np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 2
    eighths = np.rint(np.angle(gradient) / (2 * np.pi) * DIRECTIONS).astype(np.intp)
    return eighths % DIRECTIONS, np.abs(gradient)


def _pooling(cells: int, samples: int, blur_px: float) -> Floats:
    """Return the matrix that blurs `samples` values into `cells` cells."""
    offsets_px = (np.arange(samples) + 0.5) * 2 * cells / samples - np.c_[1 : 2 * cells : 2]
    weights = np.exp(-0.5 * (offsets_px / blur_px) ** 2) / blur_px
    return np.where(weights > 1e-4, weights, 0).astype(np.float32)  # Denormals are slow.


_DIRECTION, _LENGTH = _corner_table()
_POOL_ROWS = _pooling(ROWS, SIZE, BLUR_PX)
_POOL_COLUMNS = np.array([_pooling(COLUMNS, _HALF_PIXELS, BLUR_PX)] * ROWS)
_POOL_COLUMNS[LEGS] = _pooling(COLUMNS, _HALF_PIXELS, LEG_BLUR_PX)


def outline_map(walk: Walk) -> Floats:
    """Return the root of the mean length of outline, shape (ROWS, COLUMNS, DIRECTIONS)."""
    frames = _sound(np.concatenate([cycle.silhouettes for cycle in walk.cycles]).view(np.uint8))
    squares = _squares(frames).ravel()
    places = np.flatnonzero((squares != 0) & (squares != 15))
    kinds = squares[places].astype(np.intp)
    lines = places // SIZE
    columns = 2 * (places - lines * SIZE) + _shifts(frames).ravel()[lines]
    cells = (lines & SIZE - 1) * _HALF_PIXELS + columns.clip(0, _HALF_PIXELS - 1)
    lengths = np.bincount(
        cells * DIRECTIONS + _DIRECTION[kinds], _LENGTH[kinds], SIZE * _HALF_PIXELS * DIRECTIONS
    )
    rows = _POOL_ROWS @ lengths.astype(np.float32).reshape(SIZE, -1)
    pooled = _POOL_COLUMNS @ rows.reshape(ROWS, _HALF_PIXELS, DIRECTIONS)
    return np.asarray(np.sqrt(pooled / len(frames)), np.float32)


def _squares(frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return four bits for each pixel: which of it and those above and to its left are filled."""
    bits = cv2.filter2D(frames.reshape(-1, SIZE), -1, _CORNER_BITS, borderType=cv2.BORDER_CONSTANT)
    squares = np.asarray(bits, np.uint8).reshape(frames.shape)
    squares[:, 0] &= 0b1100  # The row above belongs to another frame.
    return squares


def _sound(frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Leave out frames that are cut off or have swallowed some background. Most always stay."""
    trunks = frames[:, TRUNK].reshape(len(frames), -1).astype(np.float32)
    usual = trunks.mean(axis=0)
    oddness = trunks @ (1 - 2 * usual) + usual.sum()  # The summed |trunk - usual| of 0s and 1s.
    return np.asarray(frames[oddness <= MAX_ODDNESS * np.median(oddness) + 1])


def _shifts(frames: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Return, for each row of each frame, the half pixels that stand the walker upright.

    A camera that is a degree off level leans people one way going and the other way coming back.
    """
    heads = _centre(frames[:, HEAD].sum(axis=1, dtype=np.uint8))
    shins = _centre(frames[:, SHINS].sum(axis=0, dtype=np.uint8).sum(axis=0, keepdims=True))
    head_row, shin_row = _CENTRES[HEAD].mean(), _CENTRES[SHINS].mean()
    lean = (shins - np.median(heads) - SHINS_BEHIND_PX) / (shin_row - head_row)
    shifts_px = HEAD_COLUMN_PX - heads[:, None] - lean * (_CENTRES - head_row)
    return np.asarray(np.rint(2 * shifts_px), np.intp)


def _centre(counts: NDArray[np.integer]) -> Floats:
    """Return the centre of each row of counts, or the middle for an empty one."""
    weights = counts.astype(np.float32) + np.float32(1e-6)
    return np.asarray(weights @ _CENTRES / weights.sum(axis=1), np.float32)
