"""The default background model."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from gaitstream.vision.background.blobs import blobs_of
from gaitstream.vision.background.change import MIN_CONTRAST
from gaitstream.vision.background.model import BackgroundModel, Movement
from gaitstream.vision.background.scene import Comparison, SceneModel
from gaitstream.vision.compiled import BYTES, compiled
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import Grid, Image, Samples, planes_of

TILES = (8, 6)
"""Across and down. People change a few tiles, and light changes most of them."""
CHANGED_TILE = 0.04
"""Share of a tile's pixels that must have changed."""
SUDDEN = 0.4
"""Share of all tiles that no walker changes anew from one frame to the next."""
MOSTLY_CHANGED = 0.6
"""Share of all pixels past which the scene is of no use, however slowly that came about."""
MAX_RELIGHTING = 30.0
"""Grey levels. A larger mean change of exposure between two updates is a switch of light."""
SETTLE_S = 0.7
"""Lamps and exposure take about this long to settle after a switch."""
RELIGHT_S = 0.07
"""How often the scene is relit meanwhile."""
REMEMBER_S = 5.0
"""How long the scene from before is kept, in case it was a flash or a few broken frames."""


class AdaptiveModel(BackgroundModel):
    """Finds movement on a small image, and relights its scene when the light changes."""

    def __init__(self) -> None:
        self._scene: SceneModel | None = None
        self._former: SceneModel | None = None
        self._changed_tiles = 0.0
        self._switched_s = self._changed_s = self._relit_s = self._usable_s = -np.inf

    def prime(self, frames: Sequence[Frame]) -> None:
        first = [plane.shape for plane in planes_of(frames[0])]
        alike = [frame for frame in frames if [plane.shape for plane in planes_of(frame)] == first]
        self._scene, self._former = SceneModel.from_frames(alike), None
        self._changed_tiles = 1.0  # Whoever is in the first frame has not come suddenly.

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        if self._scene is None or not self._scene.suits(frame):
            self._scene, self._former = SceneModel(planes_of(frame), frame.time_s), None
        if frame.time_s - self._switched_s > REMEMBER_S:
            self._former = None
        comparison = self._scene.compare(frame)
        if self._switched(comparison, self._changed_tiles):
            if recalled := self._recall(frame):
                comparison = recalled
            elif _is_blank(comparison) and frame.time_s - self._usable_s < SETTLE_S:
                return Movement(disturbed=True)
            else:
                self._changed_s = frame.time_s
                comparison = self._relight(frame, protect)
        elif self._scene.has_light_patch(comparison, protect):
            self._changed_s = frame.time_s
        if frame.time_s - self._relit_s >= RELIGHT_S and frame.time_s < self._changed_s + SETTLE_S:
            comparison = self._relight(frame, protect)
        self._usable_s = frame.time_s
        self._changed_tiles = _changed_tiles(comparison.change.changed)
        self._scene.accept(frame, comparison, protect)
        return Movement(blobs_of(comparison.change.solid, self._scene.grid))

    def view(self, grid: Grid) -> Samples:
        assert self._scene is not None, "update comes first"
        return self._scene.view(grid)

    def has_motion(self, frame: Frame, ignores: Callable[[Box], bool] = lambda _: False) -> bool:
        if self._scene is None or not self._scene.suits(frame):
            return True
        comparison = self._scene.compare(frame)
        blobs = blobs_of(comparison.change.solid, self._scene.grid)
        return self._switched(comparison, self._changed_tiles) or not all(
            ignores(b.box) for b in blobs
        )

    @staticmethod
    def _switched(comparison: Comparison, tiles_before: float) -> bool:
        changed = comparison.change.changed
        relighting = (
            cv2.norm(comparison.expected[0], comparison.fit.stored[0], cv2.NORM_L1) / changed.size
        )
        return (
            relighting > MAX_RELIGHTING
            or cv2.countNonZero(changed) > MOSTLY_CHANGED * changed.size
            or _changed_tiles(changed) > tiles_before + SUDDEN
        )

    def _recall(self, frame: Frame) -> Comparison | None:
        """Go back to the scene from before the switch, if that fits again."""
        if self._former is None or self._switched(comparison := self._former.compare(frame), 0.0):
            return None
        self._scene, self._former, self._changed_s = self._former, None, -np.inf
        return comparison

    def _relight(self, frame: Frame, protect: Sequence[Box]) -> Comparison:
        """Go on in the frame's light. Each try starts from the former scene, so errors pass."""
        assert self._scene is not None
        if self._former is None or frame.time_s - self._relit_s > SETTLE_S:
            self._former, self._switched_s = self._scene, frame.time_s
        self._scene, self._relit_s = self._former.relit(frame, protect, self._scene), frame.time_s
        return self._scene.compare(frame)


def _is_blank(comparison: Comparison) -> bool:
    return bool(comparison.seen[0].std() < MIN_CONTRAST / 2)


@compiled((BYTES,))
def _changed_tiles(changed: Image) -> float:
    """Return the share of tiles that have changed, or 0 if too few pixels have for it to matter."""
    (rows, columns), (across, down) = changed.shape, TILES
    counts = np.zeros((down, across), np.int32)
    for row in range(rows):
        for tile in range(across):
            part, count = changed[row][tile * columns // across : (tile + 1) * columns // across], 0
            for x in range(len(part)):
                count += part[x]
            counts[row * down // rows, tile] += count
    if counts.sum() < CHANGED_TILE * SUDDEN * changed.size:
        return 0.0
    tiles = 0
    for found in counts.flat:
        tiles += 1 if found > CHANGED_TILE * changed.size / counts.size else 0
    return tiles / counts.size
