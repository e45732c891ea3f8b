"""Run one worker until it is told to stop: for `gaitstream worker`, and as a child of `run`."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from gaitstream.bus import health
from gaitstream.bus.connection import BUS_ERRORS, Bus

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings
    from gaitstream.video.source import Source

INTERRUPTED = 130
"""The shell's exit status for Ctrl-C: the files were not read to their end."""


def stop_on_signals() -> threading.Event:
    """Return an event that SIGTERM, SIGHUP or Ctrl-C sets. A second Ctrl-C ends the process."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        if number == signal.SIGINT:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        # The interrupted code may hold the event's lock, so another thread has to set it.
        threading.Thread(target=stop.set).start()

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As nohup leaves it.
        signal.signal(signal.SIGHUP, handle)
    return stop


def work_ingest(
    sources: Sequence[Source],
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    on_progress: Callable[[float], None] | None = None,
) -> int:
    """Ingest with a heartbeat, and return the exit status."""
    from gaitstream.service.ingest import ingest

    with _heartbeat(bus, "ingest"):
        status = ingest(sources, settings, bus, stop, on_progress)
    cut_short = stop.is_set() and all(source.kind != "live" for source in sources)
    return INTERRUPTED if cut_short else status


@contextmanager
def _heartbeat(bus: Bus, role: str) -> Iterator[None]:
    name, done = health.worker_name(role), threading.Event()

    def beat() -> None:
        while not done.is_set():
            with suppress(*BUS_ERRORS):  # The worker itself reports an outage.
                health.beat(bus, "worker", name, {"role": role})
            done.wait(health.BEAT_S)
        with suppress(*BUS_ERRORS):
            health.leave(bus, "worker", name)

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(health.BEAT_S)
