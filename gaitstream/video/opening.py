"""Choose the frames that a background model starts from."""

from collections.abc import Iterator, Sequence

import numpy as np

from gaitstream.video.packets import Chunk

FILE_OPENING_S = 4.0
"""A walker in the first frame has left that spot for most of this time."""
SHORT_OPENING_S = 2.0
"""For a camera, whose first events wait for it, and where it is dear to decode twice."""
SLACK_S = 0.1
"""Lets the opening end on a keyframe that comes a little early or late."""
SAMPLES = 9
FEWEST_SAMPLES = 3
"""Enough for a median, when they are seconds apart."""
FREQUENT_KEYFRAME_S = 2.0
"""With keyframes further apart, too little of an empty scene could be skipped."""
DEAR_PIXELS = 900_000
"""From 720p up."""
MAX_OPENING_BYTES = 64 * 2**20
MAX_OPENING_PACKETS = 1000
"""These two end it early for uncompressed video, and for timestamps that stand still."""


def read_opening(chunks: Iterator[Chunk], length_s: float) -> list[Chunk]:
    """Take the first `length_s` from `chunks`."""
    opening, first_s, size = [], None, 0
    for chunk in chunks:
        opening.append(chunk)
        size += chunk.packet.size
        first_s = chunk.stamp_s if first_s is None else first_s
        span_s = 0 if first_s is None or chunk.stamp_s is None else abs(chunk.stamp_s - first_s)
        over = span_s > length_s + (-SLACK_S if chunk.packet.is_keyframe else SLACK_S)
        if over or size > MAX_OPENING_BYTES or len(opening) >= MAX_OPENING_PACKETS:
            break
    return opening


def has_frequent_keyframes(opening: Sequence[Chunk], length_s: float) -> bool:
    return sum(chunk.packet.is_keyframe for chunk in opening) > length_s / FREQUENT_KEYFRAME_S


def worth_decoding(opening: Sequence[Chunk], length_s: float, pixels: int) -> list[Chunk]:
    """Return the packets to take samples from. They will all be decoded again."""
    keys = [chunk for chunk in opening if chunk.packet.is_keyframe]
    dear = pixels >= DEAR_PIXELS
    if len(keys) > length_s or (dear and len(keys) >= FEWEST_SAMPLES):
        return [keys[index] for index in spread(len(keys))]
    if not dear:
        return list(opening)
    stamps_s = [chunk.stamp_s for chunk in opening if chunk.stamp_s is not None]
    late = sum(stamp_s > stamps_s[0] + SHORT_OPENING_S for stamp_s in stamps_s)
    return list(opening)[: len(opening) - late]


def spread(count: int) -> list[int]:
    """Return up to SAMPLES indices, evenly spaced.

    >>> spread(3), spread(17)
    ([0, 1, 2], [0, 2, 4, 6, 8, 10, 12, 14, 16])
    """
    return [round(index) for index in np.linspace(0, count - 1, min(count, SAMPLES))]
