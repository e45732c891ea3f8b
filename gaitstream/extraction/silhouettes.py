"""Ready-made masks to walks, through the same steps as video."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.errors import InputError
from gaitstream.extraction.tally import Tally
from gaitstream.extraction.walker import Walker
from gaitstream.extraction.watcher import Observer, Seen, Watcher
from gaitstream.gait.drops import Drop
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.walk import Walk
from gaitstream.video.source import FILE_CAMERA, Source
from gaitstream.vision.foreground import Movement
from gaitstream.vision.frame import Frame
from gaitstream.vision.masks import bodies_in, cut_mask, is_blank, is_precut, precut_outline


def walks_from_masks(
    masks: Iterable[NDArray[Any]], fps: float = 25.0, tally: Tally | None = None
) -> list[Walk]:
    """Return the finished walks in whole-frame or pre-cut masks, in which non-zero is a walker."""
    sightings = follow_masks(masks, Source(FILE_CAMERA, "folder", ""), fps, tally or Tally())
    return [sighting.walk for sighting in sightings if sighting.last]


def follow_masks(
    masks: Iterable[NDArray[Any]],
    source: Source,
    fps: float,
    tally: Tally,
    observer: Observer | None = None,
) -> Iterator[Sighting]:
    """Yield the sightings in `masks`. Whole frames are tracked; pre-cut ones show one walker."""
    opened = datetime.now(UTC)

    def utc(time_s: float) -> datetime:
        return opened + timedelta(seconds=time_s)

    watcher = Watcher(source, tally, utc, observer)
    only: Walker | None = None
    damage = None
    try:
        for index, mask in enumerate(masks):
            frame = Frame(index / fps, (mask > 0).view(np.uint8) * np.uint8(255))
            if is_blank(frame.luma):
                tally.drops[Drop.BLANK] += 1
                yield from watcher.update(frame, Movement(), cut_mask)
            elif only or (not watcher.busy and is_precut(frame.luma)):
                only = only or Walker(source, tally, utc)
                yield from _see_precut(only, frame, tally, observer)
            else:
                yield from watcher.update(frame, bodies_in(frame.luma), cut_mask)
    except InputError as error:
        damage = error
    yield from watcher.finish()
    yield from only.finish() if only else ()
    if damage:
        raise damage


def _see_precut(
    walker: Walker, frame: Frame, tally: Tally, observer: Observer | None
) -> list[Sighting]:
    tally.frames += 1
    tally.moving += 1
    outline = precut_outline(frame.luma, frame.time_s)
    box = (0, 0, frame.luma.shape[1], frame.luma.shape[0])
    if observer:
        observer(frame, [Seen(walker.track, walker.number, box, outline)])
    return walker.see(outline, box, frame)
