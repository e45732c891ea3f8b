"""`gaitstream events`."""

import json
from contextlib import suppress
from itertools import islice

import click

from gaitstream.cli.common import config_option, json_option, redis_option, settings_from


@click.command()
@json_option
@click.option("--name", help="Resume where this name last stopped.")
@click.option("--from-start", is_flag=True, help="Begin at the oldest event still in Redis.")
@click.option("--count", type=click.IntRange(1), help="Exit after this many events.")
@click.option(
    "--idle", type=click.FloatRange(0), metavar="SECONDS", help="Exit after this long with none."
)
@click.option("--schema", is_flag=True, help="Print the events' JSON Schema, and exit.")
@redis_option
@config_option
def events(
    as_json: bool,
    name: str | None,
    from_start: bool,
    count: int | None,
    idle: float | None,
    schema: bool,
) -> None:
    """Follow events as they happen."""
    from gaitstream.cli.event_text import event_line
    from gaitstream.client import Subscriber
    from gaitstream.events import event_schema

    if schema:
        click.echo(json.dumps(event_schema(), indent=2))
        return
    settings = settings_from()
    with (
        suppress(KeyboardInterrupt),
        Subscriber(name, from_start=from_start, idle_s=idle, settings=settings) as subscriber,
    ):
        for event in islice(subscriber, count):
            click.echo(event_line(event, as_json))
