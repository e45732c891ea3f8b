"""Keep events, and the silhouettes of recent walks, in the gallery's file."""

from collections.abc import Sequence

from gaitstream.bus.connection import Bus
from gaitstream.bus.ended_walks import take_ended_walks
from gaitstream.events import Event
from gaitstream.gallery import history, silhouettes
from gaitstream.gallery.locks import open_impatient
from gaitstream.settings.history import HistorySettings
from gaitstream.sinks.sink import GALLERY_WAIT_S


class History:
    complaint: str | None = None

    def __init__(self, settings: HistorySettings, bus: Bus) -> None:
        self._settings = settings
        self._bus = bus
        self._gallery = open_impatient(GALLERY_WAIT_S)

    def ready(self) -> None:
        """The file is open already."""

    def send(self, events: Sequence[Event]) -> None:
        self._keep_walks()  # First, so that no event is shown without its picture.
        if self._settings.days:
            history.record(self._gallery, events)

    def close(self) -> None:
        self._gallery.close()

    def _keep_walks(self) -> None:
        for batch in take_ended_walks(self._bus):
            with self._gallery.transaction():
                for sighting, person_id in batch if self._settings.silhouette_hours else ():
                    silhouettes.keep_recent(self._gallery, sighting, person_id)
