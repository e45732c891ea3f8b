"""`gaitstream run`."""

import sys

import click

from gaitstream.cli.common import (
    config_option,
    fps_option,
    json_option,
    method_option,
    port_option,
    setting_option,
    settings_from,
)
from gaitstream.cli.recordings import again_option, recording_options

MAX_WORKERS = 64


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    default=1,
    show_default=True,
    metavar="N",
    help="Recognition workers.",
)
@click.option("--serve", is_flag=True, help="Serve the HTTP API and the dashboard too.")
@port_option
@setting_option(
    "--redis",
    "redis.url",
    metavar="URL",
    help="The Redis server, or `memory`.  [default: a private server]",
)
@recording_options
@again_option
@method_option
@fps_option
@json_option
@config_option
def run(sources: tuple[str, ...], workers: int, serve: bool, as_json: bool) -> None:
    """Run every worker on this machine, and print the events.

    A SOURCE is a video file, a folder of videos or of silhouettes, a camera's URL or a configured
    camera's name. With none, all configured cameras are read, and --serve lets you add them.
    With files only, it exits after their last event.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.cli.event_text import event_line
    from gaitstream.processes import stop_on_signals
    from gaitstream.supervisor import pipeline

    settings = settings_from()

    with Bars() as bars:
        status = pipeline.run(
            sources,
            settings,
            lambda event: bars.echo(event_line(event, as_json)),
            stop_on_signals(),
            workers=workers,
            serve=serve,
            on_progress=bars.share("Reading"),
            on_finished=bars.stop,
        )
    sys.exit(status)
