"""`gaitstream history` and `gaitstream audit`."""

from datetime import datetime
from itertools import islice
from typing import Any, get_args

import click

from gaitstream.cli.common import config_option, json_option
from gaitstream.cli.records import local, open_gallery, print_json, print_table
from gaitstream.cli.times import typed_time
from gaitstream.errors import SetupError
from gaitstream.gallery.audit import entries, log_history_export
from gaitstream.gallery.history import Filter, Type, cameras, everything, page
from gaitstream.gallery.people import find
from gaitstream.gallery.spreadsheet import to_csv
from gaitstream.text import printable

SCREENFUL = 50
"""Lines in a table unless --limit says otherwise."""

limit_option = click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, 10**12),
    metavar="N",
    help=f"The latest N only.  [default: {SCREENFUL} in a table, otherwise all]",
)


@click.command()
@click.option("--person", metavar="NAME", help="Only this person's walks.")
@click.option("--camera", metavar="NAME", help="Only this camera.")
@click.option("--known/--unknown", default=None, help="Only walks that were named, or were not.")
@click.option("--type", "kind", type=click.Choice(get_args(Type)), help="Only these events.")
@click.option("--since", metavar="TIME", help="As 2030-01-31, '2030-01-31 08:00', or 2h for ago.")
@click.option("--until", metavar="TIME", help="The same. A date alone takes in that whole day.")
@limit_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@json_option
@config_option
def history(
    person: str | None,
    camera: str | None,
    known: bool | None,
    kind: Type | None,
    since: str | None,
    until: str | None,
    limit: int | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show or export past events, newest first."""
    if as_csv and as_json:
        raise SetupError("Choose one of --csv and --json.")
    times = typed_time(since), typed_time(until, end_of_day=True)
    with open_gallery() as gallery:
        person_id = None if person is None else find(gallery, person).id
        where = Filter(person_id, camera, known, kind, *times)
        if not as_csv and not as_json:
            events, more = page(gallery, where, limit=limit or SCREENFUL)
            _print_events(events, more is not None, cameras(gallery))
            return
        log_history_export(gallery, person_id)
        chosen = islice(everything(gallery, where), limit)
        if as_json:
            for event in chosen:
                print_json(event)
        else:
            for piece in to_csv(chosen):
                click.echo(piece.encode(), nl=False)


@click.command()
@limit_option
@json_option
@config_option
def audit(limit: int | None, as_json: bool) -> None:
    """Show the log of enrolments, exports and erasures."""
    with open_gallery() as gallery:
        found = entries(gallery, limit if as_json else limit or SCREENFUL)
    if as_json:
        print_json(found)
    else:
        rows = ((local(one.time), one.action, one.person_id, one.detail) for one in found)
        print_table(("Time", "Action", "Person", "Detail"), rows)


def _print_events(events: list[dict[str, Any]], more: bool, cameras: list[str]) -> None:
    if events:
        print_table(("Time", "Where", "Who or what", "Score", "Track"), map(_row, events))
    elif cameras:
        click.echo(f"No event matches. The history has these cameras: {', '.join(cameras)}")
    else:
        click.echo("The history is empty. `gaitstream run` and `worker deliver` keep it.")
    if more:
        click.echo("There are older events: use --limit, --until or --csv.", err=True)


def _row(event: dict[str, Any]) -> tuple[object, ...]:
    data = event["data"]
    time = local(datetime.fromisoformat(event["time"]))
    where = data["camera"]
    if data.get("input"):
        where = f"{data['input']} at {data['start_s'] or 0:.1f} s"
    where = printable(where)
    why = f" ({printable(data['reason']).replace('_', ' ')})" if data["reason"] else ""
    if "track" not in data:
        return time, where, f"camera {data['status']}{why}", None, None
    if event["type"] == "gaitstream.walk.missed":
        return time, where, f"missed{why}", None, data["track"]
    who = data["person"] or f"unknown{why}"
    if original := data.get("original"):
        who += f", by {data['by']}; was {original['person'] or 'unknown'}"
    return time, where, who, f"{data['score']:.2f}", data["track"]
