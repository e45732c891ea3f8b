"""`gaitstream worker`."""

import sys

import click

from gaitstream.cli.common import config_option, fps_option, progress, redis_option, settings_from


@click.group()
@config_option
def worker() -> None:
    """Run one worker, for pools across machines."""


@worker.command()
@click.argument("arguments", metavar="[SOURCE]...", nargs=-1)
@fps_option
@redis_option
@config_option
def ingest(arguments: tuple[str, ...], fps: float | None, redis: str | None) -> None:
    """Find walks in video, and queue them.

    With no SOURCE, all configured cameras are read. With files only, it exits once all is queued.
    """
    settings = settings_from({"redis.url": redis, "ingest.fps": fps})

    from gaitstream.bus.connection import connect
    from gaitstream.service.worker import stop_on_signals, work_ingest
    from gaitstream.video.source import sources_from

    stop, sources = stop_on_signals(), sources_from(arguments, settings)
    with connect(settings) as bus, progress() as bars:
        task = bars.add_task("Reading", total=1.0, visible=False)
        status = work_ingest(
            sources,
            settings,
            bus,
            stop,
            lambda done: bars.update(task, completed=done, visible=done < 1),
        )
    sys.exit(status)


@worker.command()
@click.option("--drain", is_flag=True, help="Exit once nothing is queued or pending.")
@redis_option
@config_option
def recognize(drain: bool, redis: str | None) -> None:
    """Turn queued walks into events. Needs only Redis, which also brings it the model."""
    settings = settings_from({"redis.url": redis})

    from gaitstream.bus.connection import connect
    from gaitstream.service.worker import stop_on_signals

    stop = stop_on_signals()
    with connect(settings) as bus:
        from gaitstream.service.recognize import recognize

        recognize(settings, bus, stop, drain=drain)


@worker.command()
@redis_option
@config_option
def deliver(redis: str | None) -> None:
    """Keep the history, and feed MQTT and webhooks.

    Run one, beside the gallery. It also publishes the model whenever Redis lacks it.
    """
    settings = settings_from({"redis.url": redis})

    from gaitstream.service.worker import stop_on_signals

    stop = stop_on_signals()

    from gaitstream.service.deliver import deliver

    deliver(settings, stop)
