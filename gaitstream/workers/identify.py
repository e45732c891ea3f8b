"""The whole pipeline, with no broker: for `identify` and the Python API."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from gaitstream.bus.models import NamedModel
from gaitstream.enrolment.models import EMPTY_GALLERY, current_model
from gaitstream.errors import SetupError
from gaitstream.events import MissedEvent, WalkEvent
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.pool import Finished
from gaitstream.gait.miss import Miss
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source, sources_from
from gaitstream.workers.passages import missed_event
from gaitstream.workers.recordings import Recordings
from gaitstream.workers.verdicts import judge


class Announcer:
    """Turns reports into the events that `run` would emit. `model` gives the current model."""

    def __init__(self, model: Callable[[], NamedModel]) -> None:
        self._model = model
        self._named_early: set[str] = set()

    def event_for(self, report: Report) -> WalkEvent | MissedEvent | None:
        if isinstance(report, Miss):
            return missed_event(report)
        if report.last:
            self._named_early.discard(report.track)
        elif report.track in self._named_early:
            return None
        [event] = judge(self._model(), [report])
        if event and not report.last:
            self._named_early.add(report.track)
        return event


def recordings_in(arguments: Sequence[str], settings: Settings) -> Recordings:
    """Return the files that the arguments name, or raise SetupError for a live camera."""
    sources = sources_from(arguments, settings)
    for source in sources:
        if source.kind == "live":
            raise SetupError(f"{source} is a live camera. Watch it with `gaitstream run`.")
    return Recordings(sources, settings)


def enrolled_model(settings: Settings) -> NamedModel:
    """Return the gallery's model, or raise SetupError if it has nobody to name."""
    with Gallery.open() as gallery:
        model = current_model(gallery, settings)
    if not model.names:
        raise SetupError(EMPTY_GALLERY)
    return model


def identify(
    recordings: Recordings,
    model: Callable[[], NamedModel],
    on_progress: Callable[[float], None] | None = None,
    *,
    in_process: bool = False,
) -> Iterator[tuple[Source, WalkEvent | MissedEvent | Finished]]:
    """Yield each feed's events, and a `Finished` after its last."""
    announcer = Announcer(model)
    with closing(recordings.read(on_progress, in_process=in_process)) as reports:
        for feed, report in reports:
            if result := report if isinstance(report, Finished) else announcer.event_for(report):
                yield feed, result
