"""What the service does before it reads any event."""

import threading
from collections.abc import Callable

from gaitstream.bus.connection import Bus
from gaitstream.bus.models import published_gallery, withdraw_model
from gaitstream.bus.outage import Outage
from gaitstream.enrolment.erasure import catch_up
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings


def start_service(
    settings: Settings, bus: Bus, stop: threading.Event, tend: Callable[[], None] = lambda: None
) -> None:
    """Make sure that the keys in Redis are this site's and name nobody erased. Then publish."""
    outage = Outage("The service", stop)
    while not stop.is_set():
        tend()
        with outage, Gallery.open() as gallery:
            if bus.private and (held := published_gallery(bus)) and held[0] != gallery.id:
                withdraw_model(bus, gallery.id, 0, replaces=held[0])  # Its gallery was deleted.
            catch_up(gallery, settings, bus)
            return
