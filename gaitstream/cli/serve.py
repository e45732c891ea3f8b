"""`gaitstream serve`."""

import click

from gaitstream.cli.common import (
    config_option,
    port_option,
    redis_option,
    setting_option,
    settings_from,
)


@click.command()
@setting_option(
    "--host", "api.host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]"
)
@port_option
@redis_option
@config_option
def serve() -> None:
    """Serve the HTTP API and the dashboard.

    The token is GAITSTREAM_API_TOKEN. With none set, one is generated into the state folder.
    People and past walks need no Redis; the live view and health need a running pipeline.
    """
    from gaitstream.web import server

    settings = settings_from()

    server.serve(settings)
