"""`gaitstream review` and `gaitstream confirm`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gaitstream.cli.common import config_option, json_option, redis_option, settings_from
from gaitstream.cli.records import local, open_gallery, print_json, print_table
from gaitstream.errors import SetupError, report
from gaitstream.gallery import review as questions
from gaitstream.gallery.people import find
from gaitstream.text import count, printable

if TYPE_CHECKING:
    from gaitstream.enrolment.answers import Answer

USAGE = "Give one of: TRACK... NAME, TRACK... --not NAME, TRACK... --nobody, or TRACK... --undo."


@click.command()
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, 10**6),
    default=questions.WALKS_EACH,
    show_default=True,
    metavar="N",
    help="Walks to list for each person.",
)
@json_option
@config_option
def review(limit: int, as_json: bool) -> None:
    """List the unknown walks that resemble someone."""
    settings = settings_from()
    with open_gallery() as gallery:
        found = questions.review(gallery, 10**6, limit, settings)
    if as_json:
        print_json(found)
        return
    for group in found.groups:
        click.echo(
            f"Was this {group.person}? {len(group.walks)} of {count(group.waiting, 'walk')}:"
        )
        rows = [
            (local(one.time), printable(one.input or one.camera), one.direction, one.track)
            for one in group.walks
        ]
        print_table(("Time", "Where", "Direction", "Track"), rows)
        click.echo()
    answer = "Answer with `gaitstream confirm TRACK... NAME`, or `--not NAME`."
    click.echo(answer if found.groups else "There is nothing to review.")


@click.command()
@click.argument("arguments", nargs=-1, metavar="TRACK... [NAME]")
@click.option("--not", "refused", metavar="NAME", help="It was not this person.")
@click.option("--nobody", is_flag=True, help="It was nobody who is enrolled.")
@click.option("--undo", is_flag=True, help="Take back every answer about it.")
@json_option
@redis_option
@config_option
def confirm(
    arguments: tuple[str, ...], refused: str | None, nobody: bool, undo: bool, as_json: bool
) -> None:
    """Say who a past walk was.

    This corrects the history, and learns from the walk if its silhouettes are kept. Saying it
    again replaces the answer. A TRACK is as `history` or `review` lists it, or the start of one.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.enrolment import answers, rejudging
    from gaitstream.gallery import site

    said, tracks, name = _parse(arguments, refused, nobody, undo)
    settings = settings_from()
    with open_gallery() as gallery:
        name = name if name is None else find(gallery, name).name
        outcome = answers.answer(gallery, settings, tracks, said, name)
        if rejudging.is_due(gallery, settings) and not site.running_service():
            with Bars() as bars:
                bars.add_task("Judging unknown walks again", total=None)
                outcome.named += rejudging.rejudge(gallery, settings)
            outcome.warning = outcome.warning or rejudging.tell_subscribers(gallery, settings)
    if as_json:
        print_json(outcome)
    else:
        walks = count(len(outcome.tracks), "walk")
        marked = {"yes": name, "no": f"not {name}", "nobody": "nobody who is enrolled"}.get(said)
        lines = [
            f"Marked {walks} as {marked}." if marked else f"Took back the answers about {walks}.",
            outcome.learnt and f"Learnt from {count(len(outcome.learnt), 'walk')}.",
            outcome.named and f"That named {count(len(outcome.named), 'more walk')}.",
        ]
        click.echo("\n".join(str(line) for line in (*lines, *outcome.notes) if line))
    if outcome.warning:
        report(outcome.warning)


def _parse(
    arguments: tuple[str, ...], refused: str | None, nobody: bool, undo: bool
) -> tuple[Answer, tuple[str, ...], str | None]:
    flags: dict[Answer, bool] = {"no": refused is not None, "nobody": nobody, "undo": undo}
    chosen = [said for said, given in flags.items() if given]
    if len(chosen) > 1 or len(arguments) < (1 if chosen else 2):
        raise SetupError(USAGE)
    return (chosen[0], arguments, refused) if chosen else ("yes", arguments[:-1], arguments[-1])
