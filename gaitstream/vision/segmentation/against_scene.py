"""The default segmenter: compare a box with the empty scene."""

import cv2
import numpy as np

from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.frame import Box, Frame
from gaitstream.vision.grid import planes_of
from gaitstream.vision.sampling import sampled
from gaitstream.vision.segmentation.body import body_mask
from gaitstream.vision.segmentation.detail import detail_grid
from gaitstream.vision.segmentation.outline import Cutout
from gaitstream.vision.segmentation.reflection import floor_row

REFLECTED = (0.4, 0.92)
"""A body that fills only this share of its blob, from the top, may stand on its reflection."""


def against_scene(background: BackgroundModel, frame: Frame, box: Box) -> Cutout:
    """Cut the body out, and then again at a finer scale if the blob held its reflection too."""
    grid = detail_grid(box, frame.luma.shape)
    seen, expected, blob = sampled(grid, planes_of(frame)), background.view(grid), grid.cells(box)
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
    mask = body_mask(sampled(grid, planes_of(frame)), background.view(grid), grid.cells(box))
    mask[grid.cells(box)[0].stop :] = False
    return Cutout(mask, grid.region, box)
