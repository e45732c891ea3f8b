"""The ways to cut the body in a box out of a frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.background.mog2 import Mog2Model
from gaitstream.vision.background.ready_made import ReadyMadeMasks
from gaitstream.vision.frame import Box, Frame, Mask
from gaitstream.vision.grid import planes_of
from gaitstream.vision.segmentation.body import body_mask, detail_grid
from gaitstream.vision.segmentation.outline import Outline, outline_of
from gaitstream.vision.segmentation.reflection import floor_row

REFLECTED = (0.4, 0.92)
"""A body that fills only this share of its blob, from the top, may stand on its reflection."""


@dataclass(frozen=True, slots=True, eq=False)
class Cutout:
    """One body in detail, without its shadow."""

    mask: Mask
    """Covers `region`, perhaps scaled down. It may be empty."""
    region: Box
    """The box that was asked for, with a margin, within the frame."""
    box: Box | None = None
    """Replaces the box that was asked for, if that held more than the body."""

    def outline(self, time_s: float) -> Outline | None:
        return outline_of(self.mask.view(np.uint8), self.region, time_s)


Segmenter = Callable[[Frame, Box], Cutout]


def segmenter_for(background: BackgroundModel) -> Segmenter:
    """Return the segmenter that goes with a background model."""
    if isinstance(background, ReadyMadeMasks):
        return _from_mask
    if isinstance(background, Mog2Model):
        return partial(_from_mog2, background)
    return partial(_against_scene, background)


def _against_scene(background: BackgroundModel, frame: Frame, box: Box) -> Cutout:
    """Cut the body out, and then again at a finer scale if the blob held its reflection too."""
    grid = detail_grid(box, frame.luma.shape)
    seen, expected, blob = grid.sample(planes_of(frame)), background.view(grid), grid.cells(box)
    mask = body_mask(seen, expected, blob)
    _, top, _, height = cv2.boundingRect(mask.view(np.uint8))
    share = height / (blob[0].stop - blob[0].start)
    from_top = top - blob[0].start < blob[0].stop - top - height
    floor = None
    if from_top and REFLECTED[0] < share < REFLECTED[1]:
        floor = floor_row(np.abs(seen[0] - expected[0]), top, top + height)
    if floor is None:
        return Cutout(mask, grid.region)
    box = *box[:3], grid.box((0, 0, 0, floor))[3]
    grid = detail_grid(box, frame.luma.shape)
    mask = body_mask(grid.sample(planes_of(frame)), background.view(grid), grid.cells(box))
    mask[grid.cells(box)[0].stop :] = False
    return Cutout(mask, grid.region, box)


def _from_mog2(model: Mog2Model, frame: Frame, box: Box) -> Cutout:
    grid = detail_grid(box, frame.luma.shape)
    return Cutout(model.cleaned(frame, grid).view(np.bool_), grid.region)


def _from_mask(frame: Frame, box: Box) -> Cutout:
    return Cutout(frame.luma[box[1] : box[3], box[0] : box[2]] > 0, box)
