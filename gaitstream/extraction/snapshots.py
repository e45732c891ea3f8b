"""One small picture of each walker, for sites that turn `history.snapshots` on."""

from collections import OrderedDict
from dataclasses import replace
from typing import NamedTuple

import cv2

from gaitstream.extraction.extractor import Observation, Observer, Report
from gaitstream.gait.sighting import Sighting
from gaitstream.video.thumbnail import thumbnail
from gaitstream.vision.frame import Frame, Plane

HEIGHT_PX = 192
JPEG_QUALITY = 70
MAX_BYTES = 15_000
"""A picture takes about 4 kB. One over this would not fit in the header of a message."""
MARGIN = 0.06
"""Around the body, as a share of its height."""
WORTH_RETAKING = 1.1
"""A walker who has come this much larger gets a new picture, so each costs only a few."""
RETAKE_S = 0.7
"""The first picture is at the edge of the view, so it is replaced after this long."""
MAX_TRACKS = 100
"""Far more than are in view at once. Tracks that never walk are dropped beyond it."""


class _Taken(NamedTuple):
    picture: Plane
    height_px: int
    retake_at_s: float


class Snapshots:
    """An observer that passes each frame on to `observer`."""

    def __init__(self, observer: Observer | None) -> None:
        self._observer = observer
        self._taken: OrderedDict[str, _Taken] = OrderedDict()

    def __call__(self, frame: Frame, tracks: list[Observation]) -> None:
        for seen in tracks:
            if seen.outline:  # The body is whole, and nobody overlaps it.
                self._consider(frame, seen)
        if self._observer:
            self._observer(frame, tracks)

    def attach(self, sighting: Report) -> Report:
        """Give a walk's last sighting its picture."""
        if not (isinstance(sighting, Sighting) and sighting.last):
            return sighting
        if (taken := self._taken.pop(sighting.track, None)) is None:
            return sighting
        jpeg = cv2.imencode(".jpg", taken.picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
        return replace(sighting, snapshot=jpeg.tobytes()) if jpeg.size <= MAX_BYTES else sighting

    def _consider(self, frame: Frame, seen: Observation) -> None:
        height_px = seen.box_xyxy[3] - seen.box_xyxy[1]
        old = self._taken.get(seen.track)
        if old and height_px < WORTH_RETAKING * old.height_px and frame.time_s < old.retake_at_s:
            return
        retake_at_s = float("inf") if old else frame.time_s + RETAKE_S
        self._taken[seen.track] = _Taken(_cut_out(frame, seen), height_px, retake_at_s)
        if len(self._taken) > MAX_TRACKS:
            self._taken.popitem(last=False)


def _cut_out(frame: Frame, seen: Observation) -> Plane:
    left, top, right, bottom = seen.box_xyxy
    margin = round(MARGIN * (bottom - top))
    # The colour planes have half as many rows and columns.
    spans = ((top, bottom), (left, right))
    rows, columns = (slice(max(low - margin, 0) // 2, (high + margin) // 2) for low, high in spans)
    luma = frame.luma[2 * rows.start : 2 * rows.stop, 2 * columns.start : 2 * columns.stop]
    chroma = frame.chroma and (frame.chroma[0][rows, columns], frame.chroma[1][rows, columns])
    return thumbnail(Frame(frame.time_s, luma, chroma), HEIGHT_PX)
