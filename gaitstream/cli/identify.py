"""`gaitstream identify`."""

import sys

import click

from gaitstream.cli.common import (
    config_option,
    fps_option,
    json_option,
    method_option,
    settings_from,
)
from gaitstream.errors import report


@click.command()
@click.argument("walks", metavar="WALK...", nargs=-1, required=True)
@method_option
@fps_option
@json_option
@config_option
def identify(walks: tuple[str, ...], as_json: bool) -> None:
    """Say who walks in videos or folders of silhouettes.

    Gives the same events as `run`, with no Redis, and keeps no history.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.cli.event_text import event_line
    from gaitstream.extraction.pool import Finished
    from gaitstream.workers.identify import identify

    settings = settings_from()

    status = 0
    with Bars() as bars:
        task = bars.add_task("Reading", total=len(walks))
        results = identify(walks, settings, lambda done: bars.update(task, completed=done))
        for source, result in results:
            if not isinstance(result, Finished):
                bars.echo(event_line(result, as_json))
            elif result.error:
                report(result.error)
                status = result.error.exit_status
            elif not result.tally.walks:
                report(f"No walk in {source}: {result.tally.why_nothing()}")
    sys.exit(status)
