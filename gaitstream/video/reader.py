"""Frames from a video file, or from one connection to a camera."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Self

from gaitstream.errors import SourceError
from gaitstream.settings.camera import USUAL_FPS, IngestSettings
from gaitstream.video.bunches import spread_bunches
from gaitstream.video.container import PHOTO, open_container
from gaitstream.video.decoder import Decoder
from gaitstream.video.feed import Feed
from gaitstream.video.opening import (
    FILE_OPENING_S,
    SHORT_OPENING_S,
    has_frequent_keyframes,
    read_opening,
    spread,
    worth_decoding,
)
from gaitstream.video.packets import Chunk, FilePackets
from gaitstream.video.reading import Reading
from gaitstream.video.skipping import Skipper, with_checkpoints
from gaitstream.video.source import Source
from gaitstream.vision.frame import Frame

MAX_PACKETS_BEFORE_KEY = 600
"""Some streams flag no keyframes at all. Ten seconds or more is long enough to wait for one."""
MAX_BURST, BURST_PIXELS = 16, 20_000_000
"""While someone is followed, a file is decoded this many frames at a time, or about 30 MB of them.
Decoding a frame pushes all else out of the CPU's caches, so taking fewer turns is quicker."""


class Video:
    """A context manager. Raises SourceError if the source cannot be opened."""

    def __init__(
        self,
        source: Source,
        settings: IngestSettings,
        reading: Reading | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self.reading = reading or Reading()
        self._source, self._settings = source, settings
        self._stop = stop or threading.Event()
        self._live = source.kind == "live"
        container, stream = open_container(source, settings.hardware)
        self._pixels = stream.codec_context.width * stream.codec_context.height
        self._decoder = Decoder(stream, source.options, settings.fps or USUAL_FPS, self.reading)
        self._packets = (
            Feed(container, stream, self.reading, self._stop)
            if self._live
            else FilePackets(container, stream, settings.fps, self.reading)
        )
        self._opened = datetime.now(UTC).timestamp()
        self._chunks = with_checkpoints(spread_bunches(self._from_first_keyframe(), 1 / USUAL_FPS))
        self._read_ahead: deque[Chunk] = deque()
        self._skippable = self._at_checkpoint = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._packets.close()

    def opening(self) -> list[Frame]:
        """Return a few frames from the first seconds, to start a background model with.

        Call it before `frames`, which still starts from the first frame. The list is empty
        if nothing there can be decoded.
        """
        length_s = SHORT_OPENING_S if self._live else FILE_OPENING_S
        self._read_ahead.extend(read_opening(self._chunks, length_s))
        frequent = has_frequent_keyframes(self._read_ahead, length_s)
        self._skippable = frequent and self._decoder.can_scout
        chunks = worth_decoding(self._read_ahead, length_s, self._pixels)
        frames = self._decoder.sample(chunks, spread(len(chunks)))
        step_s = length_s / max(len(frames), 1)
        return [replace(frame, time_s=index * step_s) for index, frame in enumerate(frames)]

    def frames(
        self,
        busy: Callable[[], bool] | None = None,
        has_motion: Callable[[Frame], bool] | None = None,
    ) -> Iterator[Frame]:
        """Yield the frames in order, then raise SourceError for damage or a lost camera.

        After `opening`, and given `busy` and `has_motion`, it skips an empty scene: see `Skipper`.
        """
        frames = ((f, self._decoder.at_checkpoint) for f in self._decoded(busy, has_motion))
        most = 1 if self._live else min(BURST_PIXELS // max(self._pixels, 1) + 1, MAX_BURST)
        while burst := deque(islice(frames, most if busy and busy() else 1)):
            while burst:
                frame, self._at_checkpoint = burst.popleft()
                yield frame
        if not self._stop.is_set():
            self._raise_fault()

    @property
    def between_keyframes(self) -> bool:
        """The latest frame is one that an empty scene may go without.

        A background that learns nothing from such frames, unless they show movement, comes out
        the same whether or not they were decoded.
        """
        return self._skippable and not self._at_checkpoint

    def utc(self, time_s: float) -> datetime:
        """Return when a recent frame was filmed. A file counts from when it was opened."""
        epoch = self._decoder.epoch if self._live else self._opened
        return datetime.fromtimestamp(epoch + time_s, UTC)

    def _decoded(
        self,
        busy: Callable[[], bool] | None,
        has_motion: Callable[[Frame], bool] | None,
    ) -> Iterator[Frame]:
        if busy and has_motion and self._settings.skip_empty and self._skippable:
            skipper = Skipper(self._decoder, self.reading, busy, has_motion)
            yield from skipper.frames(self._all_chunks())
        else:
            for chunk in self._all_chunks():
                yield from self._decoder.decode(chunk)
        yield from self._decoder.drain()

    def _from_first_keyframe(self) -> Iterator[Chunk]:
        """Frames before it refer to pictures that never came, and decode as grey."""
        started = keyed = False
        for index, chunk in enumerate(self._packets):
            if self._stop.is_set():
                return
            started = started or chunk.packet.is_keyframe or index >= MAX_PACKETS_BEFORE_KEY
            self.reading.awaits_keyframe = not (chunk.packet.is_keyframe or keyed)
            keyed = not self.reading.awaits_keyframe
            self.reading.before_keyframe += not keyed
            if started:
                yield chunk

    def _all_chunks(self) -> Iterator[Chunk]:
        while self._read_ahead:
            yield self._read_ahead.popleft()
        yield from self._chunks

    def _raise_fault(self) -> None:
        source, fault, damaged = self._source, self._packets.fault, self.reading.damaged
        if self._live:
            raise SourceError(source, str(fault), "Lost {}: {}.")
        if not self._decoder.started:
            raise SourceError(source, fault or "no frame of it can be decoded")
        if fault or damaged:
            fault = fault or f"{damaged} of its {self.reading.frames} frames are unusable"
            raise SourceError(source, fault, "{} is damaged: {}. The rest was used.")
        if self.reading.frames == 1:
            raise SourceError(source, PHOTO)
