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
            for frame in video.frames(lambda: watcher.busy, subtractor.stirred):
                if stop.is_set():
                    break
                if frame.restart:
                    yield from watcher.finish()
                if watcher.must_search(frame):
                    movement = subtractor.update(frame, watcher.protected(frame.time_s))
                    yield from watcher.update(frame, movement, subtractor.cut)
                else:
                    yield from watcher.follow(frame, subtractor.cut)
        except InputError:
            yield from watcher.finish()
            raise
        yield from watcher.finish()
