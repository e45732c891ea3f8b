"""Send pictures of the cameras that someone is watching."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import cv2

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.bus.preview import RENEW_S, Preview, publish, watched
from gaitstream.extraction.extractor import Observation
from gaitstream.video.thumbnail import thumbnail
from gaitstream.vision.frame import Frame

LONGEST_SIDE_PX = 640
JPEG_QUALITY = 70
PICTURE_S = 0.1
"""Ten pictures a second show a walk well, at about 2 Mbit/s."""


class Previews:
    """Cameras `offer` every frame; `run` encodes and sends a few, in a thread of its own."""

    def __init__(self, bus: Bus) -> None:
        self.cameras: Sequence[str] = ()
        self._bus = bus
        self._watched: set[str] = set()
        self._latest: dict[str, tuple[Frame, list[Observation]]] = {}

    def offer(self, camera: str, frame: Frame, tracks: list[Observation]) -> None:
        if camera in self._watched:
            self._latest[camera] = frame, tracks

    def run(self, stop: threading.Event) -> None:
        asked_s = -RENEW_S
        while not stop.wait(PICTURE_S if self._watched else RENEW_S):
            with suppress(*BUS_ERRORS):  # The heartbeat reports an outage.
                if time.monotonic() - asked_s >= RENEW_S:
                    asked_s = time.monotonic()
                    self._watched = watched(self._bus, self.cameras)
                for camera in list(self._latest):
                    publish(self._bus, camera, _preview(*self._latest.pop(camera)))


def _preview(frame: Frame, tracks: list[Observation]) -> Preview:
    picture = thumbnail(frame, LONGEST_SIDE_PX)
    height, width = picture.shape[:2]
    across, down = width / frame.luma.shape[1], height / frame.luma.shape[0]
    boxes = []
    for seen in tracks:
        left, top, right, bottom = seen.box_xyxy
        box = round(left * across), round(top * down), round(right * across), round(bottom * down)
        boxes.append((seen.track, box))
    _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return Preview(jpeg.tobytes(), width, height, boxes)
