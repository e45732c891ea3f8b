"""Run the delivery worker afresh whenever the config file gives it other settings."""

import logging
import threading
from collections.abc import Sequence

from gaitstream.bus.connection import Bus
from gaitstream.gallery import site
from gaitstream.gallery.store import Gallery
from gaitstream.home import default_config
from gaitstream.settings.following import POLL_S, Following
from gaitstream.settings.root import Settings
from gaitstream.sinks.configured import sink_named
from gaitstream.timing import repeating
from gaitstream.workers.deliver import deliver
from gaitstream.workers.roster import Roster

log = logging.getLogger(__name__)


def keep_delivering(
    settings: Settings, bus: Bus, stop: threading.Event, roster: Roster | None
) -> None:
    """Each sink keeps its place in the stream, so it loses no event to a change."""

    def check(changed: Settings) -> None:
        _expected(roster, changed)
        for name in changed.sinks:
            sink_named(changed, name).close()

    config = Following(settings, settings.config_file or default_config(), check)
    while True:
        _deliver_until_changed(config, bus, stop, roster)
        if stop.is_set():
            return
        log.info("Using the changed settings in %s", config.path)
        with Gallery.open() as gallery:
            site.record(gallery, config.current)


def _deliver_until_changed(
    config: Following, bus: Bus, stop: threading.Event, roster: Roster | None
) -> None:
    settings, over = config.current, threading.Event()

    def look() -> None:
        if stop.is_set() or _matter(settings, config.refresh()):
            over.set()

    with repeating(look, POLL_S):
        deliver(settings, bus, over, _expected(roster, settings), lambda: config.problems)


def _expected(roster: Roster | None, settings: Settings) -> Sequence[str] | None:
    return None if roster is None else [source.camera for source in roster.cameras(settings)]


def _matter(old: Settings, new: Settings) -> bool:
    """Drawing on a camera's picture is no reason to drop the connection to the broker."""
    drawn = {"cameras": {"__all__": {"zone", "ignore"}}}
    return new is not old and new.model_dump(exclude=drawn) != old.model_dump(exclude=drawn)
