"""A message's gait energy image, as the PNG in its `gei` field."""

import struct
from dataclasses import replace

import cv2
import numpy as np

from gaitstream.gait.packing import FormatError
from gaitstream.gait.pictures import png
from gaitstream.gait.walk import SIZE, Walk

MAX_GEI_BYTES = 2 * SIZE * SIZE
"""Room for a PNG that is not compressed at all."""
_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">IIBB", SIZE, SIZE, 8, 0)
"""How every 8-bit grey PNG of that size begins. It is checked before anything is decoded."""


def encode_gei(walk: Walk) -> bytes:
    return png(walk.gei)


def with_gei(walk: Walk, field: bytes) -> Walk:
    """Return the walk with the message's GEI, or raise FormatError. With none, it has its own."""
    if not field:
        return walk
    levels = None
    if field.startswith(_START):
        levels = cv2.imdecode(
            np.frombuffer(field, np.uint8), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
        )
    if levels is None:
        raise FormatError(f"the gei field is not a grey PNG of {SIZE} x {SIZE}")
    return replace(walk, published_gei=np.asarray(levels, dtype=np.uint8))
