"""The ways to cut the body in a box out of a frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.background.mog2 import Mog2Model
from gaitstream.vision.background.ready_made import ReadyMadeMasks
from gaitstream.vision.frame import Box, Frame, Mask
from gaitstream.vision.grid import planes_of
from gaitstream.vision.segmentation.body import body_mask, detail_grid


@dataclass(frozen=True, slots=True, eq=False)
class Cutout:
    """One body in detail, without its shadow."""

    mask: Mask
    """Covers `region`, perhaps scaled down. It may be empty."""
    region: Box
    """The box that was asked for, with a margin, within the frame."""


Segmenter = Callable[[Frame, Box], Cutout]


def segmenter_for(background: BackgroundModel) -> Segmenter:
    """Return the segmenter that goes with a background model."""
    if isinstance(background, ReadyMadeMasks):
        return _from_mask
    if isinstance(background, Mog2Model):
        return partial(_from_mog2, background)
    return partial(_against_scene, background)


def _against_scene(background: BackgroundModel, frame: Frame, box: Box) -> Cutout:
    grid = detail_grid(box, frame.luma.shape)
    mask = body_mask(grid.sample(planes_of(frame)), background.view(grid), grid.cells(box))
    return Cutout(mask, grid.region)


def _from_mog2(model: Mog2Model, frame: Frame, box: Box) -> Cutout:
    grid = detail_grid(box, frame.luma.shape)
    return Cutout(model.cleaned(frame, grid).view(np.bool_), grid.region)


def _from_mask(frame: Frame, box: Box) -> Cutout:
    return Cutout(frame.luma[box[1] : box[3], box[0] : box[2]] > 0, box)
