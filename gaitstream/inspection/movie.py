"""The annotated video: each frame with its tracks, over the latest silhouettes and GEIs."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gaitstream.extraction.extractor import Observation
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.walk import SIZE
from gaitstream.inspection.annotate import WHITE, annotated, label
from gaitstream.recognition.golden_ratio import CUTS, clothing_edge
from gaitstream.settings.camera import ViewOptions
from gaitstream.vision.frame import Frame, Plane
from gaitstream.vision.silhouette import normalise, trajectory_of

LONGEST_PX = 960
TILE_PX = 2 * SIZE
TICK = Fraction(1, 1000)
"""Frames keep their own times, to the millisecond."""


class Movie:
    """Writes H.264 in MP4. Give `see` each frame and `add` each sighting, then `close` it."""

    def __init__(self, path: Path, options: ViewOptions) -> None:
        self._options = options
        self._container = av.open(f"file:{path}", "w", format="mp4")
        self._stream = self._container.add_stream("libx264", options={"preset": "veryfast"})
        self._stream.codec_context.time_base = TICK
        self._geis: dict[str, Plane] = {}
        self._tick = -1

    def add(self, sighting: Sighting) -> None:
        if sighting.last:
            self._geis.pop(sighting.track, None)
        else:
            self._geis[sighting.track] = _gei_tile(sighting)

    def see(self, frame: Frame, tracks: list[Observation]) -> None:
        view = annotated(frame, tracks, self._options, LONGEST_PX)
        image = np.vstack([view, self._strip(tracks, view.shape[1])])
        if self._tick < 0:  # The encoder needs even sides, and scales any later size to them.
            self._stream.height, self._stream.width = (side // 2 * 2 for side in image.shape[:2])
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        self._tick = max(self._tick + 1, round(frame.time_s / TICK))
        picture.pts, picture.time_base = self._tick, TICK
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        if self._tick >= 0:
            self._container.mux(self._stream.encode())
        self._container.close()

    def _strip(self, tracks: list[Observation], width: int) -> Plane:
        strip = np.zeros((TILE_PX, width, 3), np.uint8)
        shown = [seen for seen in tracks if seen.outline or seen.track in self._geis]
        for seen, left in zip(shown, range(0, width - 2 * TILE_PX, 2 * TILE_PX), strict=False):
            if seen.outline:
                silhouette = normalise([seen.outline], trajectory_of([seen.outline]), TILE_PX)[0]
                strip[:, left : left + TILE_PX] = silhouette[..., None]
            if seen.track in self._geis:
                strip[:, left + TILE_PX : left + 2 * TILE_PX] = self._geis[seen.track]
            label(strip, str(seen.number), (left, 0), WHITE)
        return strip


def _gei_tile(sighting: Sighting) -> Plane:
    gei = sighting.walk.gei
    grey = cv2.resize((gei * 255).astype(np.uint8), (TILE_PX, TILE_PX))
    tile = np.dstack([grey] * 3).astype(np.uint8)
    tile[[round(cut * TILE_PX) for cut in CUTS[1:-1]]] = (60, 190, 230)
    if edge := clothing_edge(gei):
        tile[round(edge * TILE_PX)] = (80, 60, 255)
    return tile
