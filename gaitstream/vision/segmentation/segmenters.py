"""The ways to cut the body in a box out of a frame."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.background.mog2 import Mog2Model
from gaitstream.vision.background.ready_made import ReadyMadeMasks
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.segmentation.detail import detail_grid
from gaitstream.vision.segmentation.outline import Cutout

Segmenter = Callable[[Frame, Box], Cutout]


def segmenter_for(background: BackgroundModel) -> Segmenter:
    """Return the segmenter that goes with a background model."""
    if isinstance(background, ReadyMadeMasks):
        return _from_mask
    if isinstance(background, Mog2Model):
        return partial(_from_mog2, background)
    from gaitstream.vision.loops import against_scene  # Slow, and only video needs it.

    return partial(against_scene, background)


def _from_mog2(model: Mog2Model, frame: Frame, box: Box) -> Cutout:
    grid = detail_grid(box, frame.luma.shape)
    return Cutout(model.cleaned(frame, grid).view(np.bool_), grid.region)


def _from_mask(frame: Frame, box: Box) -> Cutout:
    return Cutout(frame.luma[box[1] : box[3], box[0] : box[2]] > 0, box)
