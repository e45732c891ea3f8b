"""Ready-made masks to walks, through the same steps as video."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from numpy.typing import ArrayLike

from gaitstream.errors import InputError
from gaitstream.extraction.assembly import WalkAssembler
from gaitstream.extraction.extractor import Extractor, Observation, Observer, Report
from gaitstream.extraction.found import Walks
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.video.masks import as_mask
from gaitstream.video.packets import MAX_FPS
from gaitstream.video.source import FILE_CAMERA, Source
from gaitstream.vision.background.ready_made import ReadyMadeMasks, is_blank
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Frame, Plane
from gaitstream.vision.segmentation.outline import is_precut, precut_outline


def walks_from_masks(
    masks: Iterable[ArrayLike], fps: float = 25.0, tally: Tally | None = None
) -> Walks:
    """Return the finished walks in whole-frame or pre-cut masks, each as `as_mask` takes it."""
    if not 1 <= fps <= MAX_FPS:
        raise InputError(f"fps should be from 1 to {MAX_FPS}, not {fps}.")
    tally = tally or Tally()
    extractor = MaskExtractor(Source(FILE_CAMERA, "folder", ""), fps, tally)

    def reports() -> Iterator[Report]:
        for mask in masks:
            yield from extractor.update(as_mask(mask))
        yield from extractor.finish()

    return Walks.among(reports(), tally)


class MaskExtractor:
    """Masks in, sightings out. Whole frames are tracked; pre-cut ones show one walker."""

    def __init__(
        self, source: Source, fps: float, tally: Tally, observer: Observer | None = None
    ) -> None:
        self._source, self._tally, self._observer = source, tally, observer
        self._opened, self._times_s = datetime.now(UTC), (index / fps for index in count())
        self._whole = Extractor(source, tally, self._utc, ReadyMadeMasks(), observer=observer)
        self._precut: WalkAssembler | None = None

    def update(self, mask: Plane) -> list[Report]:
        """Return the sightings that the next mask, of 0 and 255, completes."""
        return self.see(Frame(next(self._times_s), mask))

    def see(self, frame: Frame) -> list[Report]:
        """Do the same for a mask that has a time of its own."""
        if is_blank(frame.luma):
            self._tally.drops[Drop.BLANK] += 1
        elif self._precut or (not self._whole.busy() and is_precut(frame.luma)):
            return [*self._see_precut(frame)]
        return self._whole.update(frame)

    def finish(self) -> list[Report]:
        """End every track."""
        return [*self._whole.finish(), *(self._precut.finish() if self._precut else ())]

    def _utc(self, time_s: float) -> datetime:
        return self._opened + timedelta(seconds=time_s)

    def _see_precut(self, frame: Frame) -> list[Sighting]:
        walks = self._precut = self._precut or WalkAssembler(self._source, self._tally, self._utc)
        self._tally.frames += 1
        self._tally.moving += 1
        outline = precut_outline(frame.luma, frame.time_s)
        box = (0, 0, frame.luma.shape[1], frame.luma.shape[0])
        if self._observer:
            self._observer(frame, [Observation(walks.track, walks.number, box, outline)])
        return walks.see(outline, box, frame)
