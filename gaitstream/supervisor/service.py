"""Become the site's one service, or join the one that is running as its client."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gaitstream.bus.connection import connect, errors_as_one_line
from gaitstream.bus.models import published_gallery
from gaitstream.bus.server import Broker, open_broker, server_kind
from gaitstream.bus.snapshot import is_delivering, snapshot
from gaitstream.bus.url import named_url, parse_address, private_urls
from gaitstream.errors import GaitstreamError, SetupError
from gaitstream.gallery import site
from gaitstream.gallery.site import Service, ServiceLock
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings

log = logging.getLogger(__name__)

POLL_S = 0.1


def lock_for(settings: Settings, *, lasting: bool) -> ServiceLock:
    url = named_url(settings.redis)
    return ServiceLock(Service(server_kind(settings), url and parse_address(url).label, lasting))


def wait_for_turn(lock: ServiceLock, stop: threading.Event, joiner: Settings | None = None) -> bool:
    """Return True with the lock, or once `joiner` can join its holder. Return False if stopped."""
    said = False
    while not lock.try_acquire():
        if service := site.running_service():
            if joiner and _can_join(service, joiner):
                break
            if not said:
                log.info("Waiting for the service that is running with this state folder to end")
            said = True
        if stop.wait(POLL_S):
            return False
    return True


def client_settings(settings: Settings) -> Settings:
    """Return the settings that a second `run` works with, and say which of its own do not count."""
    client, ignored = site.as_client(settings)
    with Gallery.open() as gallery:
        if settings.config_file != site.config_file(gallery):
            ignored += [name for name in ("mqtt", "webhooks", "frigate") if getattr(settings, name)]
    if ignored:
        log.warning("A service is running here, and its settings count for %s", ", ".join(ignored))
    return client if named_url(client.redis) else client.with_redis(url=None)


@contextmanager
def broker_for(lock: ServiceLock, settings: Settings, *, live: bool) -> Iterator[Broker]:
    """Open the server. A client that could not start it again has to end when the service does."""
    service = None if lock.held else site.running_service()
    if service is None or service.server == server_kind(settings) != "memory":
        with open_broker(settings, live=live) as broker:
            yield broker
        return

    def tend() -> None:
        if site.running_service() is None:
            raise GaitstreamError("The service that this run had joined has ended. Run it again.")

    with connect(settings) as bus:
        yield Broker(bus, None, tend)


def _can_join(service: Service, settings: Settings) -> bool:
    """Return False to wait for a short run's end, or raise if there is no end to wait for."""
    url = named_url(settings.redis)
    if url is None and service.server != "named":
        restartable = service.server == server_kind(settings.with_redis(url=None)) == "private"
        return restartable or (service.lasting and bool(private_urls()))
    if url and (parse_address(url).label == service.address or _serves_this_site(settings)):
        return True
    if service.lasting:
        raise SetupError(
            f"This state folder has a running service, on {service.address or 'its own Redis'}. "
            "Leave out --redis and redis.url to join it, or set GAITSTREAM_HOME for another site."
        )
    return False


def _serves_this_site(settings: Settings) -> bool:
    """One server can have several addresses."""
    with connect(settings) as bus, errors_as_one_line(bus), Gallery.open() as gallery:
        held = published_gallery(bus)
        return bool(held and held[0] == gallery.id and is_delivering(snapshot(bus)))
