"""`gaitstream demo`."""

from __future__ import annotations

import os
import sys
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gaitstream.cli.common import json_option, progress, settings_from

if TYPE_CHECKING:
    from gaitstream.bus.events import Event
    from gaitstream.synthetic.cast import Clip

CAVEAT = "The footage is generated. It shows the pipeline at work, and is no evidence of accuracy."


@click.command()
@click.option("--serve", is_flag=True, help="Then loop the footage live, with the dashboard.")
@click.option("--port", type=int, help="The dashboard's port.  [default: 8750]")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    metavar="DIR",
    help="Leave the videos here, to try other commands on.",
)
@json_option
def demo(serve: bool, port: int | None, keep: Path | None, as_json: bool) -> None:
    """Run the whole pipeline on generated footage.

    Uses a throwaway state folder, and none of your gallery, Redis or sinks.
    """
    from tempfile import TemporaryDirectory

    for variable in list(os.environ):
        if variable.startswith("GAITSTREAM_") and not variable.startswith("GAITSTREAM_API_"):
            del os.environ[variable]
    click.get_current_context().meta.clear()  # A --config before the command.
    with TemporaryDirectory(prefix="gaitstream-") as scratch:
        os.environ["GAITSTREAM_HOME"] = scratch
        sys.exit(_play(keep or Path(scratch, "footage"), serve, port, as_json))


def _play(folder: Path, serve: bool, port: int | None, as_json: bool) -> int:
    settings = settings_from({"api.port": port})

    from gaitstream.bus.events import event_line
    from gaitstream.service import demo, supervisor
    from gaitstream.service.worker import stop_on_signals
    from gaitstream.synthetic import cast

    events: list[Event] = []

    def say(line: str) -> None:
        click.echo(line, err=as_json)

    def show(event: Event) -> None:
        click.echo(event_line(event, as_json))

    def collect(event: Event) -> None:
        events.append(event)
        show(event)

    enrolling, visiting = cast.clips()
    clips = enrolling + visiting
    say(f"Generating {len(clips)} videos, and enrolling {', '.join(cast.NAMES)}.")
    with progress() as bars:
        writing = bars.add_task("Writing videos", total=len(clips))
        demo.write_clips(folder, clips, lambda done: bars.update(writing, completed=done))
        reading = bars.add_task("Enrolling", total=len(enrolling))
        demo.enrol_clips(folder, enrolling, settings, lambda n: bars.update(reading, completed=n))
    say(f"Streaming {len(visiting)} new walks through the queue to 2 recognition workers.\n")
    stop = stop_on_signals()
    with chdir(folder):
        status = supervisor.run(
            [str(clip.path) for clip in visiting], settings, collect, stop, workers=2
        )
    if status:
        return status
    say(f"\n{_summary(visiting, events)}\n\n{CAVEAT}")
    if serve:
        say("\nNow looping these walks past two live cameras. Ctrl-C ends the demo.")
        return demo.serve_live(visiting, settings, show, stop)
    return 0


def _summary(visiting: list[Clip], events: list[Event]) -> str:
    """Put each clip's final verdict beside the truth."""
    rows = [("Video", "Truth", "Verdict", "")]
    for clip in visiting:
        found = [
            event.data.person
            for event in events
            if event.type == "gaitstream.walk.ended" and event.data.input == str(clip.path)
        ]
        verdict = ", ".join(person or "unknown" for person in found) or "no walk"
        mark = "right" if found == [clip.name] else "wrong" if any(found) else "missed"
        rows.append((str(clip.path), f"{clip.name or 'a stranger'}, {clip.note}", verdict, mark))
    return "\n".join("{:<14}{:<30}{:<11}{}".format(*row).rstrip() for row in rows)
