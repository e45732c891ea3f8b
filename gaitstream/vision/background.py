"""The background model made for walkers."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from gaitstream.vision.blobs import blobs_of
from gaitstream.vision.foreground import Cutout, Movement
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Image, planes_of
from gaitstream.vision.outline import detail_grid, outline
from gaitstream.vision.scenery import Glance, Scenery

TILES = (8, 6)
"""Across and down. People stir a few tiles, and light stirs most of them."""
STIRRED_TILE = 0.04
"""Share of a tile's pixels that must have changed."""
SUDDEN = 0.4
"""Share of all tiles that no walker stirs anew from one frame to the next."""
MOSTLY_CHANGED = 0.6
"""Share of all pixels past which the scenery is of no use, however slowly that came about."""
MAX_RELIGHTING = 30.0
"""Grey levels. A larger mean change of exposure between two lessons is a switch of light."""
SETTLE_S = 0.7
"""Lamps and exposure take about this long to settle after a switch."""
RELEARN_S = 0.19
"""How often the scenery is taken anew meanwhile."""
REMEMBER_S = 5.0
"""How long the scenery from before is kept, in case it was a flash or a few broken frames."""


class WalkerSubtractor:
    """Finds movement on a small image, and cuts outlines in detail inside a box."""

    def __init__(self) -> None:
        self._scenery: Scenery | None = None
        self._former: Scenery | None = None
        self._stirred_share = 0.0
        self._switched_s = self._relearnt_s = -np.inf

    def prime(self, frames: Sequence[Frame]) -> None:
        first = [plane.shape for plane in planes_of(frames[0])]
        alike = [frame for frame in frames if [plane.shape for plane in planes_of(frame)] == first]
        self._scenery, self._former = Scenery.from_frames(alike), None
        self._stirred_share = 1.0  # Whoever is in the first frame has not come suddenly.

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        if self._scenery is None or not self._scenery.suits(frame):
            self._scenery, self._former = Scenery(planes_of(frame), frame.time_s), None
        since_s = frame.time_s - self._switched_s
        if since_s > REMEMBER_S:
            self._former = None
        glance = None if since_s < SETTLE_S else self._scenery.glance(frame)
        if glance is None or self._switched(glance, self._stirred_share):
            glance = self._recall(frame)
        if glance is None:
            self._relearn(frame)
            return Movement(disturbed=True)
        self._stirred_share = _stirred_share(glance.change.changed)
        self._scenery.accept(frame, glance, protect)
        return Movement(blobs_of(glance.change.solid, self._scenery.grid))

    def cut(self, frame: Frame, box: Box) -> Cutout:
        assert self._scenery is not None, "update comes first"
        grid = detail_grid(box, frame.luma.shape)
        mask = outline(grid.sample(planes_of(frame)), self._scenery.view(grid), grid.cells(box))
        return Cutout(mask, grid.region)

    def stirred(self, frame: Frame, ignores: Callable[[Box], bool] = lambda _: False) -> bool:
        if self._scenery is None or not self._scenery.suits(frame):
            return True
        glance = self._scenery.glance(frame)
        blobs = blobs_of(glance.change.solid, self._scenery.grid)
        return self._switched(glance, self._stirred_share) or not all(ignores(b.box) for b in blobs)

    @staticmethod
    def _switched(glance: Glance, stirred_before: float) -> bool:
        changed = glance.change.changed
        relighting = cv2.norm(glance.expected[0], glance.fit.stored[0], cv2.NORM_L1) / changed.size
        return (
            relighting > MAX_RELIGHTING
            or cv2.countNonZero(changed) > MOSTLY_CHANGED * changed.size
            or _stirred_share(changed) > stirred_before + SUDDEN
        )

    def _recall(self, frame: Frame) -> Glance | None:
        """Go back to the scenery from before the switch, if that fits again."""
        if self._former is None or self._switched(glance := self._former.glance(frame), 0.0):
            return None
        self._scenery, self._former, self._switched_s = self._former, None, -np.inf
        return glance

    def _relearn(self, frame: Frame) -> None:
        if frame.time_s - self._switched_s >= SETTLE_S:
            self._former, self._switched_s = self._former or self._scenery, frame.time_s
        elif frame.time_s - self._relearnt_s < RELEARN_S:
            return
        self._scenery = Scenery(planes_of(frame), frame.time_s)
        self._relearnt_s, self._stirred_share = frame.time_s, 0.0


def _stirred_share(changed: Image) -> float:
    if cv2.countNonZero(changed) < STIRRED_TILE * SUDDEN * changed.size:
        return 0.0
    tiles = cv2.resize(changed[::2, ::2] * np.uint8(255), TILES, interpolation=cv2.INTER_AREA)
    return np.count_nonzero(tiles > 255 * STIRRED_TILE) / tiles.size
