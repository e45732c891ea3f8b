"""Skip decoding while the scene is empty.

Packets are held instead of decoded. If the next keyframe shows movement, they are decoded after
all, so the walk is seen from its first frame. If not, they are thrown away.
"""

from collections.abc import Callable, Iterable, Iterator

from gaitstream.video.clock import MAX_GAP_S
from gaitstream.video.decoder import Decoder
from gaitstream.video.packets import Piece
from gaitstream.video.reading import Reading
from gaitstream.vision.frame import Frame

MAX_UNSEEN_S = 1.1
"""Nobody enters, walks a whole cycle and leaves in this time. Older packets are always decoded."""
LOOK_S = 0.5
"""Keyframes closer together than this, as in MJPEG, are not all worth a look."""
MAX_HELD = 150
"""Packets in MAX_UNSEEN_S at over 120 fps. It bounds memory when the timestamps stand still."""


def with_looks(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Mark the first keyframe in each LOOK_S."""
    last_slot = None
    for piece in pieces:
        if piece.packet.is_keyframe and piece.stamp_s is not None:
            slot = piece.stamp_s // LOOK_S
            piece.look, last_slot = slot != last_slot, slot
        yield piece


class Gate:
    """`busy()` says that something is being followed; `stirred(frame)`, that a keyframe moves."""

    def __init__(
        self,
        decoder: Decoder,
        reading: Reading,
        busy: Callable[[], bool],
        stirred: Callable[[Frame], bool],
    ) -> None:
        self._decoder, self._reading = decoder, reading
        self._busy, self._stirred = busy, stirred
        self._held: list[Piece] = []
        self._shown = 0  # How many of the held packets have been given out already.
        self._awake = False

    def frames(self, pieces: Iterable[Piece]) -> Iterator[Frame]:
        for piece in pieces:
            if not self._may_wait(piece):
                yield from self._release(piece)
            elif piece.look:
                yield from self._look(piece)
            elif self._awake:
                yield from self._release(piece)
            else:
                self._held.append(piece)
        self._discard()

    def _may_wait(self, piece: Piece) -> bool:
        seen_s = self._decoder.seen_s
        if piece.stamp_s is None or piece.after_loss or piece.packet.is_corrupt or self._busy():
            return False
        if seen_s is None:
            return piece.look
        return -MAX_GAP_S < piece.stamp_s - seen_s <= MAX_UNSEEN_S and len(self._held) < MAX_HELD

    def _look(self, piece: Piece) -> Iterator[Frame]:
        frame = self._decoder.scout(piece)
        self._awake = frame is None or self._stirred(frame)
        if frame is None or self._awake:
            yield from self._release(piece)
        else:
            self._discard()
            self._held.append(piece)
            self._shown = 1
            yield from self._decoder.skip_to(piece, frame)

    def _release(self, piece: Piece) -> Iterator[Frame]:
        held, self._held, self._shown = self._held, [], 0
        for waiting in (*held, piece):
            yield from self._decoder.decode(waiting)

    def _discard(self) -> None:
        self._reading.skipped += len(self._held) - self._shown
        self._held, self._shown = [], 0
