"""A walk as maps of where its silhouettes have edges, which way they face, and how they move.

A GEI blurs the edges of a moving limb away. Taking the edges of each frame first keeps them.
"""

import statistics
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE, Walk
from gaitstream.recognition.ranker import Floats

Frames = NDArray[np.uint8]
"""Shape (frames, SIZE, SIZE), of 0 and 1."""
Indices = NDArray[np.intp]

ROWS, COLUMNS, DIRECTIONS = 32, 24, 8
"""The edge map's shape. A cell is two pixels square, and 48 pixels hold the longest stride."""
PHASES = 4
"""Parts of a step: feet apart, closing, together and parting."""
ROW_BLUR, BLUR_PX, LEG_BLUR_PX = 0.4, 1.0, 1.6
"""Down the map in cells, and across it in pixels. Legs move far between two frames."""
LEGS = slice(20, ROWS)
"""Rows of the map."""
MAX_ODDNESS = 2.5
"""A frame whose trunk differs from the walk's by this many times the usual amount is left out."""
HEAD, TRUNK, THIGHS, SHINS = slice(0, 7), slice(0, 28), slice(34, 42), slice(44, 60)
"""Pixel rows. No bag or collar moves the head, and the shins are above the floor's shadow."""
NECK_ROW, NOD_PX = 11, 1.5
"""Above this row, each frame follows its own head, by up to this much."""
HEAD_COLUMN_PX, SHINS_BEHIND_PX = 22, 2
"""Where the head and the shins are put, so that the trailing foot stays in the map."""

_WIDTH_PX = 2 * COLUMNS
_CENTRES = np.arange(SIZE, dtype=np.float32) + 0.5
_MOMENTS = np.vander(_CENTRES, 3, increasing=True).astype(np.float32)
_BELOW_HEAD = _CENTRES - _CENTRES[HEAD].mean()
_ROW_BINS = np.arange(SIZE) // 2 * PHASES * DIRECTIONS * _WIDTH_PX


class Maps(NamedTuple):
    edges: Floats
    """Shape (ROWS, DIRECTIONS, COLUMNS): the root of the mean length of edge."""
    motion: Floats
    """Shape (ROWS / 2, 2 * DIRECTIONS, COLUMNS / 2): that root in one phase of the step, less the
    same in the opposite phase, for both pairs."""


def _corner_table() -> tuple[Indices, NDArray[np.float64]]:
    """Return the edge's direction and length for each way to fill a square of four pixels."""
    filled = np.arange(16)[:, None] >> np.arange(4) & 1
    gradient = filled @ np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 2
    eighths = np.rint(np.angle(gradient) / (2 * np.pi) * DIRECTIONS).astype(np.intp)
    return eighths % DIRECTIONS, np.abs(gradient)


def _pooling(cells: int, samples: int, blur: float) -> Floats:
    """Return the matrix that blurs `samples` values, over `blur` of them, into `cells` cells."""
    offsets = np.arange(samples) + 0.5 - (np.arange(cells)[:, None] + 0.5) * samples / cells
    weights = np.exp(-0.5 * (offsets / blur) ** 2)
    weights[weights < 1e-3] = 0  # Denormals are slow.
    return np.asarray(3 * weights / weights.sum(axis=1).max(), np.float32)


