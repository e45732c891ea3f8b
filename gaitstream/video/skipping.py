"""Skip decoding while the scene is empty.

Packets are held instead of decoded. If the next keyframe shows movement, they are decoded after
all, so the walk is seen from its first frame. If not, they are thrown away.
"""

from collections.abc import Callable, Iterable, Iterator

from gaitstream.video.clock import MAX_GAP_S
from gaitstream.video.decoder import Decoder
from gaitstream.video.packets import Chunk
from gaitstream.video.reading import Reading
from gaitstream.vision.frame import Frame

MAX_UNSEEN_S = 1.1
"""Nobody enters, walks a whole cycle and leaves in this time. Older packets are always decoded."""
CHECKPOINT_S = 0.5
"""Keyframes closer together than this, as in MJPEG, are not all worth decoding."""
MAX_HELD = 150
"""Packets in MAX_UNSEEN_S at over 120 fps. It bounds memory when the timestamps stand still."""


def with_checkpoints(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Mark the first keyframe in each CHECKPOINT_S."""
    last_slot = None
    for chunk in chunks:
        if chunk.packet.is_keyframe and chunk.stamp_s is not None:
            slot = chunk.stamp_s // CHECKPOINT_S
            chunk.checkpoint, last_slot = slot != last_slot, slot
        yield chunk


class Skipper:
    """`busy()` says that something is followed; `has_motion(frame)`, that a keyframe moves."""

    def __init__(
        self,
        decoder: Decoder,
        reading: Reading,
        busy: Callable[[], bool],
        has_motion: Callable[[Frame], bool],
    ) -> None:
        self._decoder, self._reading = decoder, reading
        self._busy, self._has_motion = busy, has_motion
        self._held: list[Chunk] = []
        self._shown = 0  # How many of the held packets have been given out already.
        self._awake = False

    def frames(self, chunks: Iterable[Chunk]) -> Iterator[Frame]:
        for chunk in chunks:
            self._awake &= not self._busy()  # What woke it is followed now, and may leave.
            if not self._may_wait(chunk):
                yield from self._release(chunk)
            elif chunk.checkpoint:
                yield from self._checkpoint(chunk)
            elif self._awake:
                yield from self._release(chunk)
            else:
                self._held.append(chunk)
        yield from self._release()  # No keyframe follows, to show whether someone has come.

    def _may_wait(self, chunk: Chunk) -> bool:
        seen_s = self._decoder.seen_s
        if chunk.stamp_s is None or chunk.after_loss or chunk.packet.is_corrupt or self._busy():
            return False
        if seen_s is None:
            return chunk.checkpoint
        return -MAX_GAP_S < chunk.stamp_s - seen_s <= MAX_UNSEEN_S and len(self._held) < MAX_HELD

    def _checkpoint(self, chunk: Chunk) -> Iterator[Frame]:
        frame = self._decoder.scout(chunk)
        self._awake = frame is None or self._has_motion(frame)
        if frame is None or self._awake:
            yield from self._release(chunk)
        else:
            self._discard()
            self._held.append(chunk)
            self._shown = 1
            yield from self._decoder.skip_to(chunk, frame)

    def _release(self, *chunks: Chunk) -> Iterator[Frame]:
        held, self._held, self._shown = self._held, [], 0
        for waiting in (*held, *chunks):
            yield from self._decoder.decode(waiting)

    def _discard(self) -> None:
        self._reading.skipped += len(self._held) - self._shown
        self._held, self._shown = [], 0
