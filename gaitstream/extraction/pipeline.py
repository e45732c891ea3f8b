"""The one path from a source to sightings, shared by every command and worker."""

import threading
from collections.abc import Iterator
from itertools import takewhile

from gaitstream.errors import InputError
from gaitstream.extraction.silhouettes import follow_masks
from gaitstream.extraction.tally import Tally
from gaitstream.extraction.watcher import Observer, Watcher
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings
from gaitstream.video.folder import read_masks
from gaitstream.video.reader import Video
from gaitstream.video.source import Source
from gaitstream.vision.foreground import Subtractor
from gaitstream.vision.frame import Frame
from gaitstream.vision.subtractor import make_subtractor


def extract(
    source: Source,
    settings: Settings,
    *,
    stop: threading.Event | None = None,
    observer: Observer | None = None,
    tally: Tally | None = None,
) -> Iterator[Sighting]:
    """Yield a sighting after each gait cycle, and a last one after each walk.

    Damage, or the loss of a live camera, ends every walk and then raises InputError. Setting
    `stop` ends them too. `observer` sees each decoded frame with its tracks.
    """
    stop, tally = stop or threading.Event(), tally or Tally()
    if source.kind == "folder":
        masks = takewhile(lambda _: not stop.is_set(), read_masks(source, tally.reading))
        yield from follow_masks(masks, source, settings.ingest.fps, tally, observer)
        return
    with Video(source, settings.ingest, tally.reading, stop) as video:
        watcher = Watcher(source, tally, video.utc, observer)
        subtractor = make_subtractor(settings.vision)
        if opening := video.opening():
            subtractor.prime(opening)
        del opening  # Whole frames, which would otherwise stay for as long as the camera runs.
        try:
            yield from _watch(video, subtractor, watcher, stop)
        except InputError:
            yield from watcher.finish()
            raise
        yield from watcher.finish()


def _watch(
    video: Video, subtractor: Subtractor, watcher: Watcher, stop: threading.Event
) -> Iterator[Sighting]:
    def stirred(frame: Frame) -> bool:
        return subtractor.stirred(frame, lambda box: watcher.ignores(box, frame))

    for frame in video.frames(lambda: watcher.busy, stirred):
        if stop.is_set():
            return
        if frame.restart:
            yield from watcher.finish()
        # The background learns nothing from frames that might have been left undecoded.
        still = not watcher.busy and video.between_keyframes and not stirred(frame)
        if not still and watcher.must_search(frame):
            movement = subtractor.update(frame, watcher.protected(frame.time_s))
            yield from watcher.update(frame, movement, subtractor.cut)
        else:
            yield from watcher.follow(frame, subtractor.cut)
