"""Read files and folders of videos at their time of filming: for `identify` and for ingest."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from gaitstream.errors import SourceError
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.files import stream_files
from gaitstream.extraction.pool import Finished
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings
from gaitstream.text import count
from gaitstream.video.archive import feeds_of, videos_in
from gaitstream.video.filming import Filming, filming_of
from gaitstream.video.source import Source, as_camera, joined

log = logging.getLogger(__name__)

TOLD_IN_FULL = 5
"""With more files than this, only the first that is dated in each way gets a line."""
_HOW = {
    "start": "by --start",
    "name": "by the name",
    "metadata": "by the metadata",
    "modified": "by the time of the last change",
}


def parts_of(feed: Source) -> list[Source]:
    return [replace(feed, following=()), *feed.following]


class Recordings:
    """The files of one command. `feeds` is what is left to read: each a file, or several joined."""

    def __init__(self, sources: Sequence[Source], settings: Settings) -> None:
        self.read_at = datetime.now(UTC)
        self.faults: list[SourceError] = []
        """Folders that could not be listed."""
        self.feeds: list[Source] = []
        self._settings = settings
        self._in_folders: set[str] = set()
        self._filmings: dict[str, Filming] = {}
        self._dated = Counter[str]()
        self._told: set[str] = set()
        self._list(sources)
        self._many = sum(len(feed.following) + 1 for feed in self.feeds) > TOLD_IN_FULL

    def was_named(self, feed: Source) -> bool:
        """It was typed, and not found in a folder."""
        return str(feed) not in self._in_folders

    def note_on(self, feed: Source, finished: Finished) -> str | None:
        """Say why a typed file gave no walk. In a recorder's folder most give none."""
        if finished.tally.walks or not self.was_named(feed):
            return None
        return f"No walk in {feed.input}: {finished.tally.why_nothing()}."

    def filming(self, file: Source) -> Filming:
        if str(file) not in self._filmings:
            self._filmings[str(file)] = filming_of(file, self._settings.ingest.fps, self.read_at)
        return self._filmings[str(file)]

    def read(
        self,
        on_progress: Callable[[float], None] | None = None,
        stop: threading.Event | None = None,
        *,
        in_process: bool = False,
    ) -> Generator[tuple[Source, Report | Finished], None, None]:
        """Yield each feed's reports, then its `Finished`. `on_progress` goes from 0 to 1.

        Of an old recording's walk only the last sighting comes: nobody is there to be greeted.
        """
        advance = on_progress and (lambda done: on_progress(done / len(self.feeds)))
        reports = stream_files(self.feeds, self._settings, advance, stop, in_process=in_process)
        with closing(reports):
            for index, report in reports:
                feed = self.feeds[index]
                if isinstance(report, Finished):
                    for part in parts_of(feed)[: report.tally.reading.files_done + 1]:
                        if report.tally.reading.frames:
                            self._tell(part)
                    yield feed, report
                    continue
                file = next(part for part in (feed, *feed.following) if part.input == report.input)
                self._tell(file)
                filming = self.filming(file)
                early = isinstance(report, Sighting) and not report.last
                if not (early and filming.recording_at(report.start_s or 0).old):
                    yield feed, _at_its_time(report, filming)
        if self._dated.total() > TOLD_IN_FULL:
            ways = (f"{number:,} {_HOW[way]}" for way, number in self._dated.most_common())
            log.info("Dated %s: %s.", count(self._dated.total(), "file"), ", ".join(ways))

    def _list(self, sources: Sequence[Source]) -> None:
        ingest, named, files = self._settings.ingest, [], []
        for source in sources:
            if ingest.camera:
                source = as_camera(source, ingest.camera, self._settings)
            is_folder = source.kind == "folder"
            videos = videos_in(source, self._settings, self.faults.append) if is_folder else []
            self._in_folders.update(map(str, videos))
            files += videos or [source]
            if not ingest.join:
                self.feeds += videos or [source]
            elif videos:
                self.feeds += feeds_of(videos)
            else:
                named.append(source)
        if named:
            self.feeds.insert(0, joined(named) if len(named) > 1 else named[0])
        start = ingest.start
        for file in files if start else ():
            self._filmings[str(file)] = filming = filming_of(file, ingest.fps, self.read_at, start)
            start = filming.end

    def _tell(self, file: Source) -> None:
        """Say, once, what time the file was given and why."""
        filming = self.filming(file)
        way = filming.time_from
        if way not in _HOW or str(file) in self._told:
            return
        self._told.add(str(file))
        self._dated[way] += 1
        if not self._many or self._dated[way] == 1:
            when = f"{filming.start.astimezone():%Y-%m-%d %H:%M:%S %Z}"
            doubt = f" ({filming.doubt}: check the time zone)" if filming.doubt else ""
            hint = " If that is wrong, give --start." if way == "modified" else ""
            log.info("%s starts at %s, %s%s.%s", file.input, when, _HOW[way], doubt, hint)


def _at_its_time(report: Report, filming: Filming) -> Report:
    start_s, end_s = round(report.start_s or 0, 3), round(report.end_s or 0, 3)
    ended_at = filming.start + timedelta(seconds=end_s)
    if filming.time_from in ("modified", "reading"):  # As for a pipe, whose length is not known.
        ended_at = min(ended_at, datetime.now(UTC))
    return replace(
        report,
        started_at=ended_at - timedelta(seconds=end_s - start_s),
        ended_at=ended_at,
        start_s=start_s,
        end_s=end_s,
        recording=filming.recording_at(start_s),
    )
