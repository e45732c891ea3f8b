"""One picture from a camera, to show that it works and to draw on."""

import cv2

from gaitstream.errors import SourceError
from gaitstream.settings.camera import IngestSettings
from gaitstream.video.reader import Video
from gaitstream.video.source import Source
from gaitstream.video.thumbnail import thumbnail
from gaitstream.vision.frame import Frame

LONGEST_SIDE_PX = 1280


def first_frame(source: Source, settings: IngestSettings) -> Frame:
    """Connect, and return the first upright frame. Raises SourceError."""
    with Video(source, settings) as video:
        for frame in video.frames():
            return frame
    raise SourceError(source, "it sent no picture")


def as_jpeg(frame: Frame) -> bytes:
    return cv2.imencode(".jpg", thumbnail(frame, LONGEST_SIDE_PX))[1].tobytes()
