"""Keep events, and the silhouettes of recent walks, in the gallery's file."""

from collections.abc import Sequence

from gaitstream.bus.connection import Bus
from gaitstream.bus.ended_walks import take_ended_walks
from gaitstream.events import Event
from gaitstream.gallery import history, silhouettes
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.settings.history import HistorySettings
from gaitstream.sinks.sink import SinkError


class History:
    def __init__(self, settings: HistorySettings, bus: Bus) -> None:
        self._settings = settings
        self._bus = bus
        self._gallery = Gallery.open()

    def ready(self) -> None:
        """The file is open already."""

    def send(self, events: Sequence[Event]) -> None:
        try:
            self._keep_walks()  # First, so that no event is shown without its picture.
            if self._settings.days:
                history.record(self._gallery, events)
        except StorageError as error:
            raise SinkError(f"cannot write to {self._gallery.path}: {error}") from None

    def close(self) -> None:
        self._gallery.close()

    def _keep_walks(self) -> None:
        for batch in take_ended_walks(self._bus):
            with self._gallery.transaction():
                for sighting, person_id in batch if self._settings.silhouette_hours else ():
                    silhouettes.keep_recent(self._gallery, sighting, person_id)
