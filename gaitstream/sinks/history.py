"""Keep events, and the silhouettes of recent walks, in the gallery's file."""

import logging
import sqlite3
from collections.abc import Sequence

from gaitstream.bus.connection import Bus
from gaitstream.bus.events import Event
from gaitstream.bus.messages import decode_sighting
from gaitstream.bus.subscriber import BATCH
from gaitstream.gallery import history
from gaitstream.gallery.store import Gallery
from gaitstream.settings.history import HistorySettings
from gaitstream.sinks.sink import SinkError

log = logging.getLogger(__name__)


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
        except sqlite3.OperationalError as error:
            raise SinkError(f"cannot write to {self._gallery.path}: {error}") from None

    def close(self) -> None:
        self._gallery.close()

    def _keep_walks(self) -> None:
        redis, stream = self._bus.redis, self._bus.keys.walks
        while found := redis.xrange(stream, count=BATCH):
            with self._gallery.transaction():
                for _, fields in found if self._settings.silhouette_hours else ():
                    try:
                        sighting = decode_sighting(fields[b"sighting"])
                    except (KeyError, ValueError) as error:
                        log.warning("Cannot keep a walk's silhouettes: %s", error)
                        continue
                    person_id = fields.get(b"person_id", b"").decode()
                    history.keep_walk(self._gallery, sighting, person_id or None)
            redis.xdel(stream, *(id_ for id_, _ in found))
            if len(found) < BATCH:
                return
