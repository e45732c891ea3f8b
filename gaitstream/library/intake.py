"""A caller's pictures or masks, with the caller's timestamps, to sightings and misses."""

import math
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import ArrayLike

from gaitstream.errors import InputError
from gaitstream.extraction.extractor import Extractor, Report
from gaitstream.extraction.frames import FrameExtractor
from gaitstream.extraction.pipeline import background_for
from gaitstream.extraction.silhouettes import MaskExtractor
from gaitstream.extraction.tally import Tally
from gaitstream.settings.camera import USUAL_FPS
from gaitstream.settings.root import Settings
from gaitstream.video.clock import Clock
from gaitstream.video.masks import as_mask
from gaitstream.video.picture import Converter
from gaitstream.video.reading import MAX_PIXELS, TOO_LARGE
from gaitstream.video.source import as_camera, source_from
from gaitstream.vision.frame import Frame

Picture = ArrayLike | VideoFrame
Time = float | datetime

UNIX_TIMES_S = (1e9, 1e10)
"""From 2001 on. Fewer seconds count from some other start, and more are not seconds."""
SMALLEST_SIDE_PX = 16
JUDGED_FRAMES = 10
SLOWEST_STEP_S = 2.0
"""If the first frames are all further apart, their times are most likely in milliseconds."""


class Intake:
    """One camera's frames, or its masks. Reports count their offsets from the first."""

    def __init__(self, camera: str, settings: Settings, start: datetime | None = None) -> None:
        self.tally = Tally()
        self._source = as_camera(source_from("", settings), camera, settings)
        self._settings, self._start = settings, start and start.astimezone(UTC)
        self._converter = Converter(self._source.options)
        self._clock = Clock(1 / USUAL_FPS)
        self._extractor: FrameExtractor | MaskExtractor | None = None
        self._epoch = datetime.now(UTC)
        self._shape: tuple[int, ...] | None = None
        self._finished = False

    def add_frame(self, picture: Picture, time: Time, rgb: bool) -> list[Report]:
        frame = self._converter.frame(_video_frame(picture, rgb), 1.0, 0.0, False)
        if self._extractor is None:
            background = background_for(self._settings)
            extractor = Extractor(self._source, self.tally, self._utc, background)
            self._extractor = FrameExtractor(extractor, background.prime)
        if not isinstance(self._extractor, FrameExtractor):
            raise InputError("This feed has had masks, so it cannot take frames. Make another.")
        return self._dated(self._extractor.update(self._timed(frame, time)))

    def add_mask(self, mask: ArrayLike, time: Time) -> list[Report]:
        plane = as_mask(mask)
        if self._extractor is None:
            self._extractor = MaskExtractor(replace(self._source, kind="folder"), 1, self.tally)
        if not isinstance(self._extractor, MaskExtractor):
            raise InputError("This feed has had frames, so it cannot take masks. Make another.")
        self._shape = None  # Masks that are already cut out differ in size.
        return self._dated(self._extractor.see(self._timed(Frame(0.0, plane), time)))

    def finish(self) -> list[Report]:
        self._finished = True
        return self._dated(self._extractor.finish()) if self._extractor else []

    def why_nothing(self) -> str:
        frames = self.tally.reading.frames
        if not frames:
            return "no frame was given"
        if frames >= JUDGED_FRAMES and self._clock.peek(None) > SLOWEST_STEP_S * frames:
            return f"the frames are over {SLOWEST_STEP_S:g} s apart, so give their times in seconds"
        return self.tally.why_nothing()

    def _timed(self, frame: Frame, time: Time) -> Frame:
        if self._finished:
            raise InputError("This feed is finished. Make another.")
        stamp_s = _seconds(time)
        time_s, jumped = self._clock.tick(stamp_s)
        if stamp_s >= UNIX_TIMES_S[0]:
            self._epoch = datetime.fromtimestamp(stamp_s - time_s, UTC)
        elif not self.tally.reading.frames:
            self._epoch = self._start or datetime.now(UTC)
        restart = jumped or self._shape not in (None, frame.luma.shape)
        self._shape = frame.luma.shape
        self.tally.reading.frames += 1
        return replace(frame, time_s=time_s, restart=restart)

    def _utc(self, time_s: float) -> datetime:
        return self._epoch + timedelta(seconds=time_s)

    def _dated(self, reports: list[Report]) -> list[Report]:
        return [
            replace(
                report,
                input=None,
                started_at=self._utc(report.start_s or 0),
                ended_at=self._utc(report.end_s or 0),
            )
            for report in reports
        ]


def _seconds(time: Time) -> float:
    try:
        seconds = time.timestamp() if isinstance(time, datetime) else float(time)
    except (TypeError, ValueError):
        seconds = math.nan
    if not abs(seconds) < UNIX_TIMES_S[1]:
        raise InputError(f"A frame's time is a datetime or a number of seconds, not {time!r}.")
    return seconds


def _video_frame(picture: Picture, rgb: bool) -> VideoFrame:
    """Copy an array, since callers reuse their buffers."""
    if isinstance(picture, VideoFrame):
        return picture
    image = np.asarray(picture)
    shaped = image.ndim >= 2 and image.shape[2:] in ((), (1,), (3,), (4,))
    if not shaped or image.dtype != np.uint8 or min(image.shape[:2]) < SMALLEST_SIDE_PX:
        raise InputError(
            "A frame is an array of uint8 with the shape (height, width), or (height, width, 3). "
            f"This has the shape {image.shape} and the type {image.dtype}."
        )
    if image.shape[0] * image.shape[1] > MAX_PIXELS:
        raise InputError(f"Cannot read the feed: {TOO_LARGE}.")
    rows, columns = image.shape[:2]
    if image.size == rows * columns:
        return VideoFrame.from_numpy_buffer(image.reshape(rows, columns).copy(), "gray")
    # OpenCV is several times faster at this than FFmpeg, but needs an even size.
    even = image[: rows // 2 * 2, : columns // 2 * 2]
    planes = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420 if rgb else cv2.COLOR_BGR2YUV_I420)
    return VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")
