"""What a background model reports, and what every background model offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gaitstream.vision.frame import Box, Frame

Mask = NDArray[np.bool_]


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


@dataclass(frozen=True, slots=True, eq=False)
class Cutout:
    """One body's outline in detail, without its shadow."""

    mask: Mask
    """Covers `region`, perhaps scaled down. It may be empty."""
    region: Box
    """The box that was asked for, with a margin, within the frame."""


class Subtractor(Protocol):
    """A background model of one camera. Time comes from the frames, which may be far apart."""

    def prime(self, frames: Sequence[Frame]) -> None:
        """Start again from frames spread over a few seconds, in which a walker has moved on."""

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        """Find what moves in `frame`, and learn the scene except for the people in `protect`."""

    def cut(self, frame: Frame, box: Box) -> Cutout:
        """Cut out the body in `box` from the frame that `update` saw last."""

    def stirred(self, frame: Frame, ignores: Callable[[Box], bool] = lambda _: False) -> bool:
        """Say whether `frame` differs from the background in a box that counts. Learns nothing."""
