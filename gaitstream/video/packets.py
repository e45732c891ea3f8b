"""Undecoded frames, and how a file gives them."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from gaitstream.settings.camera import USUAL_FPS
from gaitstream.video.container import demuxed
from gaitstream.video.reading import Reading
from gaitstream.vision.frame import Frame

MAX_FPS = 300
"""Timestamps that come faster than this are a muxer's mistake, not a camera's rate."""
JUDGED_PACKETS = 12
"""Enough to tell a wrong rate from a bunch."""
SHORTFALL_S = 0.5
"""A file that ends this long before its header says it should is cut short."""
TS_BYTES = (188, 192, 204)
"""A transport stream states no length, but a whole one is made of packets of one of these sizes."""
_STATE_THEIR_LENGTH = ("mov", "matroska", "avi", "flv")

Layout = tuple[int, int, str]
"""A picture's width, height and pixel format."""


@dataclass(slots=True)
class Chunk:
    """One undecoded frame."""

    packet: "av.Packet[VideoStream]"
    stamp_s: float | None
    """On the stream's own clock, faults and all."""
    own_stamp: bool
    """`stamp_s` is the packet's time of display. Otherwise it only follows decoding order."""
    arrived: float
    """Seconds since 1970."""
    after_loss: bool = False
    """Packets before this one were dropped."""
    checkpoint: bool = False
    """A keyframe that is decoded even while the scene is empty."""
    preview: tuple[Layout, Frame] | None = None
    """A keyframe's picture, if the opening has decoded it already."""


def display_stamp(packet: "av.Packet[VideoStream]", tick_s: float) -> float | None:
    return None if packet.pts is None else packet.pts * tick_s


def is_plausible(stamps_s: Iterable[float | None]) -> bool:
    """Say whether a stream's first stamps could be true.

    >>> is_plausible([None, 0.04, 0.12, 0.08]), is_plausible([0, 0.0005, 0.001])
    (True, False)
    """
    known = [stamp_s for stamp_s in stamps_s if stamp_s is not None]
    return bool(known) and (max(known) - min(known)) * MAX_FPS >= len(known) - 1


class FilePackets:
    """Every packet of a file. Afterwards, `fault` says whether it ended too soon.

    Given `fps`, the file's own timestamps are not used.
    """

    def __init__(
        self, container: InputContainer, stream: VideoStream, fps: float | None, reading: Reading
    ) -> None:
        self.fault: str | None = None
        self._container, self._stream, self._reading = container, stream, reading
        self._tick_s = float(stream.time_base or 0)
        self._start_s = (container.start_time or 0) / av.time_base
        self._avi = container.format.name == "avi"
        rate = stream.codec_context.framerate
        self._overruled = fps is not None
        self._step_s = 1 / (fps or (float(rate) if rate and 1 <= rate <= MAX_FPS else USUAL_FPS))

    def __iter__(self) -> Iterator[Chunk]:
        packets = self._demux()
        first = list(islice(packets, JUDGED_PACKETS))
        timed = not self._overruled and self._is_timed(first)
        opened = time.time()
        for index, packet in enumerate(chain(first, packets)):
            self._reading.frames += 1
            if not timed:
                yield Chunk(packet, index * self._step_s, False, opened)
            elif self._avi:  # It stores no times of display, and FFmpeg's guesses are disordered.
                yield Chunk(packet, (packet.dts or 0) * self._tick_s, False, opened)
            else:
                yield Chunk(packet, display_stamp(packet, self._tick_s), True, opened)

    def close(self) -> None:
        self._container.close()

    def _is_timed(self, packets: "list[av.Packet[VideoStream]]") -> bool:
        if av.format.Flags.no_timestamps in av.format.Flags(self._container.format.flags):
            return False
        ticks = [packet.dts if self._avi else packet.pts for packet in packets]
        return is_plausible(None if tick is None else tick * self._tick_s for tick in ticks)

    def _demux(self) -> "Iterator[av.Packet[VideoStream]]":
        size, stated_s, end_s = self._container.size, self._stated_length_s(), 0.0
        try:
            for packet in demuxed(self._container):
                if packet.pts is not None:  # Of any stream: the sound may outlast the picture.
                    ticks = packet.pts + (packet.duration or 0)
                    end_s = max(end_s, ticks * float(packet.time_base))
                if packet.size and packet.stream_index == self._stream.index:
                    if size and packet.pos:
                        self._reading.done = packet.pos / size
                    yield packet
        except av.FFmpegError as error:
            self.fault = f"reading stopped at {end_s - self._start_s:.1f} s ({error.strerror})"
        if end_s < stated_s - SHORTFALL_S:
            self.fault = f"it is cut short at {end_s:.1f} s of {stated_s:.1f} s"
        if self._container.format.name == "mpegts" and size and all(size % n for n in TS_BYTES):
            self.fault = f"it is cut short at {end_s - self._start_s:.1f} s"

    def _stated_length_s(self) -> float:
        if self._avi:
            return self._stream.frames * self._tick_s
        stated = self._container.format.name.startswith(_STATE_THEIR_LENGTH)
        return (self._container.duration or 0) / av.time_base if stated else 0.0
