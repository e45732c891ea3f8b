"""Options and output that the commands share."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitstream.settings.choices import METHODS

if TYPE_CHECKING:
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
    type=click.Choice(METHODS),
    help="Recognition method.  [default: combined]",
)


def settings_from(flags: Mapping[str, Any] | None = None) -> Settings:
    """Load the running command's settings and start the log. `flags` has dotted keys."""
    from gaitstream.logs import start_logging
    from gaitstream.settings.load import load_settings

    config = click.get_current_context().meta.get(_CONFIG) or os.environ.get("GAITSTREAM_CONFIG")
    settings = load_settings(Path(config) if config else None, flags)
    start_logging(settings.log)
    return settings
