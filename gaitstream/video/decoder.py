"""Packets to frames, leaving out those that damage has made untrue."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import av
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.stream import VideoStream

from gaitstream.settings.camera import Geometry
from gaitstream.video.clock import Clock
from gaitstream.video.packets import Chunk, Layout
from gaitstream.video.picture import Converter
from gaitstream.video.reading import MAX_PIXELS, Reading
from gaitstream.vision.frame import Frame

DISTRUST_S = 2.0
"""Damage spreads until the next keyframe. Where that is far off, a smear costs less than a hole."""
MAX_REORDER = 17
"""No codec holds back more frames than this."""
ASPECT_RANGE = (0.25, 4.0)
"""A tag outside this is a mistake."""
SCOUTABLE = ("h264", "hevc", "mjpeg", "vp8", "vp9", "av1", "mpeg4", "mpeg2video")
"""Codecs whose keyframes can be decoded from the stream's header alone."""


class Decoder:
    """Decodes one stream on one thread: more threads would add delay and CPU time."""

    def __init__(self, stream: VideoStream, geometry: Geometry, fps: float, reading: Reading):
        self.seen_s: float | None = None
        """The stamp of the latest frame given out."""
        self.at_checkpoint = False
        """The latest frame given out is from a chunk marked `checkpoint`."""
        self.epoch = 0.0
        """When a frame with time 0 would have arrived, in seconds since 1970."""
        self._context = _limited(stream.codec_context)
        self.can_scout = self._context.codec.canonical_name in SCOUTABLE
        self._tick_s = float(stream.time_base or 0)
        own = stream.sample_aspect_ratio != self._context.sample_aspect_ratio
        self._container_aspect = stream.sample_aspect_ratio if own else None
        self._converter = Converter(geometry)
        self._clock = Clock(1 / fps)
        self._reading = reading
        self._stamps: deque[float | None] = deque(maxlen=MAX_REORDER)
        self._chunk: Chunk | None = None
        self._layout: Layout | None = None
        self._damaged_s = -math.inf
        self._scouted = False
        self._broken = False
        self._checkpoint = False

    @property
    def started(self) -> bool:
        return self._layout is not None

    def decode(self, chunk: Chunk) -> Iterator[Frame]:
        """Yield the frames that this packet completes."""
        if chunk.after_loss:
            yield from self.drain()
            self._broken = True
        self._chunk, chunk.preview = chunk, None
        self._checkpoint = chunk.checkpoint if chunk.packet.is_keyframe else self._checkpoint
        self._stamps.append(chunk.stamp_s)
        pictures = _pictures(self._context, chunk)
        if pictures is None:
            self._stamps.pop()
            self._note_damage(chunk.stamp_s)
        yield from self._frames(pictures or ())

    def drain(self) -> Iterator[Frame]:
        """Yield the frames that the codec still holds. The next packet must be a keyframe."""
        if self._stamps:
            yield from self._frames(_pictures(self._context, None) or ())
        self._context.flush_buffers()
        self._stamps.clear()
        self._scouted = False

    def scout(self, chunk: Chunk) -> Frame | None:
        """Decode a keyframe on the side. None if it is damaged or the picture's layout changed."""
        preview, chunk.preview = chunk.preview or self._scouted_picture(chunk), None
        if preview is None or self._layout not in (None, preview[0]):
            return None
        self._layout, frame = preview
        return replace(frame, time_s=self._clock.peek(chunk.stamp_s))

    def skip_to(self, chunk: Chunk, frame: Frame) -> Iterator[Frame]:
        """Go on from a scouted keyframe, without the packets before it."""
        yield from self.drain()
        time_s, _ = self._clock.tick(chunk.stamp_s, skipped=True)
        self.seen_s, self.epoch = chunk.stamp_s, chunk.arrived - time_s
        self._scouted, self._damaged_s, self.at_checkpoint = True, -math.inf, True
        yield Frame(time_s, frame.luma, frame.chroma)

    def sample(self, chunks: Sequence[Chunk], wanted: Sequence[int]) -> list[Frame]:
        """Return copies of the wanted frames of `chunks`, before any call of `decode`."""
        frames = []
        keys = {chunk.packet.pts: chunk for chunk in chunks if chunk.checkpoint}
        for index, picture in enumerate(_in_order(self._context, chunks)):
            if index in wanted and not picture.is_corrupt:
                frames.append(_copy(self._frame(picture, 0.0)))
                key = keys.get(picture.pts) if picture.pts is not None else None
                if key and picture.pict_type == PictureType.I:
                    key.preview = _layout(picture), frames[-1]
        self._context.flush_buffers()
        return [frame for frame in frames if frame.luma.shape == frames[0].luma.shape]

    @cached_property
    def _scout(self) -> VideoCodecContext:
        scout = cast(VideoCodecContext, av.CodecContext.create(self._context.codec))
        scout.extradata = self._context.extradata
        return _limited(scout)

    def _scouted_picture(self, chunk: Chunk) -> tuple[Layout, Frame] | None:
        pictures = _alone(self._scout, chunk)
        if len(pictures) != 1 or pictures[0].pict_type != PictureType.I:
            return None
        return _layout(pictures[0]), self._frame(pictures[0], 0.0)

    def _frames(self, pictures: Sequence[av.VideoFrame]) -> Iterator[Frame]:
        for picture in pictures:
            assert self._chunk is not None
            stamp_s = self._stamps.popleft() if self._stamps else None
            if self._chunk.own_stamp:
                stamp_s = None if picture.pts is None else picture.pts * self._tick_s
            repeat, self._scouted = self._scouted and picture.key_frame, False
            if repeat or not self._is_sound(picture, stamp_s):
                continue
            time_s, jumped = self._clock.tick(stamp_s)
            layout = _layout(picture)
            restart = self._broken or jumped or self._layout not in (None, layout)
            self._layout, self._broken = layout, False
            self.seen_s, self.epoch = stamp_s, self._chunk.arrived - time_s
            self.at_checkpoint = self._checkpoint and bool(picture.key_frame)
            yield self._frame(picture, time_s, restart)

    def _frame(self, picture: av.VideoFrame, time_s: float, restart: bool = False) -> Frame:
        aspect = float(self._container_aspect or self._context.sample_aspect_ratio or 1)
        aspect = aspect if ASPECT_RANGE[0] <= aspect <= ASPECT_RANGE[1] else 1.0
        return self._converter.frame(picture, aspect, time_s, restart)

    def _is_sound(self, picture: av.VideoFrame, stamp_s: float | None) -> bool:
        if picture.is_corrupt:
            self._note_damage(stamp_s)
            return False
        # In either direction, since time may jump back and frames are reordered.
        spoilt = stamp_s is not None and abs(stamp_s - self._damaged_s) < DISTRUST_S
        if spoilt and not picture.key_frame:
            self._reading.damaged += 1
            return False
        if not spoilt or (stamp_s or 0) > self._damaged_s:
            self._damaged_s = -math.inf
        return True

    def _note_damage(self, stamp_s: float | None) -> None:
        self._reading.damaged += 1
        if stamp_s is not None:
            self._damaged_s = stamp_s


