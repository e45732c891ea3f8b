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
from gaitstream.cli.recordings import recording_options
from gaitstream.errors import report


@click.command()
@click.argument("walks", metavar="WALK...", nargs=-1, required=True)
@recording_options
@method_option
@fps_option
@json_option
@config_option
def identify(walks: tuple[str, ...], as_json: bool) -> None:
    """Say who walks in videos, or in folders of videos or of silhouettes.

    Gives the same events as `run`, with no Redis, and keeps no history.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.cli.event_text import event_line
    from gaitstream.extraction.pool import Finished
    from gaitstream.workers.identify import enrolled_model, identify, recordings_in

    settings = settings_from()
    recordings, model = recordings_in(walks, settings), enrolled_model(settings)
    for fault in recordings.faults:
        report(fault)
    status = int(bool(recordings.faults))
    with Bars() as bars:
        for feed, result in identify(recordings, lambda: model, bars.share("Reading")):
            if not isinstance(result, Finished):
                bars.echo(event_line(result, as_json))
            elif result.error:
                report(result.error)
                status = result.error.exit_status
            elif note := recordings.note_on(feed, result):
                report(note)
    sys.exit(status)
