"""Options and output that the commands share."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.decorators import FC

from gaitstream.settings.choices import METHODS

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings


def setting_option(flag: str, key: str, **attributes: Any) -> Callable[[FC], FC]:
    """Return an option whose value goes to `settings_from`, not to the command's function."""

    def remember(ctx: click.Context, _: click.Parameter, value: object) -> None:
        if value is not None:
            ctx.meta.setdefault(__name__, {})[key] = value

    return click.option(flag, expose_value=False, callback=remember, **attributes)


_CONFIG_HELP = "YAML settings. Default: GAITSTREAM_CONFIG, else config.yaml in the state folder."
_FPS_HELP = "The true frame rate.  [default: a video's own, or else 25]"
_METHOD_HELP = "Recognition method.  [default: combined]"
_PORT_HELP = "The dashboard's port.  [default: 8750]"
config_option = setting_option(
    "--config", "config", type=click.Path(), metavar="FILE", help=_CONFIG_HELP
)
fps_option = setting_option("--fps", "ingest.fps", type=float, help=_FPS_HELP)
method_option = setting_option(
    "--method", "recognition.method", type=click.Choice(METHODS), help=_METHOD_HELP
)
port_option = setting_option("--port", "api.port", type=int, help=_PORT_HELP)
redis_option = setting_option("--redis", "redis.url", metavar="URL", help="The Redis server.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


def settings_from(*, of_site: bool = True) -> Settings:
    """Load the running command's settings, fill them in from the site's, and start the log."""
    from gaitstream.gallery.site import inherit
    from gaitstream.home import default_config
    from gaitstream.logs import start_logging
    from gaitstream.settings.load import load_settings

    flags = dict(click.get_current_context().meta.get(__name__, {}))
    config = flags.pop("config", None) or os.environ.get("GAITSTREAM_CONFIG")
    if not config and of_site and os.path.isfile(default_config()):  # noqa: PTH113 (never raises)
        config = default_config()
    settings = load_settings(Path(config) if config else None, flags)
    start_logging(settings.log)
    return inherit(settings) if of_site else settings
