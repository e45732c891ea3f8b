"""`gaitstream status` and `gaitstream replay`."""

import json
import sys

import click

from gaitstream.cli.common import config_option, json_option, redis_option, settings_from


@click.command()
@json_option
@click.option("--prometheus", is_flag=True, help="Print Prometheus metrics.")
@click.option(
    "--alive",
    "role",
    type=click.Choice(["ingest", "recognize", "deliver"]),
    help="Only check that this machine has a live worker of this role, as a container's check.",
)
@redis_option
@config_option
def status(as_json: bool, prometheus: bool, role: str | None) -> None:
    """Show the health of cameras, queue and workers.

    Exits with 0 when healthy, 1 when it lists a problem, and 2 when Redis does not answer.
    """
    if as_json and prometheus:
        raise click.UsageError("Choose --json or --prometheus, not both.")
    from gaitstream.bus.connection import connect, errors_as_one_line
    from gaitstream.cli.status_text import status_lines
    from gaitstream.workers.health import check_health, only_local
    from gaitstream.workers.last_walks import recall_last_walks

    settings = settings_from()

    with connect(settings) as bus, errors_as_one_line(bus):
        state = check_health(bus)
    recall_last_walks(state)
    if role:
        state = only_local(state, role)
    if prometheus:
        from gaitstream.workers.metrics import exposition

        click.echo(exposition(state), nl=False)
    else:
        click.echo(json.dumps(state) if as_json else "\n".join(status_lines(state)))
    sys.exit(0 if state["healthy"] else 1)


@click.command()
@click.option("--discard", is_flag=True, help="Delete them instead.")
@redis_option
@config_option
def replay(discard: bool) -> None:
    """Queue the messages that were set aside again."""
    from gaitstream.bus import aside
    from gaitstream.bus.connection import connect, errors_as_one_line

    settings = settings_from()

    with connect(settings) as bus, errors_as_one_line(bus):
        count = aside.discard(bus) if discard else aside.replay(bus)
    click.echo(f"{'Discarded' if discard else 'Queued again'}: {count:,}.")
