"""`gaitstream demo`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gaitstream.cli.common import json_option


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
    from gaitstream.cli.demo_script import play

    for variable in list(os.environ):
        if variable.startswith("GAITSTREAM_") and not variable.startswith("GAITSTREAM_API_"):
            del os.environ[variable]
    click.get_current_context().meta.clear()  # A --config before the command.
    with TemporaryDirectory(prefix="gaitstream-") as scratch:
        os.environ["GAITSTREAM_HOME"] = scratch
        sys.exit(play(keep or Path(scratch, "footage"), serve, port, as_json))
