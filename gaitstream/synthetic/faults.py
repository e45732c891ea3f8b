"""What background subtraction does to a clean silhouette. `roughness` is 1 for usual video."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE
from gaitstream.synthetic.projection import COLUMNS_PX, FLOOR_PX, ROWS_PX, Masks, Projection

Floats = NDArray[np.float32]

NECK_PX, CROWN_PX = 20, 11
"""Rows where skin or hair often matches the background."""
MIDDLE_PX = COLUMNS_PX / 2
MISFIT = (0.25, 0.4, 0.02, 0.025)
"""The usual errors in head and feet, in pixels, and in lean and pixel aspect."""
SEEDS = 1 << 32

_ROWS, _COLUMNS = np.ogrid[:ROWS_PX, :COLUMNS_PX]


@dataclass(frozen=True)
class Faults:
    """What one camera does to one outfit, walk after walk."""

    roughness: float
    blur_px: float
    swelling: float
    """The contrast at which the outline is cut. Under a half makes the body fatter."""
    ripple: float
    misfit: NDArray[np.float64]
    """The errors in head, feet, lean and pixel aspect, in units of MISFIT."""
    one_scale: bool
    """A track keeps one scale, where ready-made masks fit each frame."""
    shadows: int
    fading: int
    """Both are seeds. They choose where shadows fall, and which parts match the background."""

    @classmethod
    def random(cls, roughness: float, rng: np.random.Generator) -> Self:
        return cls(
            roughness,
            rng.uniform(0.6, 1 + 0.3 * roughness),
            rng.normal(0.45, 0.04 + 0.04 * roughness),
            rng.uniform(0.01, 0.1 + 0.06 * roughness),
            rng.normal(size=len(MISFIT)),
            rng.random() < 0.5,
            *rng.integers(SEEDS, size=2).tolist(),
        )

    def varied(self, rng: np.random.Generator, share: float) -> Self:
        """Return these with the light and the clothes changed, by a share from 0 to 1."""
        new = Faults.random(self.roughness, rng)
        return replace(
            self,
            swelling=self.swelling + share * (new.swelling - 0.45),
            misfit=self.misfit + share * new.misfit,
            shadows=new.shadows if rng.random() < share else self.shadows,
            fading=new.fading if rng.random() < 2 * share else self.fading,
        )


def spoil(seen: Projection, faults: Faults, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return one walk's silhouettes, with its faults."""
    contrast = _faded(_shadowed(seen, faults, rng), faults, rng)
    blurred = cv2.GaussianBlur(contrast.reshape(-1, COLUMNS_PX), (0, 0), faults.blur_px)
    swelling = faults.swelling + 0.04 * faults.roughness * _noise(rng, 1, 5)
    ripple = faults.ripple * _noise(rng, len(contrast), 26)
    masks = blurred.reshape(contrast.shape) > np.clip(swelling + ripple, 0.12, 0.95)
    return _resized(masks.view(np.uint8), faults, rng)


def _patch(row: float, column: float, rows: float, columns: float) -> Floats:
    patch = np.exp(-(((_ROWS - row) / rows) ** 2)) * np.exp(-(((_COLUMNS - column) / columns) ** 2))
    return np.where(patch > 1e-3, patch, 0).astype(np.float32)


def _flicker(rng: np.random.Generator, frames: int, low: float, high: float) -> Floats:
    return rng.uniform(low, high, (frames, 1, 1)).astype(np.float32)


