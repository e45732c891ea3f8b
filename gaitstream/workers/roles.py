"""Start the worker of a role: for `gaitstream worker`, and in each child of `run`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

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
    sources: Sequence[Source] = (),
    on_progress: Callable[[float], None] | None = None,
    drain: bool = False,
) -> int:
    """Work until done or `stop`, and return the exit status. A role loads only what it needs."""
    if role == "ingest":
        from gaitstream.workers.ingest.worker import ingest

        return ingest(sources, settings, bus, stop, on_progress)
    if role == "recognize":
        from gaitstream.workers.recognize import recognize

        recognize(settings, bus, stop, drain=drain)
    else:
        from gaitstream.workers.deliver import deliver

        deliver(settings, bus, stop)
    return 0
