"""Erasing a person from every store, and the upkeep that makes data expire.

The gallery notes an erasure in the transaction that deletes the person. Each later step can be
repeated, and is, until it has succeeded once.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from gaitstream.bus.connection import BUS_ERRORS, Bus, connect_if_any
from gaitstream.bus.erasure import clean_streams, rewrite_append_only_file
from gaitstream.bus.models import published_gallery, recipe_of, withdraw_model
from gaitstream.bus.outbox import emit, expire_events
from gaitstream.bus.server import stored_bus
from gaitstream.enrolment.models import ensure_published, publish, with_known_prefix
from gaitstream.errors import SetupError
from gaitstream.events import erased_event
from gaitstream.gallery import erasure, history
from gaitstream.gallery.erasure import Place, Traces
from gaitstream.gallery.store import Gallery, from_stored
from gaitstream.settings.root import Settings

IN_FLIGHT_MS = 60_000
"""What reaches Redis this soon after an erasure may be from before it, or its clock is ahead."""
SHORTEST_EVENT_LIFE_S = 3600
"""Even with no history, a subscriber that restarts should find the events that it missed."""


def forget(gallery: Gallery, settings: Settings, person_id: str) -> str | None:
    """Erase a person. Return a line on what could not be reached yet, if anything."""
    with gallery.lock():
        return finish(gallery, settings, erasure.erase(gallery, [person_id], "forgotten"))


def finish(gallery: Gallery, settings: Settings, traces: Traces | None = None) -> str | None:
    """Carry every erasure through to Redis and the files, then publish the model that is left.

    `traces` are those of an erasure just made, which still know its names. Returns as `forget`.
    """
    settings = with_known_prefix(gallery, settings)
    faults: list[str] = []
    with gallery.lock():
        traces = traces or erasure.erase_expired(gallery)
        for step in (_clean_chosen_server, _clean_private_server):
            with _noting(faults):
                step(gallery, settings, traces)
        warning = publish(gallery, settings)  # Before the rebuild, since the workers are waiting.
        with _noting(faults):
            erasure.clean_files(gallery)
    if faults:
        return (
            f"The erasure is not complete. {' '.join(faults)} "
            "`gaitstream people purge` completes it, and so does the service when it runs."
        )
    return warning


def catch_up(gallery: Gallery, settings: Settings, bus: Bus) -> None:
    """Expire people and history, erase from this Redis, and publish the model.

    After this, workers may start. It costs little when nothing is due.
    """
    gallery.remember(recipe=recipe_of(settings.recognition))
    traces = erasure.erase_expired(gallery)
    history.expire(gallery, settings)
    _clean(gallery, bus, traces)
    ensure_published(gallery, settings, bus)
    expire_events(bus, max(settings.history.days * 86_400, SHORTEST_EVENT_LIFE_S))


def housekeep(gallery: Gallery, settings: Settings, bus: Bus) -> None:
    """Catch up, and finish erasures in the state folder, which does not need Redis to be up."""
    try:
        catch_up(gallery, settings, bus)
    finally:
        erasure.clean_files(gallery)
        if not bus.private:  # A site that has moved to its own Redis still has the old files.
            _clean_private_server(gallery, settings, None)


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        faults.append(str(error))
    except BUS_ERRORS as error:
        faults.append(f"Redis failed: {str(error).rstrip('.')}.")


def _clean_chosen_server(gallery: Gallery, settings: Settings, traces: Traces | None) -> None:
    """Clean the server that the settings lead to, if there is anything to clean."""
    if not erasure.unfinished(gallery, "redis"):
        return
    if bus := connect_if_any(settings):
        with bus:
            _clean(gallery, bus, traces)
    elif address := gallery.recall("redis_address"):
        raise SetupError(f"The service uses Redis at {address}: name it with --config or --redis.")


def _clean_private_server(gallery: Gallery, settings: Settings, traces: Traces | None) -> None:
    """Clean the private server's files, which stay in the state folder while it is stopped."""
    if erased := erasure.unfinished(gallery, "private_redis"):
        with stored_bus(settings) as bus:
            if bus:
                _clean(gallery, bus, traces)
            else:
                erasure.finished(gallery, "private_redis", erased)


def _clean(gallery: Gallery, bus: Bus, traces: Traces | None) -> None:
    on_disk_here = bus.private and bus.address.startswith("unix:")
    place: Place = "private_redis" if on_disk_here else "redis"
    if not erasure.unfinished(gallery, place):
        return
    with gallery.lock():
        if not (erased := erasure.unfinished(gallery, place)):  # The lock's last holder did it.
            return
        # The private server may still hold the model of a gallery that was deleted.
        held = published_gallery(bus) if bus.private else None
        # From here on no worker can emit an event that names them.
        withdraw_model(bus, gallery.id, gallery.generation, held[0] if held else gallery.former_id)
        for person_id, time in erased.items():
            # Someone whom a restore brought back can be erased twice, and that is a new event.
            facts = {"id": f"{person_id}-erased-{time}", "time": from_stored(time)}
            emit(bus, erased_event(person_id).model_copy(update=facts))
        traces = Traces(erased, traces.names, traces.tracks) if traces else Traces(erased)
        clean_streams(bus, erased, traces.scrub, max(erased.values()) // 1000 + IN_FLIGHT_MS)
        if on_disk_here:
            rewrite_append_only_file(bus)
        erasure.finished(gallery, place, erased)
