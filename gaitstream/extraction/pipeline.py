"""The one path from a source to sightings, shared by every command and worker."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from gaitstream.errors import SourceError
from gaitstream.extraction.extractor import Extractor, Observer, Report
from gaitstream.extraction.silhouettes import MaskExtractor
from gaitstream.extraction.snapshots import Snapshots
from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import Miss
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.camera import USUAL_FPS
from gaitstream.settings.root import Settings
from gaitstream.video.folder import read_masks
from gaitstream.video.joined import JoinedVideo
from gaitstream.video.reader import Video
from gaitstream.video.source import Source
from gaitstream.vision.background.model import BackgroundModel
from gaitstream.vision.background.mog2 import Mog2Model
from gaitstream.vision.segmentation.segmenters import Segmenter


def extract(
    source: Source,
    settings: Settings,
    *,
    stop: threading.Event | None = None,
    observer: Observer | None = None,
    tally: Tally | None = None,
    on_miss: Callable[[Miss], object] = lambda _: None,
    background: BackgroundModel | None = None,
    segment: Segmenter | None = None,
) -> Iterator[Sighting]:
    """Yield a sighting after each gait cycle, and a last one after each walk.

    `on_miss` is told of each person who passed and gave no walk.

    Damage, or the loss of a live camera, ends every walk and then raises SourceError. Setting
    `stop` ends them too. `observer` sees each decoded frame with its tracks. For video,
    `background` replaces what finds movement, and `segment` what cuts out a body.
    """
    stop, tally = stop or threading.Event(), tally or Tally()
    for reports in by_frame(source, settings, stop, tally, observer, background, segment):
        for report in reports:
            if isinstance(report, Miss):
                on_miss(report)
            else:
                yield report


def by_frame(
    source: Source,
    settings: Settings,
    stop: threading.Event,
    tally: Tally,
    observer: Observer | None = None,
    background: BackgroundModel | None = None,
    segment: Segmenter | None = None,
) -> Iterator[list[Report]]:
    """Do as `extract`, but yield after every frame, so that the caller can pause."""
    if source.kind == "folder":
        masks = MaskExtractor(source, settings.ingest.fps or USUAL_FPS, tally, observer)
        yield from _to_the_end(map(masks.update, read_masks(source, tally.reading)), masks, stop)
        return
    background = background or background_for(settings)
    reader = JoinedVideo if source.following else Video
    with reader(source, settings.ingest, tally.reading, stop) as video:
        snapshots = Snapshots(observer) if settings.history.snapshots else None
        extractor = Extractor(source, tally, video.utc, background, segment, snapshots or observer)
        if opening := video.opening():
            background.prime(opening)
        del opening  # Whole frames, which would otherwise stay for as long as the camera runs.
        frames = video.frames(extractor.busy, extractor.follower.has_motion)
        steps = (extractor.update(frame, video.between_keyframes) for frame in frames)
        for found in _to_the_end(steps, extractor, stop):
            reports = list(map(snapshots.attach, found)) if snapshots else found
            yield (
                [_in_its_file(r, video) for r in reports]
                if isinstance(video, JoinedVideo)
                else reports
            )


def background_for(settings: Settings) -> BackgroundModel:
    from gaitstream.vision.loops import AdaptiveModel  # Slow, and only video needs it.

    return AdaptiveModel() if settings.vision.background == "walker" else Mog2Model()


def _in_its_file(report: Report, video: JoinedVideo) -> Report:
    """Count a report's offsets from the start of the file in which it begins."""
    assert report.start_s is not None
    assert report.end_s is not None
    part, from_s = video.part_at(report.start_s)
    start_s, end_s = report.start_s - from_s, report.end_s - from_s
    return replace(report, input=part.input, start_s=start_s, end_s=end_s)


def _to_the_end(
    steps: Iterator[list[Report]], extractor: Extractor | MaskExtractor, stop: threading.Event
) -> Iterator[list[Report]]:
    try:
        while not stop.is_set() and (reports := next(steps, None)) is not None:
            yield reports
    except SourceError:
        yield extractor.finish()
        raise
    yield extractor.finish()
