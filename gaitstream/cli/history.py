"""`gaitstream history` and `gaitstream audit`."""

import re
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, Literal

import click

from gaitstream.cli.common import config_option, json_option
from gaitstream.cli.records import local, open_gallery, print_json, print_table
from gaitstream.errors import SetupError
from gaitstream.gallery.audit import entries, log_history_export
from gaitstream.gallery.history import Filter, cameras, everything, page
from gaitstream.gallery.people import find
from gaitstream.gallery.spreadsheet import to_csv
from gaitstream.text import printable

SCREENFUL = 50
"""Lines in a table unless --limit says otherwise."""
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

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
@click.option("--type", "kind", type=click.Choice(["walk", "camera"]), help="Only these events.")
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
    kind: Literal["walk", "camera"] | None,
    since: str | None,
    until: str | None,
    limit: int | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show or export past events, newest first."""
    if as_csv and as_json:
        raise SetupError("Choose one of --csv and --json.")
    times = _time(since), _time(until, end_of_day=True)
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


def _time(text: str | None, end_of_day: bool = False) -> datetime | None:
    """Read a local time, a time with its zone, or how long ago."""
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"\s*(\d+(?:\.\d+)?) ?([smhdw])\s*", text):
            return datetime.now(UTC) - timedelta(**{UNITS[ago[2]]: float(ago[1])})
        moment = datetime.fromisoformat(text.strip())
        whole_day = end_of_day and re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip())
        return (moment + timedelta(days=1) if whole_day else moment).astimezone()
    except (ValueError, OverflowError):
        forms = "2030-01-31, '2030-01-31 08:00', or 30m, 2h or 7d for that long ago"
        raise SetupError(f"{text!r} is not a time. Write {forms}.") from None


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
    where = printable(data.get("input") or data["camera"])
    why = f" ({printable(data['reason']).replace('_', ' ')})" if data["reason"] else ""
    if "track" not in data:
        return time, where, f"camera {data['status']}{why}", None, None
    return time, where, data["person"] or f"unknown{why}", f"{data['score']:.2f}", data["track"]