_DIRECTION, _LENGTH = _corner_table()
_DIRECTION_BINS = _DIRECTION * _WIDTH_PX
_POOL_ROWS = _pooling(ROWS, ROWS, ROW_BLUR)
_POOL_COLUMNS = np.array([_pooling(COLUMNS, _WIDTH_PX, BLUR_PX).T] * ROWS)
_POOL_COLUMNS[LEGS] = _pooling(COLUMNS, _WIDTH_PX, LEG_BLUR_PX).T
_HALVE_COLUMNS = np.repeat(np.eye(COLUMNS // 2, dtype=np.float32), 2, axis=0) / 4


def sound_frames(walk: Walk) -> tuple[Frames, Indices]:
    """Return the walk's frames and their phases, less any that are cut off or hold background."""
    frames = np.concatenate([cycle.silhouettes for cycle in walk.cycles]).view(np.uint8)
    _, spread = _centre_and_spread(_columns(frames[:, SHINS]))
    cycles = np.split(
        spread, np.cumsum([len(cycle.silhouettes) for cycle in walk.cycles[:-1]], dtype=int)
    )
    turns = np.angle(np.concatenate([_step_filter(len(cycle)) @ cycle for cycle in cycles]))
    phases = np.rint(turns * (PHASES / (2 * np.pi))).astype(np.intp) % PHASES

    trunks = frames[:, TRUNK].reshape(len(frames), -1).astype(np.float32)
    usual = np.full(len(frames), 1 / len(frames), np.float32) @ trunks
    oddness = trunks @ (1 - 2 * usual) + usual.sum()  # The summed |trunk - usual| of 0s and 1s.
    sound = oddness <= MAX_ODDNESS * _median(oddness) + 1
    return (frames, phases) if sound.all() else (frames[sound], phases[sound])


def maps_of(frames: Frames, phases: Indices, shins_hidden: bool = False) -> Maps:
    """Stand the walker upright, and average the edges over the walk and over each phase."""
    lines, bins, kinds = _edges(frames)
    bins += _shifts(frames, THIGHS if shins_hidden else SHINS).take(lines)
    np.clip(bins, 0, _WIDTH_PX - 1, out=bins)
    bins += (phases[:, None] * (DIRECTIONS * _WIDTH_PX) + _ROW_BINS).take(lines)
    bins += _DIRECTION_BINS.take(kinds)
    lengths = np.bincount(bins, _LENGTH.take(kinds), ROWS * PHASES * DIRECTIONS * _WIDTH_PX)
    pooled = lengths.astype(np.float32).reshape(ROWS, -1, _WIDTH_PX) @ _POOL_COLUMNS
    sums = (_POOL_ROWS @ pooled.reshape(ROWS, -1)).reshape(ROWS, PHASES, -1) / 3
    mean = sums.sum(axis=1) / len(frames)

    # Half a frame of the mean stands in where a low frame rate leaves a phase empty.
    counts = np.bincount(phases, minlength=PHASES).astype(np.float32)[:, None]
    roots = np.sqrt((sums + mean[:, None] / 2) / (counts + 0.5))
    swings = roots[:, : PHASES // 2] - roots[:, PHASES // 2 :]
    motion = (swings[::2] + swings[1::2]).reshape(ROWS // 2, -1, COLUMNS) @ _HALVE_COLUMNS
    return Maps(np.sqrt(mean).reshape(ROWS, DIRECTIONS, COLUMNS), motion)


@cache
def _step_filter(frames: int) -> NDArray[np.complex64]:
    """Return the matrix that turns a cycle's spread of the shins into a phasor for each frame."""
    lags = (np.arange(frames) - np.arange(frames)[:, None] + frames // 2) % frames - frames // 2
    window = np.exp(-0.5 * (5 * lags / frames) ** 2)
    waves = window * np.exp(-4j * np.pi * lags / frames)
    return np.asarray(waves - window * waves[0].sum() / window[0].sum(), np.complex64)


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


def _shifts(frames: Frames, legs: slice) -> Indices:
    """Return, for each row of each frame, the pixels that stand the walker upright.

    A camera that is a degree off level leans people one way going and the other way coming back.
    The trunk steadies each frame, and the head places the walk as a whole.
    """
    heads, _ = _centre_and_spread(_columns(frames[:, HEAD]))
    trunks, _ = _centre_and_spread(_columns(frames[:, TRUNK]))
    steady = trunks + _median(heads - trunks)
    below, _ = _centre_and_spread(_columns(frames[:, legs]).sum(axis=0, keepdims=True))
    lean = (below - _median(steady)) / _BELOW_HEAD[legs].mean()
    lean -= SHINS_BEHIND_PX / _BELOW_HEAD[SHINS].mean()
    # Rounding each frame at another point keeps fractions of a pixel in the mean.
    dither = np.arange(len(frames)) * 0.618 % 1
    shifts = (HEAD_COLUMN_PX - steady + dither)[:, None] - lean * _BELOW_HEAD
    shifts[:, :NECK_ROW] -= np.clip(heads - steady, -NOD_PX, NOD_PX)[:, None]
    return np.asarray(np.floor(shifts), np.intp)


def _median(values: Floats) -> float:
    return float(statistics.median(values.tolist()))  # Quicker than numpy's, for so few.


def _columns(frames: Frames) -> NDArray[np.uint8]:
    """Count each frame's pixels in each column. `sum` takes three times as long."""
    return np.asarray(np.einsum("frc->fc", frames))


def _centre_and_spread(counts: NDArray[np.integer]) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of the column, for each row of counts."""
    total, first, second = ((counts.astype(np.float32) + np.float32(1e-6)) @ _MOMENTS).T
    centre = first / total
    return centre, np.sqrt(np.maximum(second / total - centre**2, 0))
