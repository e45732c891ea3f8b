"""Packets from a live camera, with a bound on how far processing may fall behind."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from gaitstream.video.container import SILENCE_S, cause, demuxed
from gaitstream.video.packets import JUDGED_PACKETS, Chunk, display_stamp, is_plausible
from gaitstream.video.reading import Reading

MAX_DELAY_S = 5.0
"""About one walk, so that a rush on many cameras at once delays walks and loses none."""
MAX_WAITING_BYTES = 32 * 2**20
"""MAX_DELAY_S of a 50 Mbit/s stream."""
STOP_POLL_S = 0.25
_UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
"""FFmpeg makes up 25 fps for these. Like any with false stamps, they are timed as they arrive."""


class Backlog:
    """Packets that wait to be decoded. Drops the oldest, and always resumes at a keyframe."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._chunks: deque[tuple[float, Chunk]] = deque()
        self._bytes = 0
        self._lost = False
        self._changed = threading.Condition()

    def put(self, chunk: Chunk, now_s: float) -> None:
        key = chunk.packet.is_keyframe
        with self._changed:
            late = key and self._chunks and now_s - self._chunks[0][0] > MAX_DELAY_S
            if late or self._bytes > MAX_WAITING_BYTES:
                self._reading.dropped += len(self._chunks)
                self._chunks.clear()
                self._bytes, self._lost = 0, True
            if self._lost and not key:
                self._reading.dropped += 1
                return
            chunk.after_loss, self._lost = self._lost, False
            self._chunks.append((now_s, chunk))
            self._bytes += chunk.packet.size
            self._changed.notify()

    def take(self, timeout_s: float) -> Chunk | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._chunks, timeout_s):
                return None
            since_s, chunk = self._chunks.popleft()
            self._bytes -= chunk.packet.size
        self._reading.delay_s = time.monotonic() - since_s
        return chunk


class Feed:
    """Reads in a thread of its own, so that the camera never waits. `fault` says why it ended."""

    def __init__(
        self,
        container: InputContainer,
        stream: VideoStream,
        reading: Reading,
        stop: threading.Event,
    ) -> None:
        self.fault: str | None = None
        self._reading, self._stop = reading, stop
        self._backlog = Backlog(reading)
        self._closed = False
        self._ending = "it ended the stream"
        self._heard_s = time.monotonic()
        self._thread = threading.Thread(target=self._receive, args=(container, stream), daemon=True)
        self._thread.start()

    def __iter__(self) -> Iterator[Chunk]:
        while not self._stop.is_set():
            alive = self._thread.is_alive()
            if chunk := self._backlog.take(STOP_POLL_S if alive else 0):
                yield chunk
            elif not alive or time.monotonic() - self._heard_s > SILENCE_S:
                self.fault = f"it sent no video for {SILENCE_S:g} s" if alive else self._ending
                return

    def close(self) -> None:
        """The thread closes the connection, at its next packet or timeout."""
        self._closed = True
        self._thread.join(STOP_POLL_S)

    def _receive(self, container: InputContainer, stream: VideoStream) -> None:
        try:
            with container:
                arrivals = self._arrivals(container, stream)
                timed = container.format.name not in _UNTIMED
                first = list(islice(arrivals, JUDGED_PACKETS if timed else 0))
                timed = is_plausible(chunk.stamp_s for _, chunk in first)
                for now_s, chunk in chain(first, arrivals):
                    if not timed:
                        chunk.stamp_s, chunk.own_stamp = now_s, False
                    self._backlog.put(chunk, now_s)
        except av.FFmpegError as error:
            self._ending = cause(error, live=True)

    def _arrivals(
        self, container: InputContainer, stream: VideoStream
    ) -> Iterator[tuple[float, Chunk]]:
        tick_s = float(stream.time_base or 0)
        for packet in demuxed(container):  # All, or sound alone would keep it here for ever.
            if self._closed:
                return
            if packet.size and packet.stream_index == stream.index:
                self._heard_s = time.monotonic()
                self._reading.frames += 1
                picture = cast("av.Packet[VideoStream]", packet)
                stamp_s = display_stamp(picture, tick_s)
                yield self._heard_s, Chunk(picture, stamp_s, True, time.time())
