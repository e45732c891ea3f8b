"""What a background model reports, and what every background model offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Samples


@dataclass(frozen=True, slots=True)
class Blob:
    """One body, or several that touch, as the small image shows it."""

    box: Box
    """Right to within a pixel or two of the small image."""
    area: float
    """In pixels of the full frame."""


@dataclass(frozen=True, slots=True)
class Movement:
    """Everything that differs from the background in one frame."""

    blobs: tuple[Blob, ...] = ()
    disturbed: bool = False
    """The whole picture changed, as when the lights switch. There are then no blobs."""


class BackgroundModel(ABC):
    """Finds movement for one camera. Time comes from the frames, which may be far apart."""

    def prime(self, frames: Sequence[Frame]) -> None:  # noqa: B027 (not all learn)
        """Start again from frames spread over a few seconds, in which a walker has moved on."""

    @abstractmethod
    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        """Find what moves in `frame`, and learn the scene except for the people in `protect`."""

    def has_motion(self, frame: Frame, ignores: Callable[[Box], bool] = lambda _: False) -> bool:
        """Say whether `frame` may differ from the scene in a box that counts. Learns nothing."""
        return True

    def view(self, grid: Grid) -> Samples:
        """Return the empty scene at the grid's points, for a segmenter to compare a frame with."""
        raise NotImplementedError(f"{type(self).__name__} needs a segmenter of its own.")
