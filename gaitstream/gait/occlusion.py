"""Find the parts of a walker that are hidden by something which comes along.

Lengths are shares of body height.
"""

import cv2
import numpy as np

from gaitstream.vision.filters import largest, smallest
from gaitstream.vision.frame import Mask, Plane, Series
from gaitstream.vision.grid import Image

REACH = ((0.0, 0.55, 1.0), (0.22, 0.22, 0.38))
"""At each height from the crown, how far from the spine a coat, an arm or a foot stays for long."""
CORE = 0.12
"""Within this of the spine, what is always there is the walker's own trunk and thighs."""
THING_ROWS = (0.28, 0.92)
"""Anything higher may be a second person, and anything lower is a shadow."""
THING_AREA = 0.012
"""Share of the squared height. Less beyond the walker's reach is a bag, and is kept."""
OFTEN, MOSTLY = 0.35, 0.55
"""Shares of the frames. A swinging limb fills no point for as long, beyond its reach or within."""


def behind_things(silhouettes: Plane) -> Mask | None:
    """Return where something that is carried, pushed or led spoils one cycle's silhouettes."""
    size = silhouettes.shape[1]
    gei = silhouettes.mean(axis=0, dtype=np.float32) / 255
    shares = (np.arange(size) + 0.5) / size
    first, last = (round(share * size) for share in THING_ROWS)
    across = shares - 0.5 - spine_offsets(gei[None])
    beyond = np.abs(across) > np.interp(shares, *REACH)[:, None]
    outside = beyond & (gei > OFTEN)
    if outside[:first].any():
        return None
    outside[last:] = False
    sides = [side for side in (across < 0, across > 0) if (outside & side).mean() >= THING_AREA]
    if not sides:
        return None
    outside &= np.any(sides, axis=0)
    steady = (gei > MOSTLY) & (np.abs(across) > CORE) & (shares > THING_ROWS[0])[:, None]
    labels = cv2.connectedComponents((outside | steady).view(np.uint8))[1]
    things = np.isin(labels, labels[outside]).view(np.uint8)
    # A bulky thing has legs or wheels under it. A lead or a handle has not.
    below = np.maximum.accumulate(largest(smallest(things, 3, 3), 3, 3), axis=0)
    hidden = largest(things | below, 3, 3).view(np.bool_) | beyond
    hidden[: first - 1] = False
    return np.asarray(hidden & np.any(sides, axis=0) & (np.abs(across) > CORE / 2))


def spine_offsets(silhouettes: Image) -> Series:
    """Return how far right of the middle each one's shoulders are."""
    size = silhouettes.shape[1]
    shoulders = silhouettes[:, size // 8 : round(THING_ROWS[0] * size)].sum(axis=1) + 1e-6
    return np.asarray(shoulders @ ((np.arange(size) + 0.5) / size - 0.5) / shoulders.sum(axis=1))
