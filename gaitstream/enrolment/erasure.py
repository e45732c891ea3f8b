"""Erasing a person from every store, and the upkeep that makes data expire.

The gallery notes an erasure in the transaction that deletes the person. Each later step can be
repeated, and is, until it has succeeded once.
"""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from gaitstream.bus.connection import BUS_ERRORS, Bus, connect, open_bus
from gaitstream.bus.erased_names import announce
from gaitstream.bus.erasure import clean_open_tracks, clean_streams, queued_before_erasure
from gaitstream.bus.models import published_gallery, recipe_of, withdraw_model
from gaitstream.bus.outbox import emit, expire_events
from gaitstream.bus.persistence import rewrite_files
from gaitstream.bus.server import stored_bus
from gaitstream.bus.snapshot import snapshot
from gaitstream.bus.url import memory_url, named_url
from gaitstream.enrolment import rejudging
from gaitstream.enrolment.models import (
    ensure_published,
    publish,
    publish_to,
    refuse_another_site,
)
from gaitstream.enrolment.study import study
from gaitstream.errors import SetupError
from gaitstream.gallery import clock, erasure, history, name_marks, removals, site
from gaitstream.gallery.erasure import DIRTY, QUEUED, Place, Traces
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.sinks.erasures import erasure_event, owe_erasures, tell_sinks

log = logging.getLogger(__name__)

QUEUE_WAIT_S = 10.0
"""How long an erasure waits for the workers to judge the walks that were queued before it."""
QUEUE_POLL_S = 0.05
IN_FLIGHT_MS = 60_000
"""What reaches Redis this soon after an erasure may be from before it, or its clock is ahead."""
SHORTEST_EVENT_LIFE_S = 3600
"""Even with no history, a subscriber that restarts should find the events that it missed."""


def forget(gallery: Gallery, settings: Settings, person_id: str) -> str | None:
    """Erase a person. Return a line on what could not be reached yet, if anything."""
    with gallery.lock():
        owe_erasures(gallery, settings)
        return finish(gallery, settings, erasure.erase(gallery, [person_id], "forgotten"))


def finish(gallery: Gallery, settings: Settings, traces: Traces | None = None) -> str | None:
    """Carry every erasure through to Redis, the files and the sinks, and publish the new model.

    `traces` are those of an erasure just made, which know its tracks too. Returns as `forget`.
    """
    faults: list[str] = []
    with gallery.lock():
        traces = traces or erasure.erase_expired(gallery)
        with _noting(faults), erasure.cleaning_files(gallery):
            for step in (_clean_named_server, _clean_memory_server, _clean_private_server):
                with _noting(faults):
                    step(gallery, settings, traces)
            warning = publish(gallery, settings)
    faults += tell_sinks(gallery, settings)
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
    removals.ensure_file(gallery)
    refuse_another_site(gallery, bus)
    with _cleaning_streams(gallery, bus, traces):
        ensure_published(gallery, settings, bus)
    if not clock.doubt(gallery):
        expire_events(bus, max(settings.history.days * 86_400, SHORTEST_EVENT_LIFE_S))


def housekeep(gallery: Gallery, settings: Settings, bus: Bus) -> None:
    """Catch up, and finish erasures in the state folder, which does not need Redis to be up."""
    try:
        catch_up(gallery, settings, bus)
        _clean_disk(gallery, bus)
        study(gallery, settings)
        rejudging.rejudge(gallery, settings, rejudging.PATIENCE_S)
        rejudging.announce(gallery, bus)
    finally:
        erasure.clean_files(gallery)
        if not bus.private:  # A site that has moved to its own Redis still has the old files.
            _clean_private_server(gallery, settings, None)
    if doubt := clock.doubt(gallery):
        raise SetupError(doubt)


def finish_unattended(gallery: Gallery, settings: Settings) -> str | None:
    """Do the service's erasing while there is no service. Returns as `forget`."""
    due = erasure.expired(gallery) and not clock.doubt(gallery)
    left = erasure.unfinished(gallery, "files") or erasure.unfinished(
        gallery, "private_redis", DIRTY
    )
    return finish(gallery, settings) if (due or left) and not site.running_service() else None


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        faults.append(str(error))
    except BUS_ERRORS as error:
        faults.append(f"Redis failed: {str(error).rstrip('.')}.")