def _limited(context: VideoCodecContext) -> VideoCodecContext:
    context.thread_count = 1
    if context.name == "hevc":  # It would otherwise swallow its grey frames uncounted.
        context.flags |= Flags.output_corrupt
    context.options = {"max_pixels": str(MAX_PIXELS)}
    return context


def _pictures(context: VideoCodecContext, chunk: Chunk | None) -> list[av.VideoFrame] | None:
    """Return None for a packet that cannot be decoded. No chunk ends the stream."""
    try:
        return context.decode(chunk.packet if chunk else None)
    except av.FFmpegError:
        return None


def _in_order(context: VideoCodecContext, chunks: Sequence[Chunk]) -> Iterator[av.VideoFrame]:
    for chunk in (*chunks, None):
        yield from _pictures(context, chunk) or ()


def _alone(context: VideoCodecContext, chunk: Chunk) -> list[av.VideoFrame]:
    pictures = [picture for picture in _in_order(context, [chunk]) if not picture.is_corrupt]
    context.flush_buffers()
    return pictures


def _layout(picture: av.VideoFrame) -> Layout:
    return picture.width, picture.height, picture.format.name


def _copy(frame: Frame) -> Frame:
    """Let go of the decoder's memory, which it would otherwise keep for good."""
    chroma = frame.chroma and (frame.chroma[0].copy(), frame.chroma[1].copy())
    return Frame(frame.time_s, frame.luma.copy(), chroma)
