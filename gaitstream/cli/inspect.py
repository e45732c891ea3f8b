"""`gaitstream inspect`."""

import json
import os
import signal
import threading
from contextlib import ExitStack
from pathlib import Path

import click

from gaitstream.cli.common import config_option, fps_option, json_option, settings_from
from gaitstream.cli.records import new_file
from gaitstream.errors import SetupError

LIVE_S = 30.0
"""Time for someone to walk through a camera's view and back."""

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("argument", metavar="SOURCE")
@click.option(
    "--sheet", type=_FILE, default="inspect.png", show_default=True, help="Contact sheet to write."
)
@click.option("--video", type=_FILE, help="Also write an annotated MP4 video.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help=f"Stop after this much footage.  [default: all of a file, {LIVE_S:.0f} of a camera]",
)
@click.option("--force", is_flag=True, help="Replace the video if it exists.")
@fps_option
@json_option
@config_option
def inspect(
    argument: str,
    sheet: Path,
    video: Path | None,
    seconds: float | None,
    force: bool,
    as_json: bool,
) -> None:
    """Show what each stage saw, and why a walk was dropped.

    SOURCE is a video, a folder of silhouettes, a URL or a camera's name. Ctrl-C stops early and
    still reports.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.inspection.report import facts, headline, summary, watch
    from gaitstream.inspection.sheet import draw_sheet
    from gaitstream.video.source import source_from

    settings = settings_from()
    source = source_from(argument, settings)
    _check_output(sheet, ".png", source.path)
    if video:
        _check_output(video, ".mp4", source.path)
    seconds = seconds or (LIVE_S if source.kind == "live" else None)
    stop = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    with ExitStack() as outputs:
        sheet_draft = outputs.enter_context(new_file(sheet, force=True))
        video_draft = video and outputs.enter_context(new_file(video, force))
        with Bars() as bars:
            record, damage = watch(
                source, settings, seconds, video_draft, stop, bars.share(str(source))
            )
        title, lines = headline(source, record), summary(record)
        draw_sheet(record, title, lines, sheet_draft)
    click.echo(f"Wrote {sheet}" + (f" and {video}" if video else ""), err=True)
    click.echo(json.dumps(facts(record)) if as_json else "\n".join([title, *lines]))
    if damage:
        raise damage


def _check_output(path: Path, suffix: str, source: Path) -> None:
    """Refuse before the source is read, which may take long."""
    if path.suffix.lower() != suffix:
        raise SetupError(f"Cannot write {path}: its name should end in {suffix}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SetupError(f"Cannot write {path}: its folder is missing or it is read-only.")
    if source.resolve() in (path.resolve(), path.resolve().parent):
        raise SetupError(f"Cannot write {path}: that would change the source. Name another place.")
