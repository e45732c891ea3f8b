"""Several files as one feed, as a recorder cuts it."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Self

from gaitstream.errors import SourceError
from gaitstream.settings.camera import USUAL_FPS, IngestSettings
from gaitstream.video.dated_names import dated_name
from gaitstream.video.reader import Video
from gaitstream.video.reading import Reading
from gaitstream.video.source import Source
from gaitstream.vision.frame import Frame

GAP_S = 15.0
"""Recorders name their files to within seconds. After a longer pause it may be someone else."""


class JoinedVideo:
    """Reads like a `Video`. Each file follows straight on from the one before."""

    def __init__(
        self, source: Source, settings: IngestSettings, reading: Reading, stop: threading.Event
    ) -> None:
        self._parts = [replace(source, following=()), *source.following]
        self._settings, self._reading, self._stop = settings, reading, stop
        self._starts_s: list[float] = []
        self._read: list[Source] = []
        self._faults: list[SourceError] = []
        self._opened = self._open_each()
        self._video = next(self._opened, None)
        if self._video is None:
            raise self._faults[0]
        self.utc = self._video.utc

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def opening(self) -> list[Frame]:
        return self._opening

    def frames(self, busy: Callable[[], bool], moves: Callable[[Frame], bool]) -> Iterator[Frame]:
        """Yield every file's frames, then raise SourceError for the first that had a fault."""
        shape: tuple[int, ...] | None = None
        last_s, step_s, faults = -1 / USUAL_FPS, 1 / USUAL_FPS, 0
        while self._video:
            self._starts_s.append(start_s := last_s + step_s)
            shape = () if self._after_gap() else shape
            try:
                for frame in self._video.frames(busy, moves):
                    broken = len(self._faults) > faults or shape not in (None, frame.luma.shape)
                    time_s, shape, faults = (
                        start_s + frame.time_s,
                        frame.luma.shape,
                        len(self._faults),
                    )
                    step_s, last_s = time_s - last_s, time_s
                    yield replace(frame, time_s=time_s, restart=frame.restart or broken)
            except SourceError as fault:
                self._faults.append(fault)
            self._video = next(self._opened, None)
        if self._faults:
            raise self._faults[0]

    @property
    def between_keyframes(self) -> bool:
        return bool(self._video and self._video.between_keyframes)

    def part_at(self, time_s: float) -> tuple[Source, float]:
        """Return the file that holds a time, and the time at which that file starts."""
        index = max(bisect_right(self._starts_s, time_s) - 1, 0)
        return self._read[index], self._starts_s[index]

    def _after_gap(self) -> bool:
        """Say whether the names show a pause before the latest file, as between motion clips."""
        names = [name for part in self._read[-2:] if (name := dated_name(part.path))]
        if len(names) < 2:
            return False
        apart_s = (names[1].start - names[0].start).total_seconds()
        return apart_s - (self._starts_s[-1] - self._starts_s[-2]) > GAP_S

    def _open_each(self) -> Generator[Video, None, None]:
        self._reading.files = len(self._parts)
        for index, part in enumerate(self._parts):
            if self._stop.is_set():
                return
            self._reading.files_done, self._reading.done = index, 0.0
            try:
                video = Video(part, self._settings, self._reading, self._stop)
            except SourceError as fault:
                self._faults.append(fault)
                continue
            with video:
                self._read.append(part)
                self._opening = video.opening()
                yield video
