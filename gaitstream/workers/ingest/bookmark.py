"""Keep a run's place among its files, in the gallery."""

import logging
import os
from collections import Counter
from contextlib import suppress
from hashlib import sha256

from gaitstream.extraction.extractor import Report
from gaitstream.gait.sighting import Sighting
from gaitstream.gallery import files_read
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.settings.camera import IngestSettings
from gaitstream.text import count
from gaitstream.video.source import Source
from gaitstream.workers.recordings import Recordings, parts_of

log = logging.getLogger(__name__)


class Bookmark:
    """If the gallery cannot be written to, a file is only read again next time."""

    def __init__(self, gallery: Gallery, recordings: Recordings, settings: IngestSettings) -> None:
        self._gallery, self._recordings = gallery, recordings
        self._events = Counter[str | None]()
        self._keys = {
            str(file): _key(file, settings) for feed in recordings.feeds for file in parts_of(feed)
        }

    def skip_what_is_read(self) -> None:
        """A file that was typed is skipped only to finish an interrupted run."""
        recordings, known, left, skipped = self._recordings, {}, [], 0
        with suppress(StorageError):
            known = files_read.in_history(self._gallery)
        for feed in recordings.feeds:
            marks = [known.get(self._keys[str(file)]) for file in parts_of(feed)]
            if all(marks) if recordings.was_named(feed) else None not in marks:
                skipped += len(marks)
            else:
                left.append(feed)
        recordings.feeds = left
        if skipped:
            already = f"{count(skipped, 'file')} already in the history"
            log.info("Skipping %s. Give --again to read everything.", already)

    def sent(self, report: Report) -> None:
        self._events[report.input] += not isinstance(report, Sighting) or report.last

    def finished(self, feed: Source) -> None:
        with suppress(StorageError), self._gallery.transaction():
            for file in parts_of(feed):
                if key := self._keys[str(file)]:
                    recording = self._recordings.filming(file).recording_at(0)
                    events = self._events.pop(file.input, 0)
                    files_read.note(self._gallery, key, recording, events)

    def conclude(self) -> None:
        with suppress(StorageError):
            files_read.conclude(self._gallery, list(self._keys.values()))


def _key(file: Source, settings: IngestSettings) -> str:
    """Return a digest of all that shapes a file's events, without reading it. Empty for a pipe."""
    with suppress(OSError, ValueError):
        if file.path.is_file() or file.path.is_dir():
            stat = file.path.stat()
            how = file.camera, file.options, settings.fps, settings.join, str(settings.start)
            facts = os.fsencode(file.path.resolve()), stat.st_size, stat.st_mtime_ns, how
            return sha256(ascii(facts).encode()).hexdigest()[:32]
    return ""