def _clean_named_server(gallery: Gallery, settings: Settings, traces: Traces | None) -> None:
    """Clean the server that the settings name, or else the one that the site has used."""
    if not erasure.unfinished(gallery, "redis"):
        return
    if named_url(settings.redis) in (None, memory_url()):
        if not (address := gallery.recall("redis_address")):
            return
        try:
            bus = connect(site.with_server(gallery, settings, address))
        except SetupError as error:
            raise SetupError(
                f"This site has used another Redis. {error} Name it with --config or --redis, or "
                "pass --redis-is-gone to `people purge` if it and its data no longer exist."
            ) from None
    else:
        bus = connect(settings)
    with bus:
        _clean(gallery, settings, bus, traces)


def _clean_memory_server(gallery: Gallery, settings: Settings, traces: Traces | None) -> None:
    if erased := erasure.unfinished(gallery, "memory_redis"):
        bus = None
        with suppress(SetupError):  # A server that was killed leaves its address, and no data.
            bus = open_bus(url, settings.redis, private=True) if (url := memory_url()) else None
        if bus is None:
            return erasure.finished(gallery, "memory_redis", erased)
        with bus:
            _clean(gallery, settings, bus, traces)
    return None


def _clean_private_server(gallery: Gallery, settings: Settings, traces: Traces | None) -> None:
    """Clean the private server's files, which stay in the state folder while it is stopped."""
    if erased := erasure.unfinished(gallery, "private_redis"):
        with stored_bus(settings) as bus:
            if bus:
                _clean(gallery, settings, bus, traces)
            else:
                erasure.finished(gallery, "private_redis", erased)


def _clean(gallery: Gallery, settings: Settings, bus: Bus, traces: Traces | None) -> None:
    """Clean one server, or raise SetupError with what is left in it."""
    with _cleaning_streams(gallery, bus, traces):
        publish_to(gallery, settings, bus)
    working = any(worker["role"] == "recognize" for worker in snapshot(bus)["workers"])
    deadline = time.monotonic() + QUEUE_WAIT_S
    while not _clean_disk(gallery, bus):
        if not working or time.monotonic() > deadline:
            raise SetupError(
                "Walks that were queued before it may be theirs, and stay in Redis until a "
                "recognition worker has judged them."
            )
        time.sleep(QUEUE_POLL_S)


def _place(bus: Bus) -> Place:
    if not bus.private:
        return "redis"
    return "private_redis" if bus.address.startswith("unix:") else "memory_redis"


@contextmanager
def _cleaning_streams(gallery: Gallery, bus: Bus, traces: Traces | None) -> Iterator[None]:
    """Withdraw the model, then clean the streams while the block gives the workers a new one."""
    if not erasure.unfinished(gallery, place := _place(bus), DIRTY):
        yield
        return
    with gallery.lock(), ThreadPoolExecutor(1) as background:
        if not (erased := erasure.unfinished(gallery, place, DIRTY)):  # The last holder did it.
            yield
            return
        # The private server may still hold the model of a gallery that was deleted.
        held = published_gallery(bus) if bus.private else None
        # From here on no worker can emit an event that names them.
        withdraw_model(bus, gallery.id, gallery.generation, held[0] if held else gallery.former_id)
        traces = Traces(gallery, erased, traces.tracks if traces else ())
        for person_id, erased_at in erased.items():
            announce(bus, person_id, traces.marks[person_id], name_marks.KEPT_DAYS * 86_400)
            emit(bus, erasure_event(person_id, erased_at))
        clean_open_tracks(bus, traces.redact)
        until_ms = max(erased.values()) // 1000 + IN_FLIGHT_MS
        cleaning = background.submit(
            clean_streams, bus, erased, traces.tracks, traces.scrub, traces.redact, until_ms
        )
        try:
            yield
        finally:
            cleaning.result()
            erasure.finished(gallery, place, erased, QUEUED)


def _clean_disk(gallery: Gallery, bus: Bus) -> bool:
    """Rewrite the server's files once no earlier walk is queued. Return whether that is done."""
    if erased := erasure.unfinished(gallery, place := _place(bus), QUEUED):
        if queued_before_erasure(bus):
            return False
        with gallery.lock():
            if place != "memory_redis" and not rewrite_files(bus):
                log.warning(
                    "Redis at %s does not allow its files to be rewritten. They may hold the "
                    "erased person until its administrator runs BGREWRITEAOF or BGSAVE.",
                    bus.address,
                )
            erasure.finished(gallery, place, erased)
    return True
