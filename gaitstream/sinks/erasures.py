"""Tell every sink of every erasure, from the gallery, whatever has become of the stream."""

import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property

from gaitstream.errors import SetupError
from gaitstream.events import CameraEvent, ErasedEvent, Event, erased_event
from gaitstream.gallery import deliveries, site
from gaitstream.gallery.locks import open_impatient
from gaitstream.gallery.store import Gallery, from_stored
from gaitstream.settings.root import Settings
from gaitstream.sinks.sink import GALLERY_WAIT_S, Sink, SinkError

SERVICE_WAIT_S = 10.0
"""How long a command waits for the running service to pass an erasure on."""
POLL_S = 0.05


def erasure_event(person_id: str, erased_at: int) -> ErasedEvent:
    """Someone whom a restore brought back can be erased twice, so the id holds the time."""
    facts = {"id": f"{person_id}-erased-{erased_at}", "time": from_stored(erased_at)}
    return erased_event(person_id).model_copy(update=facts)


class WithErasures:
    """Wraps a sink. It gets the erasures that it is owed first, and no erased person after."""

    def __init__(self, name: str, sink: Sink) -> None:
        self._name, self._sink = name, sink

    @cached_property
    def _gallery(self) -> Gallery:
        return open_impatient(GALLERY_WAIT_S)

    @property
    def complaint(self) -> str | None:
        return self._sink.complaint

    def ready(self) -> None:
        self._sink.ready()
        _send_owed(self._gallery, self._name, self._sink)

    def send(self, events: Sequence[Event]) -> None:
        self._sink.send([screened for event in events if (screened := self._screen(event))])

    def close(self) -> None:
        self._sink.close()
        if "_gallery" in vars(self):
            self._gallery.close()

    def _screen(self, event: Event) -> Event | None:
        """The gallery is erased before the stream is, so an event may still name someone gone."""
        gallery = self._gallery
        if isinstance(event, CameraEvent):
            return event
        person_id = event.data.person_id
        if isinstance(event, ErasedEvent):
            return (
                None if deliveries.is_listed(gallery, self._name, event.data.person_id) else event
            )
        if person_id and deliveries.is_erased(gallery, person_id):
            return None
        near = getattr(event.data, "candidates", ())
        kept = tuple(one for one in near if not deliveries.is_erased(gallery, one.person_id))
        if kept == near:
            return event
        return event.model_copy(update={"data": event.data.model_copy(update={"candidates": kept})})


def owe_erasures(gallery: Gallery, settings: Settings) -> None:
    """Put the configured sinks on the gallery's list, in case no service has yet."""
    deliveries.register(gallery, _configurations(gallery, settings))


def tell_sinks(gallery: Gallery, settings: Settings) -> list[str]:
    """See that the sinks get the erasures they are owed. Return a line on each that has not."""
    configurations, fed = _configurations(gallery, settings), deliveries.fed(gallery)
    deadline, faults = time.monotonic() + SERVICE_WAIT_S, []
    for name in sorted({*configurations, *fed}):
        while deliveries.owed(gallery, name):
            if name not in fed or not site.running_service():
                faults += _visit(gallery, configurations.get(name), name)
                break
            if time.monotonic() > deadline:
                faults.append(f"{_untold(name)}: `gaitstream status` says why.")
                break
            time.sleep(POLL_S)
    return faults


def _configurations(gallery: Gallery, settings: Settings) -> dict[str, Settings]:
    """Map each sink to the settings that have it: the command's own, or else the site's."""
    return {
        name: each for each in (site.configured(gallery), settings) if each for name in each.sinks
    }


def _visit(gallery: Gallery, settings: Settings | None, name: str) -> list[str]:
    from gaitstream.sinks.configured import sink_named  # Spares other commands httpx's import.

    if settings is None:
        return [f"{_untold(name)}: give this command the service's config file and variables."]
    try:
        with closing(sink_named(settings, name)) as sink:
            sink.ready()
            _send_owed(gallery, name, sink)
    except (SinkError, SetupError) as error:
        return [f"{_untold(name)}: {error}"]
    return []


def _untold(name: str) -> str:
    if name == "mqtt":
        return "The MQTT broker has not been told, and may still retain the name"
    if name == "frigate":
        return "Frigate has not been told, and may still have the name as a label"
    return f"The webhook {name.removeprefix('webhook:')} has not been told"


def _send_owed(gallery: Gallery, name: str, sink: Sink) -> None:
    for person_id, erased_at in deliveries.owed(gallery, name).items():
        sink.send([erasure_event(person_id, erased_at)])
        deliveries.mark_sent(gallery, name, person_id)
