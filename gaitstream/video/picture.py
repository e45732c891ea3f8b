"""Decoded pictures to upright 8-bit planes with square pixels, with no copy in the usual case."""

import cv2
import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from gaitstream.settings.camera import Geometry
from gaitstream.vision.frame import Frame, Plane

NEARLY_SQUARE = 0.01
"""Scaling to an even width leaves tags such as 1280:1281, which are not worth a copy."""

_CHROMA_ROW_STEP = {"yuv420p": 1, "yuvj420p": 1, "yuv422p": 2, "yuvj422p": 2}
"""Pixel formats whose planes serve as they are."""
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Converter:
    """Makes the frames of one stream. Settings overrule the stream's tags."""

    def __init__(self, geometry: Geometry) -> None:
        self._rotation = geometry.rotation
        self._aspect = geometry.pixel_aspect
        self._reformatter = VideoReformatter()

    def frame(
        self, picture: VideoFrame, tagged_aspect: float, time_s: float, restart: bool
    ) -> Frame:
        if self._rotation is None:  # The tag counts anticlockwise, and may come only once.
            self._rotation = round(-picture.rotation / 90) * 90 % 360
        planes = _squared(self._planes(picture), self._aspect or tagged_aspect)
        if self._rotation:
            turn = _TURNS[self._rotation]
            planes = [np.asarray(cv2.rotate(plane, turn), np.uint8) for plane in planes]
        chroma = (planes[1], planes[2]) if len(planes) == 3 else None
        return Frame(time_s, planes[0], chroma, restart=restart)

    def _planes(self, picture: VideoFrame) -> list[Plane]:
        name = picture.format.name
        if name not in _CHROMA_ROW_STEP:
            name = "gray" if name.startswith(("gray", "mono", "ya")) else "yuv420p"
            picture = self._reformatter.reformat(picture, format=name, threads=1)
        luma, *chroma = map(_view, picture.planes)
        return [luma, *(plane[:: _CHROMA_ROW_STEP[name]] for plane in chroma[:2] if name != "gray")]


def _squared(planes: list[Plane], aspect: float) -> list[Plane]:
    """Stretch, never shrink, to square pixels, which all that follows takes for granted."""
    if abs(aspect - 1) < NEARLY_SQUARE:
        return planes
    rows, columns = planes[0].shape
    width, height = round(columns * max(aspect, 1)), round(rows / min(aspect, 1))
    sizes = [(width, height), *[((width + 1) // 2, (height + 1) // 2)] * (len(planes) - 1)]
    return [
        np.asarray(cv2.resize(p, size), np.uint8) for p, size in zip(planes, sizes, strict=True)
    ]


def _view(plane: VideoPlane) -> Plane:
    shape, stride = (plane.height, plane.width), plane.line_size
    rows: Plane = np.ndarray(shape, np.uint8, memoryview(plane), strides=(abs(stride), 1))
    return rows if stride > 0 else rows[::-1].copy()  # A raw AVI stores the bottom row first.
