"""Queue the walks in files. A file loses nothing: it waits for room in the queue, and for Redis."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from gaitstream.bus.connection import Bus
from gaitstream.bus.outage import Outage
from gaitstream.bus.outbox import emit
from gaitstream.bus.queue import Producer
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.pool import Finished
from gaitstream.gait.sighting import Sighting
from gaitstream.gallery.site import has_gallery
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source
from gaitstream.workers.ingest.bookmark import Bookmark
from gaitstream.workers.passages import missed_event
from gaitstream.workers.recordings import Recordings

log = logging.getLogger(__name__)


class FileQueuer:
    def __init__(
        self, settings: Settings, bus: Bus, producer: Producer, stop: threading.Event
    ) -> None:
        self._settings, self._bus, self._producer, self._stop = settings, bus, producer, stop
        self._outage = Outage("Ingest", stop)
        self._met_old = False

    def queue(self, sources: Sequence[Source], on_progress: Callable[[float], None] | None) -> int:
        """Return the exit status: 1 if a file was unreadable or damaged."""
        recordings = Recordings(sources, self._settings)
        for fault in recordings.faults:
            log.error("%s", fault)
        status, bookmark = int(bool(recordings.faults)), None
        with ExitStack() as stack:
            if sources and self._settings.history.days and has_gallery():
                gallery = stack.enter_context(Gallery.open())
                bookmark = Bookmark(gallery, recordings, self._settings.ingest)
                if not self._settings.ingest.again:
                    bookmark.skip_what_is_read()
            for feed, report in stack.enter_context(
                closing(recordings.read(on_progress, self._stop))
            ):
                if not isinstance(report, Finished):
                    if not self._send(report):
                        break
                    if bookmark:
                        bookmark.sent(report)
                elif report.error:
                    log.error("%s", report.error)
                    status = 1
                elif not self._stop.is_set():
                    if note := recordings.note_on(feed, report):
                        log.info("%s", note)
                    if bookmark:
                        bookmark.finished(feed)
            if bookmark and not self._stop.is_set():
                bookmark.conclude()
        return status

    def _send(self, report: Report) -> bool:
        """Return False if stopped while Redis was away."""
        if report.recording and report.recording.old and not self._met_old:
            self._met_old = True
            log.info("%s", _what_becomes_of_old(self._settings.history.days))
        while True:
            with self._outage:
                if isinstance(report, Sighting):
                    self._producer.send(report, wait=True, stop=self._stop)
                else:
                    miss = replace(report, input=self._producer.redact(report.input))
                    emit(self._bus, missed_event(miss))
                return True
            if self._stop.is_set():
                return False


def _what_becomes_of_old(days: float) -> str:
    kept = (
        f"go into the history at their own time, and stay for {days:g} days from now"
        if days
        else "are not kept, since history.days is 0"
    )
    return f"Walks in old recordings {kept}. Only a sink with `recordings: true` gets them."
