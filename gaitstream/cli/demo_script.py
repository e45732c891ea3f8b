"""What the demo says and does, in order."""

from contextlib import chdir
from pathlib import Path

import click

from gaitstream.cli.bars import Bars
from gaitstream.cli.common import settings_from
from gaitstream.cli.event_text import event_line
from gaitstream.cli.tables import table_text
from gaitstream.events import Event
from gaitstream.processes import stop_on_signals
from gaitstream.settings.log import LogSettings
from gaitstream.supervisor import pipeline
from gaitstream.synthetic import cast, demo
from gaitstream.synthetic.cast import Clip

CAVEAT = "The footage is generated. It shows the pipeline at work, and is no evidence of accuracy."


def play(folder: Path, serve: bool, as_json: bool) -> int:
    settings = settings_from()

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
    with Bars() as bars:
        writing = bars.add_task("Writing videos", total=len(clips))
        demo.write_clips(folder, clips, lambda done: bars.update(writing, completed=done))
        reading = bars.add_task("Enrolling", total=len(enrolling))
        demo.enrol_clips(folder, enrolling, settings, lambda n: bars.update(reading, completed=n))
    say(f"Streaming {len(visiting)} new walks through the queue to 2 recognition workers.\n")
    stop = stop_on_signals()
    # When each clip was filmed, which `run` logs, says nothing here.
    quiet = settings.model_copy(update={"log": LogSettings(level="warning")})
    with chdir(folder):
        status = pipeline.run(
            [str(clip.path) for clip in visiting], quiet, collect, stop, workers=2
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
    return table_text(None, rows)
