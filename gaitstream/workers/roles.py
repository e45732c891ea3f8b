"""Start the worker of a role: for `gaitstream worker`, and in each child of `run`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.gallery.site import has_gallery
from gaitstream.gallery.store import Gallery
from gaitstream.workers.roster import Part, Roster

if TYPE_CHECKING:
    from gaitstream.bus.connection import Bus
    from gaitstream.settings.root import Settings
    from gaitstream.video.source import Source


def work(
    role: str,
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    *,
    sources: Sequence[Source] | None = None,
    part: Part | None = None,
    on_progress: Callable[[float], None] | None = None,
    drain: bool = False,
    on_turn: Callable[[], object] = lambda: None,
) -> int:
    """Work until done or `stop`, and return the exit status. A role loads only what it needs.

    With a `part`, its share of the cameras that are added to the config file join `sources`.
    Before `deliver`, whoever holds the site's lock calls `start_service`.
    """
    if role == "ingest":
        from gaitstream.enrolment.models import refuse_another_site
        from gaitstream.workers.ingest.worker import ingest

        if has_gallery():
            with Gallery.open() as gallery, suppress(*BUS_ERRORS):
                refuse_another_site(gallery, bus)
        return ingest(sources or (), settings, bus, stop, on_progress, part)
    if role == "recognize":
        from gaitstream.workers.recognize import recognize

        recognize(settings, bus, stop, drain=drain, on_turn=on_turn)
    else:
        from gaitstream.workers.config_change import keep_delivering

        roster = None if sources is None else Roster(sources, settings, part)
        keep_delivering(settings, bus, stop, roster)
    return 0