def _shadowed(seen: Projection, faults: Faults, rng: np.random.Generator) -> Floats:
    """Now and then add a shadow on the floor, one on a wall, or a thing that the walker passes."""
    contrast = seen.walker().astype(np.float32)
    frames, room = len(contrast), np.random.default_rng(faults.shadows)
    if room.random() < 0.12 * faults.roughness:
        shadow = np.roll(contrast, (room.integers(6), room.integers(-7, 8)), (1, 2))
        shadow *= _patch(room.uniform(40, FLOOR_PX), MIDDLE_PX, room.uniform(8, 30), 60)
        contrast = np.maximum(contrast, shadow * _flicker(rng, frames, 0.1, 1))
    if room.random() < 0.22 * faults.roughness:
        near_feet = _patch(FLOOR_PX, MIDDLE_PX, room.uniform(4, 12), room.uniform(8, 40))
        depth = _flicker(rng, frames, 0.4, room.uniform(0.7, 1.4))
        contrast = np.maximum(contrast, seen.shadow(room.normal(0, 0.7, 3)) * near_feet * depth)
    if rng.random() < 0.15 * faults.roughness:
        place = rng.uniform(CROWN_PX, FLOOR_PX), rng.normal(MIDDLE_PX, 12)
        thing = _patch(*place, rng.uniform(2, 10), rng.uniform(3, 14))
        contrast[rng.integers(frames) :][: rng.integers(1, 5)] += thing * rng.choice([-1.5, 1.5])
    return contrast


def _faded(contrast: Floats, faults: Faults, rng: np.random.Generator) -> Floats:
    """Now and then lose the neck, the hair, the feet or a patch of clothing."""
    outfit = np.random.default_rng(faults.fading)
    for chance, row, rows, columns in (
        (0.25, outfit.normal(NECK_PX, 2), 2, 8),
        (0.15, outfit.normal(CROWN_PX, 3), 4, 8),
        (0.15, FLOOR_PX, 3, 40),
        (0.3, outfit.uniform(NECK_PX, FLOOR_PX), outfit.uniform(2, 9), outfit.uniform(3, 20)),
        (0.1, outfit.uniform(25, 60), outfit.uniform(6, 14), 8),
    ):
        if outfit.random() < chance * faults.roughness:
            patch = _patch(row, outfit.normal(MIDDLE_PX - 2, 4), rows, columns)
            contrast *= 1 - patch * _flicker(rng, len(contrast), 0, outfit.uniform(0.5, 1.4))
    return contrast


def _noise(rng: np.random.Generator, frames: int, knots: int) -> Floats:
    coarse = rng.standard_normal((frames * knots, knots), dtype=np.float32)
    smooth = cv2.resize(coarse, (COLUMNS_PX, frames * ROWS_PX))
    return np.asarray(smooth, np.float32).reshape(frames, ROWS_PX, COLUMNS_PX)


def _resized(masks: Masks, faults: Faults, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Scale each frame to SIZE, with one walk's error in head, feet, lean and pixel aspect."""
    top_px, bottom_px, lean, stretch = faults.misfit * MISFIT - (0, 0.4, 0, 0)
    filled = np.asarray(masks.any(axis=2))
    tops, bottoms = filled.argmax(axis=1), ROWS_PX - filled[:, ::-1].argmax(axis=1)
    heights = bottoms - tops
    if faults.one_scale:
        heights = np.full(len(masks), np.quantile(bottoms, 0.8) - np.median(tops))
        tops = np.where(abs(tops - np.median(tops)) > 2.7, np.median(tops), tops)
    trunks = masks[:, : ROWS_PX // 2].sum(axis=1, dtype=np.float32) + 1e-6
    centres = trunks @ np.arange(COLUMNS_PX) / trunks.sum(axis=1)
    silhouettes = np.empty((len(masks), SIZE, SIZE), np.uint8)
    places = zip(tops + top_px, (heights + bottom_px - top_px) / SIZE, centres, strict=True)
    for mask, silhouette, (top, step, centre) in zip(masks, silhouettes, places, strict=True):
        across = step * (1 + stretch)
        left = centre + rng.uniform(-0.5, 0.5) - (SIZE - 1) / 2 * across - SIZE / 4 * lean
        to_mask = np.array([[across, lean, left], [0, step, top + step / 2 - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(mask * np.uint8(255), to_mask, (SIZE, SIZE), silhouette, flags)
    return silhouettes > 127
