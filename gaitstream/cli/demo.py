"""`gaitstream demo`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gaitstream.cli import common
from gaitstream.cli.common import json_option, port_option


@click.command()
@click.option("--serve", is_flag=True, help="Then loop the footage live, with the dashboard.")
@port_option
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    metavar="DIR",
    help="Leave the videos here, to try other commands on.",
)
@json_option
def demo(serve: bool, keep: Path | None, as_json: bool) -> None:
    """Run the whole pipeline on generated footage.

    Uses a throwaway state folder, and none of your gallery, Redis or sinks.
    """
    from gaitstream.cli.demo_script import play

    for variable in list(os.environ):
        if variable.startswith("GAITSTREAM_") and not variable.startswith("GAITSTREAM_API_"):
            del os.environ[variable]
    click.get_current_context().meta.get(common.__name__, {}).pop("config", None)
    with TemporaryDirectory(prefix="gaitstream-") as scratch:
        os.environ["GAITSTREAM_HOME"] = scratch
        sys.exit(play(keep or Path(scratch, "footage"), serve, as_json))
