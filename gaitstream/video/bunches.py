"""Give frames that were stamped in bunches, as they arrived, their times of filming."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from gaitstream.video.packets import Chunk

CLOSE = 0.35
"""Share of the usual step. Frames that are stamped closer together than this are one bunch."""
LATE = 1.6
"""A frame that comes this many usual steps after the last may be the first of a bunch."""
FIRST_CHUNKS = 8
"""Enough to find the usual step, or to see that a stream comes in bunches."""
MAX_BUNCH = 120
"""Frames, about 4 s. It bounds the delay when the timestamps stand still."""
STEP_MEMORY = 0.95
"""Weight of the past in the usual step, which then follows about the last twenty frames."""


def spread_bunches(chunks: Iterable[Chunk], step_s: float) -> Iterator[Chunk]:
    """Spread each bunch evenly over the wait before it. `step_s` is a guess at the frame interval.

    Only a late frame is held back, and only until the next one shows whether it is in a bunch.
    """
    chunks = iter(chunks)
    first = list(islice(chunks, FIRST_CHUNKS))
    stamps_s = [chunk.stamp_s for chunk in first if chunk.stamp_s is not None]
    steps_s = np.diff(sorted(stamps_s))
    bunched = len(steps_s) > 1 and np.median(steps_s) < CLOSE * max(steps_s.mean(), step_s / 4)
    if not bunched and len(steps_s):
        step_s = float(steps_s.mean())
    spreader = _Spreader(step_s, bool(bunched))
    for chunk in chain(first, chunks):
        yield from spreader.add(chunk)
    yield from spreader.release(None)


class _Spreader:
    def __init__(self, step_s: float, bunched: bool) -> None:
        self._step_s, self._bunched = step_s, bunched
        self._reordered = False
        self._held: list[Chunk] = []
        self._latest_s = -math.inf
        self._released_s: float | None = None

    def add(self, chunk: Chunk) -> Iterator[Chunk]:
        stamp_s = chunk.stamp_s
        wait_s = -math.inf if stamp_s is None or chunk.after_loss else stamp_s - self._latest_s
        self._reordered |= -1 < wait_s < 0
        if stamp_s is None or wait_s < -1 or (self._reordered and not self._bunched):
            # With B-frames, stamps come out of order and only look like bunches.
            yield from self.release(None)
            self._released_s = stamp_s
            self._latest_s = -math.inf if stamp_s is None else stamp_s
            yield chunk
            return
        close = wait_s < CLOSE * self._step_s
        if not close or len(self._held) >= MAX_BUNCH:
            yield from self.release(stamp_s)
        self._held.append(chunk)
        self._latest_s = max(self._latest_s, stamp_s)
        if wait_s < LATE * self._step_s and len(self._held) == 1:
            yield from self.release(None)

    def release(self, next_s: float | None) -> Iterator[Chunk]:
        held, self._held = self._held, []
        if not held:
            return
        if self._released_s is not None:
            span_s = self._latest_s - self._released_s
        else:
            span_s = len(held) * self._step_s if next_s is None else next_s - self._latest_s
        step_s = span_s / len(held)
        if len(held) > 1 or self._reordered:
            for index, chunk in enumerate(reversed(held)):
                chunk.stamp_s, chunk.own_stamp = self._latest_s - index * step_s, False
        usual_s = min(step_s, 3 * self._step_s)
        self._step_s += (1 - STEP_MEMORY ** len(held)) * (usual_s - self._step_s)
        self._released_s = self._latest_s
        yield from held
