"""The `gaitstream` command: finds the subcommand, and turns errors into one line."""

import os
from importlib import import_module
from typing import Any

import click

from gaitstream import __version__
from gaitstream.cli.common import config_option
from gaitstream.errors import GaitstreamError, report

COMMANDS = {
    "demo": "demo",
    "enroll": "enroll",
    "identify": "identify",
    "run": "run",
    "worker": "worker",
    "events": "events",
    "people": "people",
    "history": "history",
    "review": "confirm",
    "confirm": "confirm",
    "audit": "history",
    "backup": "backup",
    "restore": "backup",
    "serve": "serve",
    "config": "config",
    "inspect": "inspect",
    "evaluate": "evaluate",
    "status": "status",
    "replay": "status",
}
"""Each command, in the order of `--help`, and the module that defines it."""

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
"""Work is spread over processes, so thread pools inside each would only fight for the cores."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"gaitstream.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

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
