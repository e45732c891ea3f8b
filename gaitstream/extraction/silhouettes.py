"""Ready-made masks to walks, through the same steps as video."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.period import TYPICAL_CYCLE_S, legs_of, rhythm_of
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, MAX_WALK_CYCLES, SIZE, Cycle, Direction, Walk
from gaitstream.vision.silhouette import normalise, outline_of, path_of


def walks_from_masks(masks: Iterable[NDArray[Any]], fps: float = 25.0) -> list[Walk]:
    """Return the finished walks in whole-frame or pre-cut masks, in which non-zero is a walker."""
    outlines = []
    for index, mask in enumerate(masks):
        rows, columns = mask.shape
        outline = outline_of((mask > 0).view(np.uint8), (0, 0, columns, rows), index / fps)
        if outline and columns <= rows:
            outlines.append(replace(outline, top=0, bottom=rows, centre=columns / 2, precut=True))
        elif outline and 0 < outline.origin_xy[0] < columns - outline.mask.shape[1]:
            outlines.append(outline)
    if len(outlines) < 0.8 * fps:
        return []
    path = path_of(outlines)
    silhouettes = normalise(outlines, path, SIZE)
    rhythm = rhythm_of(legs_of(silhouettes[:, ::2, ::2]), path.time_s)
    period_s = rhythm.period_s if rhythm else TYPICAL_CYCLE_S
    height = float(np.median(path.height))
    stride = (path.centre[-1] - path.centre[0]) / height * period_s * fps / len(outlines)
    direction: Direction = "right" if stride > 0.15 else "left" if stride < -0.15 else "unknown"
    frames = silhouettes[:, :, :: -1 if direction == "right" else 1] > 127
    count = min(round(period_s * fps), len(frames))
    starts = sorted({*range(0, len(frames) - count, count), len(frames) - count})
    cycles = [
        Cycle(frames[i : i + count][:MAX_CYCLE_FRAMES], i / fps, period_s, height, abs(stride))
        for i in starts
    ]
    return [Walk(tuple(cycles[-MAX_WALK_CYCLES:]), direction)]
