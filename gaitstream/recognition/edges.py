"""A walk as a map of where its outline runs, and which way it faces there.

A GEI blurs the outline of a moving limb away. Taking the edges of each frame first keeps them.
"""

import statistics

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE, Walk
from gaitstream.recognition.ranker import Floats

Frames = NDArray[np.uint8]
"""Shape (frames, SIZE, SIZE), of 0 and 1."""
Indices = NDArray[np.intp]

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
_CENTRES = np.arange(SIZE, dtype=np.float32) + 0.5
_HEAD_ROW, _SHIN_ROW = _CENTRES[HEAD].mean(), _CENTRES[SHINS].mean()


def _corner_table() -> tuple[Indices, NDArray[np.float64]]:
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


def sound_frames(walk: Walk) -> Frames:
    """Return the walk's frames, less any that are cut off or have swallowed some background."""
    frames = np.concatenate([cycle.silhouettes for cycle in walk.cycles]).view(np.uint8)
    trunks = frames[:, TRUNK].reshape(len(frames), -1).astype(np.float32)
    usual = mean_frame(frames)[TRUNK].ravel()
    oddness = trunks @ (1 - 2 * usual) + usual.sum()  # The summed |trunk - usual| of 0s and 1s.
    sound = oddness <= MAX_ODDNESS * _median(oddness) + 1
    return frames if sound.all() else frames[sound]


def mean_frame(frames: Frames) -> Floats:
    """Return the gait energy image. A walk has under 256 frames, so bytes can count them."""
    return np.asarray(frames.sum(axis=0, dtype=np.uint8) / np.float32(len(frames)), np.float32)


def edge_map(frames: Frames) -> Floats:
    """Return the root of the mean length of outline, shape (ROWS, COLUMNS, DIRECTIONS)."""
    lines, bins, kinds = _edges(frames)
    bins *= 2
    bins += _shifts(frames).take(lines)
    np.clip(bins, 0, _HALF_PIXELS - 1, out=bins)
    lines &= SIZE - 1
    lines *= _HALF_PIXELS
    bins += lines
    bins *= DIRECTIONS
    bins += _DIRECTION.take(kinds)
    lengths = np.bincount(bins, _LENGTH.take(kinds), SIZE * _HALF_PIXELS * DIRECTIONS)
    rows = _POOL_ROWS @ lengths.astype(np.float32).reshape(SIZE, -1)
    pooled = _POOL_COLUMNS @ rows.reshape(ROWS, _HALF_PIXELS, DIRECTIONS)
    return np.asarray(np.sqrt(pooled / len(frames)), np.float32)


def _edges(frames: Frames) -> tuple[Indices, Indices, Indices]:
    """Find the squares of four pixels that are partly filled.

    Return each one's line (counting on through the frames), its column, and its four bits.
    """
    pairs = frames + frames
    pairs.ravel()[1:] += frames.ravel()[:-1]
    pairs[:, :, 0] &= 0b10  # The pixel before belongs to another line.
    squares = pairs * np.uint8(4)
    squares[:, 1:] += pairs[:, :-1]
    partly = np.subtract(squares, 1, out=pairs) < 14  # Empty wraps round to 255.
    places = np.flatnonzero(partly)
    return places // SIZE, places & SIZE - 1, squares.take(places).astype(np.intp)


def _shifts(frames: Frames) -> Indices:
    """Return, for each row of each frame, the half pixels that stand the walker upright.

    A camera that is a degree off level leans people one way going and the other way coming back.
    """
    heads = _centre(frames[:, HEAD].sum(axis=1, dtype=np.uint8))
    shins = _centre(frames[:, SHINS].sum(axis=0, dtype=np.uint8).sum(axis=0, keepdims=True))
    lean = (shins - _median(heads) - SHINS_BEHIND_PX) / (_SHIN_ROW - _HEAD_ROW)
    shifts_px = HEAD_COLUMN_PX - heads[:, None] - lean * (_CENTRES - _HEAD_ROW)
    return np.asarray(np.rint(2 * shifts_px), np.intp)


def _median(values: Floats) -> float:
    return float(statistics.median(values.tolist()))  # Quicker than numpy's, for so few.


def _centre(counts: NDArray[np.integer]) -> Floats:
    """Return the centre of each row of counts, or the middle for an empty one."""
    weights = counts.astype(np.float32) + np.float32(1e-6)
    return np.asarray(weights @ _CENTRES / weights.sum(axis=1), np.float32)
