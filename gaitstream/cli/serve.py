"""`gaitstream serve`."""

import click

from gaitstream.cli.common import config_option, redis_option, settings_from


@click.command()
@click.option("--host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The TCP port.  [default: 8750]")
@redis_option
@config_option
def serve(host: str | None, port: int | None, redis: str | None) -> None:
    """Serve the HTTP API and the dashboard.

    The token is GAITSTREAM_API_TOKEN. With none set, one is generated into the state folder.
    People and past walks need no Redis; the live view and health need a running pipeline.
    """
    from gaitstream.web import server

    settings = settings_from({"api.host": host, "api.port": port, "redis.url": redis})

    server.serve(settings)
