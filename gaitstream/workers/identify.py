"""The whole pipeline on files, with no broker."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from gaitstream.enrolment.models import EMPTY_GALLERY, current_model
from gaitstream.errors import SetupError
from gaitstream.events import WalkEvent
from gaitstream.extraction.files import OnProgress, stream_files
from gaitstream.extraction.pool import Finished
from gaitstream.gait.sighting import Sighting
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source, sources_from
from gaitstream.workers.verdicts import judge


def identify(
    walks: Sequence[str], settings: Settings, on_progress: OnProgress | None = None
) -> Iterator[tuple[Source, WalkEvent | Finished]]:
    """Yield the events that `run` would emit, and a `Finished` after each source's last."""
    sources = sources_from(walks, settings)
    for source in sources:
        if source.kind == "live":
            raise SetupError(f"{source} is a live camera. Watch it with `gaitstream run`.")
    with Gallery.open() as gallery:
        model = current_model(gallery, settings)
    if not model.names:
        raise SetupError(EMPTY_GALLERY)
    named_early: set[str] = set()
    with closing(stream_files(sources, settings, on_progress)) as reports:
        for index, report in reports:
            if isinstance(report, Finished):
                yield sources[index], report
            elif isinstance(report, Sighting) and (report.last or report.track not in named_early):
                for event in filter(None, judge(model, [report])):
                    named_early.add(report.track)
                    yield sources[index], event
                if report.last:
                    named_early.discard(report.track)
