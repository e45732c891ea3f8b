"""Options and output that the commands share."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.progress import Progress

    from gaitstream.settings.root import Settings

_CONFIG = "gaitstream.config"


def _remember_config(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        ctx.meta[_CONFIG] = path


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    expose_value=False,
    callback=_remember_config,
    help="YAML settings. Default: the file that GAITSTREAM_CONFIG names.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
redis_option = click.option("--redis", metavar="URL", help="The Redis server.")
fps_option = click.option(
    "--fps", type=float, help="Frame rate of folders of silhouettes.  [default: 25]"
)
method_option = click.option(
    "--method",
    type=click.Choice(["combined", "golden-ratio", "gabor-elm"]),
    help="Recognition method.  [default: combined]",
)


def settings_from(flags: Mapping[str, Any] | None = None) -> Settings:
    """Load the running command's settings and start the log. `flags` has dotted keys."""
    import os

    from gaitstream.logs import start_logging
    from gaitstream.settings.load import load_settings

    config = click.get_current_context().meta.get(_CONFIG) or os.environ.get("GAITSTREAM_CONFIG")
    settings = load_settings(Path(config) if config else None, flags)
    start_logging(settings.log)
    return settings


def report(error: Exception | str) -> None:
    """Print a fault as one line on standard error."""
    click.echo(f"gaitstream: {error}", err=True)


def progress() -> Progress:
    """Return progress bars for standard error, which draw only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
