"""A walk as bytes: the form that is queued, and kept in the gallery.

Little-endian: a tag and version, the direction and the number of cycles, a record for each
cycle, then every silhouette at one bit a pixel, deflated. From format 2 on, each cycle's mask of
hidden pixels follows the last silhouette, in the same form.
"""

import math
import struct
import zlib
from typing import get_args

import numpy as np

from gaitstream.gait.walk import MAX_CYCLE_FRAMES, MAX_WALK_CYCLES, SIZE, Cycle, Direction, Walk

_TAG = b"GSWK"
_VERSION = 2
_PREAMBLE = struct.Struct("<4sH")
_WALK = struct.Struct("<8sB")
_CYCLE = struct.Struct("<B4d")
_FRAME_BYTES = SIZE * SIZE // 8
_NONE_HIDDEN = np.zeros((SIZE, SIZE), np.bool_)
_DIRECTIONS: dict[bytes, Direction] = {name.encode(): name for name in get_args(Direction)}

MAX_WALK_BYTES = MAX_WALK_CYCLES * (MAX_CYCLE_FRAMES + 1) * _FRAME_BYTES + 1024
"""The longest walk, if it does not deflate at all."""


class FormatError(ValueError):
    """Bytes that are not what they should be. The text says why, and quotes none of them."""


class NewerFormatError(FormatError):
    """Bytes that a later release wrote."""


def preamble(tag: bytes, version: int) -> bytes:
    return _PREAMBLE.pack(tag, version)


def after_preamble(data: bytes | memoryview, tag: bytes, version: int, limit: int) -> memoryview:
    """Check the size, the tag and the version, and return what follows them."""
    if len(data) > limit:
        raise FormatError(f"{len(data):,} bytes is over the limit of {limit:,}")
    if len(data) < _PREAMBLE.size or data[: len(tag)] != tag:
        raise FormatError(f"does not start with {tag.decode()}")
    found = _PREAMBLE.unpack_from(data)[1]
    if found > version:
        raise NewerFormatError(f"format {found} is newer than {version}: upgrade gaitstream here")
    if found < version:
        raise FormatError(f"there is no format {found}")
    return memoryview(data)[_PREAMBLE.size :]


def pack_walk(walk: Walk) -> bytes:
    records = (
        _CYCLE.pack(len(c.silhouettes), c.start_s, c.period_s, c.height_px, c.stride)
        for c in walk.cycles
    )
    pictures = [cycle.silhouettes for cycle in walk.cycles]
    pictures += [_NONE_HIDDEN if cycle.hidden is None else cycle.hidden for cycle in walk.cycles]
    bits = b"".join(np.packbits(each).tobytes() for each in pictures)
    head = _WALK.pack(walk.direction.encode(), len(walk.cycles))
    return b"".join([preamble(_TAG, _VERSION), head, *records, zlib.compress(bits, 1)])


def unpack_walk(data: bytes | memoryview) -> Walk:
    """Return the walk, or raise FormatError. Memory is bounded whatever the bytes claim."""
    version = 1 if data[: _PREAMBLE.size] == preamble(_TAG, 1) else _VERSION
    body = after_preamble(data, _TAG, version, MAX_WALK_BYTES)
    try:
        name, count = _WALK.unpack_from(body)
        records = [_CYCLE.unpack_from(body, _WALK.size + n * _CYCLE.size) for n in range(count)]
    except struct.error:
        raise FormatError("the walk is cut short") from None
    direction = _DIRECTIONS.get(name.rstrip(b"\0"))
    if direction is None:
        raise FormatError("the walk has no valid direction")
    if not 1 <= count <= MAX_WALK_CYCLES:
        raise FormatError(f"a walk has 1 to {MAX_WALK_CYCLES} cycles, not {count}")
    for frames, *measures in records:
        if not 1 <= frames <= MAX_CYCLE_FRAMES:
            raise FormatError(f"a cycle has 1 to {MAX_CYCLE_FRAMES} frames, not {frames}")
        if not all(map(math.isfinite, measures)):
            raise FormatError("a cycle's measures are not finite")
    ends = np.cumsum([record[0] for record in records])
    pictures = int(ends[-1]) + count * (version > 1)
    bits = _inflate(body[_WALK.size + count * _CYCLE.size :], pictures * _FRAME_BYTES)
    pixels = np.unpackbits(np.frombuffer(bits, np.uint8)).view(np.bool_).reshape(-1, SIZE, SIZE)
    hidden = [mask if mask.any() else None for mask in pixels[ends[-1] :]] or [None] * count
    cycles = (
        Cycle(pixels[end - frames : end], start_s, period_s, height_px, stride, mask)
        for end, (frames, start_s, period_s, height_px, stride), mask in zip(
            ends, records, hidden, strict=True
        )
    )
    return Walk(tuple(cycles), direction)


def _inflate(deflated: memoryview, size: int) -> bytes:
    inflater = zlib.decompressobj()
    try:
        bits = inflater.decompress(deflated, size + 1)
    except zlib.error:
        raise FormatError("the silhouettes are damaged") from None
    if len(bits) != size or not inflater.eof or inflater.unused_data:
        raise FormatError("the silhouettes do not match their count")
    return bits
