"""Cut one body out of its surroundings and its shadow."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from gaitstream.vision.frame import Mask
from gaitstream.vision.grid import Image, Samples
from gaitstream.vision.segmentation.inputs import network_inputs
from gaitstream.vision.segmentation.network import UNIT, Network

WEIGHTS_FILE = files("gaitstream.vision.segmentation") / "network.npz"
HIPS = 0.6
"""Share of the height. A hole above this is a shirt of the scene's own grey, and is filled."""
LEAST_LOG_ODDS = 0.2
"""A little above even, since what the network doubts is more often shadow than limb."""
SURE_LOG_ODDS = 2.0
"""A piece with no point as likely as this is a patch of shadow or reflection."""
LIMB_GAP = 0.08
"""Share of the height. A small piece further to the side is not the body's own hand or foot."""
PEER = 0.5
"""A piece of this share of the largest one's area may be a second person, and is kept."""
SPECK = 0.0015
"""Share of the squared height. A piece or a hole that is smaller than a hand is noise."""


def body_mask(seen: Samples, expected: Samples, blob: tuple[slice, slice]) -> Mask:
    """Return the body whose blob covers the rows and columns `blob` of the samples."""
    rows, columns = seen[0].shape
    log_odds = _network().log_odds(network_inputs(seen, expected, blob[0]))[:rows, :columns]
    return _tidy(log_odds, blob)


def _tidy(log_odds: Image, blob: tuple[slice, slice]) -> Mask:
    """Drop specks and what belongs to a neighbour, and fill holes other than between the legs."""
    rows, columns = blob
    height = rows.stop - rows.start
    mask: Image = (log_odds > int(LEAST_LOG_ODDS * UNIT)).view(np.uint8)
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    pieces, holes = {}, []
    for index, contour in enumerate(contours):
        if (area := cv2.contourArea(contour)) < SPECK * height**2:
            continue
        x, y, across, down = cv2.boundingRect(contour)
        if (parent := family[0, index, 3]) >= 0:
            if y + down > rows.start + HIPS * height:
                holes.append((parent, contour))
        elif cv2.minMaxLoc(log_odds[y : y + down, x : x + across])[1] <= SURE_LOG_ODDS * UNIT:
            continue
        elif 0 < x < mask.shape[1] - across or columns.start <= x + across / 2 <= columns.stop:
            pieces[index] = (area, x, x + across)
    bulk, left, right = max(pieces.values(), default=(0, 0, 0))
    own = [
        index
        for index, (area, start, end) in pieces.items()
        if area > PEER * bulk or max(start - right, left - end) < LIMB_GAP * height
    ]
    kept = [contours[index] for index in own] + [hole for parent, hole in holes if parent in own]
    if len(kept) < len(contours):
        mask = cv2.drawContours(np.zeros(mask.shape, np.uint8), kept, -1, 1, cv2.FILLED)
    return mask.view(np.bool_)


@cache
def _network() -> Network:
    with WEIGHTS_FILE.open("rb") as file, np.load(file) as stored:
        arrays = [array.astype(np.float32) for array in stored.values()]
    return Network(list(zip(arrays[::2], arrays[1::2], strict=True)))
