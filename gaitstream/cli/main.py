"""The `gaitstream` command: finds the subcommand, and turns errors into one line."""

import os
from importlib import import_module
from typing import Any

import click

from gaitstream import __version__
from gaitstream.cli.common import config_option
from gaitstream.collector import spare_the_start
from gaitstream.errors import GaitstreamError, report

COMMANDS = {
    "demo": ("demo", "Run the whole pipeline on generated footage."),
    "enroll": ("enroll", "Add walks of someone who has agreed to it."),
    "identify": ("identify", "Say who walks in videos, or in folders of videos or of silhouettes."),
    "run": ("run", "Run every worker on this machine, and print the events."),
    "worker": ("worker", "Run one worker, for pools across machines."),
    "events": ("events", "Follow events as they happen."),
    "people": ("people", "See and manage who is enrolled."),
    "history": ("history", "Show or export past events, newest first."),
    "review": ("confirm", "List the unknown walks that resemble someone."),
    "confirm": ("confirm", "Say who a past walk was."),
    "audit": ("history", "Show the log of enrolments, exports and erasures."),
    "backup": ("backup", "Copy the gallery to one file, even while it is in use."),
    "restore": ("backup", "Replace the enrolled people with those in a backup."),
    "serve": ("serve", "Serve the HTTP API and the dashboard."),
    "config": ("config", "Change the config file, and test what it names."),
    "inspect": ("inspect", "Show what each stage saw, and why a walk was dropped."),
    "evaluate": ("evaluate", "Measure accuracy on a data set or on your own walks."),
    "status": ("status", "Show the health of cameras, queue and workers."),
    "replay": ("status", "Queue the messages that were set aside again."),
}
"""Each command's module and summary, in the order of `--help`, which then has to import none."""

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
"""Work is spread over processes, so thread pools inside each would only fight for the cores."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"gaitstream.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GaitstreamError as error:
            report(error)
            ctx.exit(error.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@config_option
@click.version_option(__version__, prog_name="gaitstream")
def main() -> None:
    """Tell who just walked past a fixed camera, from their gait."""
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    spare_the_start()
