"""The colours of a walker's clothes, to check that a track still follows the same person.

They last as long as the track, and never reach recognition.
"""

from collections.abc import Sequence

import numpy as np

from gaitstream.vision.frame import Frame
from gaitstream.vision.segmentation.outline import Outline

ROWS = (0.3, 0.6)
"""The chest and the thighs, as shares of body height."""
SAME = 20
"""Grey levels by which one walker's clothes may differ before and after a crossing."""
COLOUR_WEIGHT = 2
"""Light and shade change colour about half as much as brightness."""

Appearance = tuple[float, ...]


def appearance_of(outline: Outline, frame: Frame) -> Appearance:
    """Return the median brightness and colour along two rows of the body, or () at a gap."""
    colours = []
    for share in ROWS:
        row = int(share * len(outline.mask))
        columns = np.flatnonzero(outline.mask[row])
        if not len(columns):
            return ()
        across = outline.origin_xy[0] + (columns + 0.5) * outline.pixel_xy[0]
        x = across.astype(np.intp)
        y = int(outline.origin_xy[1] + (row + 0.5) * outline.pixel_xy[1])
        colours.append(float(np.sort(frame.luma[y, x])[len(x) // 2]))
        for plane in frame.chroma or ():
            colours.append(COLOUR_WEIGHT * float(np.sort(plane[y // 2, x // 2])[len(x) // 2]))
    return tuple(colours)


def differ(before: Sequence[Appearance], after: Sequence[Appearance]) -> bool:
    """Say whether two sets of appearances show different clothes.

    >>> differ([(50, 90), (54, 96)], [(60, 85)]), differ([(50, 90)], [(50, 150)]), differ([], [])
    (False, True, False)
    """
    if not before or not after:
        return False
    return bool(np.abs(np.median(before, axis=0) - np.median(after, axis=0)).max() > SAME)
