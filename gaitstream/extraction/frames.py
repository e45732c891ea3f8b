"""Frames that another program has decoded, through the same steps as a video's."""

from collections.abc import Callable
from dataclasses import replace

from gaitstream.extraction.extractor import Extractor, Report
from gaitstream.video.opening import (
    DEAR_PIXELS,
    FILE_OPENING_S,
    MAX_OPENING_PACKETS,
    SHORT_OPENING_S,
    spread,
)
from gaitstream.vision.frame import Frame

Prime = Callable[[list[Frame]], None]


class FrameExtractor:
    """Holds the first seconds back, until the background model can start from them."""

    def __init__(self, extractor: Extractor, prime: Prime) -> None:
        self._extractor, self._prime = extractor, prime
        self._opening: list[Frame] | None = []

    def update(self, frame: Frame) -> list[Report]:
        if self._opening is None:
            return self._extractor.update(frame)
        if self._opening and frame.luma.shape != self._opening[0].luma.shape:
            return self._release() + self._extractor.update(frame)
        self._opening.append(frame)
        length_s = SHORT_OPENING_S if frame.luma.size >= DEAR_PIXELS else FILE_OPENING_S
        over = frame.time_s >= length_s or len(self._opening) >= MAX_OPENING_PACKETS
        return self._release() if over else []

    def finish(self) -> list[Report]:
        """End every track."""
        return self._release() + self._extractor.finish()

    def _release(self) -> list[Report]:
        opening, self._opening = self._opening or [], None
        if opening:
            self._prime([replace(opening[index], restart=False) for index in spread(len(opening))])
        return [report for frame in opening for report in self._extractor.update(frame)]
