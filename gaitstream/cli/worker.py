"""`gaitstream worker`."""

from __future__ import annotations

import sys
import threading
from typing import TYPE_CHECKING, Any, NoReturn

import click

from gaitstream.cli.common import config_option, fps_option, redis_option, settings_from
from gaitstream.cli.recordings import again_option, recording_options
from gaitstream.processes import stop_on_signals

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings


@click.group()
@config_option
def worker() -> None:
    """Run one worker, for pools across machines."""


@worker.command()
@click.argument("arguments", metavar="[SOURCE]...", nargs=-1)
@recording_options
@again_option
@fps_option
@redis_option
@config_option
def ingest(arguments: tuple[str, ...]) -> None:
    """Find walks in video, and queue them.

    With no SOURCE, all configured cameras are read. With files only, it exits once all is queued.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.video.source import sources_from
    from gaitstream.workers.roster import Part

    settings = settings_from()
    sources = sources_from(arguments, settings)
    with Bars() as bars:
        _work(
            "ingest",
            settings,
            stop_on_signals(),
            sources=sources,
            part=None if arguments else Part(),
            on_progress=bars.share("Reading"),
        )


@worker.command()
@click.option("--drain", is_flag=True, help="Exit once nothing is queued or pending.")
@redis_option
@config_option
def recognize(drain: bool) -> None:
    """Turn queued walks into events. Needs only Redis, which also brings it the model."""
    _work("recognize", settings_from(), stop_on_signals(), drain=drain)


@worker.command()
@redis_option
@config_option
def deliver() -> None:
    """Keep the history, and feed MQTT and webhooks.

    Run it beside the gallery. It also publishes the model whenever Redis lacks it. While another
    service is running with the same state folder, it stands by.
    """
    from gaitstream.gallery import site
    from gaitstream.gallery.store import Gallery
    from gaitstream.supervisor.service import lock_for, wait_for_turn

    stop = stop_on_signals()
    with lock_for(settings := settings_from(), lasting=True) as lock:
        if wait_for_turn(lock, stop):
            with Gallery.open() as gallery:
                site.record(gallery, settings)
            _work("deliver", settings, stop)


def _work(role: str, settings: Settings, stop: threading.Event, **options: Any) -> NoReturn:
    from gaitstream.bus.connection import connect
    from gaitstream.workers.roles import work

    with connect(settings) as bus:
        if role == "deliver":
            from gaitstream.workers.startup import start_service

            start_service(settings, bus, stop)
        sys.exit(work(role, settings, bus, stop, **options))
