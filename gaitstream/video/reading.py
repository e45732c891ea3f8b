"""Counts kept while a source is read, and the limit on a frame's size."""

from dataclasses import dataclass

MAX_PIXELS = 8192 * 4352
"""8K, and every security camera up to 32 megapixels."""
TOO_LARGE = f"its frames are over the limit of {MAX_PIXELS // 10**6} megapixels"


@dataclass(slots=True)
class Reading:
    """How reading a source has gone so far. Other threads may read it."""

    frames: int = 0
    """Frames that came from the source, whatever became of them."""
    skipped: int = 0
    """Left undecoded because the scene was empty."""
    dropped: int = 0
    """Thrown away because processing fell behind a live camera."""
    damaged: int = 0
    """Unreadable, or built on an unreadable frame."""
    stray: int = 0
    """Files in a folder that are not pictures."""
    awaits_keyframe: bool = False
    """Frames are coming, but none yet that can be decoded by itself."""
    before_keyframe: int = 0
    """Frames that came meanwhile."""
    done: float = 0.0
    """The share of a file or folder that has been read."""
    files: int = 1
    files_done: int = 0
    """Of several that are joined. `done` is then of the next."""
    delay_s: float = 0.0
    """How long the latest frame of a live camera waited for its turn."""

    @property
    def progress(self) -> float:
        return (self.files_done + self.done) / self.files
