"""`gaitstream people`."""

from dataclasses import asdict
from pathlib import Path

import click

from gaitstream.cli.common import config_option, json_option, redis_option, settings_from
from gaitstream.cli.records import (
    ask,
    force_option,
    local,
    new_file,
    open_gallery,
    parse_day,
    print_json,
    print_table,
    yes_option,
)
from gaitstream.errors import SetupError, report
from gaitstream.gallery import clock, history, learnt
from gaitstream.gallery.audit import copies_of
from gaitstream.gallery.merging import merged_terms
from gaitstream.gallery.people import everyone, find, set_consent, set_expiry
from gaitstream.gallery.store import Gallery
from gaitstream.gallery.walks import WalkRecord, keep, walks_of
from gaitstream.text import count


@click.group()
@config_option
def people() -> None:
    """See and manage who is enrolled.

    A NAME may be typed in any case, or be the person's id.
    """


@people.command("list")
@click.argument("search", default="")
@json_option
@config_option
def list_people(search: str, as_json: bool) -> None:
    """List everyone, or those whose name matches SEARCH."""
    with open_gallery() as gallery:
        found = everyone(gallery, search)
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (p.name, p.walks, ", ".join(p.directions), p.consent and "noted", p.expires_on, p.id)
            for p in found
        ]
        print_table(("Name", "Walks", "Directions", "Consent", "Expires", "Id"), rows)
    elif search:
        click.echo("Nobody has that name.")
    else:
        click.echo("Nobody is enrolled. Start with `gaitstream enroll NAME WALK...`.")


@people.command()
@click.argument("name")
@json_option
@config_option
def show(name: str, as_json: bool) -> None:
    """Show a person and their walks."""
    with open_gallery() as gallery:
        person = find(gallery, name)
        walks = walks_of(gallery, person.id)
        seen = history.last_seen(gallery, person.id)
    if as_json:
        print_json(vars(person) | {"last_seen": seen, "enrolled_walks": walks})
        return
    print_table(
        ("Name", person.name),
        (
            ("Id", person.id),
            ("Enrolled", local(person.enrolled_at)),
            ("Consent", person.consent),
            ("Expires", person.expires_on or "never"),
            ("Last seen", seen and local(seen)),
        ),
    )
    click.echo()
    print_table(
        ("Walk", "Enrolled", "Camera", "Direction", "Cycles", "From"),
        ((w.id, local(w.enrolled_at), w.camera, w.direction, w.cycles, _origin(w)) for w in walks),
    )


def _origin(walk: WalkRecord) -> str | None:
    return "(learnt)" if walk.learnt else walk.source


@people.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@json_option
@config_option
def check(names: tuple[str, ...], as_json: bool) -> None:
    """Say how each enrolment could be better."""
    from gaitstream.enrolment.changes import advice_for, unchecked

    with open_gallery() as gallery:
        advice = advice_for(gallery, [find(gallery, name).id for name in names] or None)
        advice = unchecked(gallery, advice)
    if as_json:
        print_json(list(map(asdict, advice)))
    else:
        click.echo("\n".join(one.message for one in advice) or "There is nothing to improve.")


@people.command()
@click.argument("name")
@click.argument("new_name")
@redis_option
@config_option
def rename(name: str, new_name: str) -> None:
    """Change a name. The id stays, and the history follows."""
    from gaitstream.enrolment import changes

    settings = settings_from()
    with open_gallery() as gallery:
        person = find(gallery, name)
        warning = changes.rename(gallery, settings, person.id, new_name)
        click.echo(f"{person.name} is now {find(gallery, person.id).name}.")
    if warning:
        report(warning)


@people.command()
@click.argument("name")
@click.argument("note")
@config_option
def consent(name: str, note: str) -> None:
    """Note a person's consent. An empty NOTE removes it."""
    with open_gallery() as gallery:
        person = find(gallery, name)
        set_consent(gallery, person.id, note)
    click.echo(f"{'Saved' if note.strip() else 'Removed'} the consent note of {person.name}.")


@people.command()
@click.argument("name")
@click.argument("day", metavar="YYYY-MM-DD|never")
@config_option
def expire(name: str, day: str) -> None:
    """Have a person erased once a day is over."""
    last_day = None if day.strip().lower() == "never" else parse_day(day)
    with open_gallery() as gallery:
        person = find(gallery, name)
        set_expiry(gallery, person.id, last_day)
    fate = f"will be erased when {last_day} is over" if last_day else "is kept until forgotten"
    click.echo(f"{person.name} {fate}.")


@people.command("remove-walk")
@click.argument("walk_id", type=int)
@redis_option
@config_option
def remove_walk(walk_id: int) -> None:
    """Remove one walk, by its number in `people show`."""
    from gaitstream.enrolment import changes

    settings = settings_from()
    with open_gallery() as gallery:
        warning = changes.remove_walk(gallery, settings, walk_id)
    click.echo(f"Removed walk {walk_id}.")
    if warning:
        report(warning)


@people.command()
@click.argument("name")
@redis_option
@config_option
def unlearn(name: str) -> None:
    """Remove the walks that were learnt of a person.

    Those that somebody enrolled or confirmed stay.
    """
    from gaitstream.enrolment import changes

    settings = settings_from()
    with open_gallery() as gallery:
        person = find(gallery, name)
        warning = changes.unlearn(gallery, settings, person.id)
    click.echo(
        f"Removed {count(person.learnt_walks, 'learnt walk')} of {person.name}. "
        f"Nothing is learnt of them for {learnt.PAUSE_DAYS} days."
    )
    if warning:
        report(warning)


@people.command("move-walk")
@click.argument("walk_id", type=int, metavar="NUMBER")
@click.argument("name")
@redis_option
@config_option
def move_walk(walk_id: int, name: str) -> None:
    """Give one walk to someone else who is enrolled."""
    from gaitstream.enrolment import changes

    settings = settings_from()
    with open_gallery() as gallery:
        warning = changes.move_walk(gallery, settings, walk_id, name)
        click.echo(f"Walk {walk_id} now belongs to {find(gallery, name).name}.")
    if warning:
        report(warning)


@people.command("keep-walk")
@click.argument("walk_id", type=int, metavar="NUMBER")
@config_option
def keep_walk(walk_id: int) -> None:
    """Say that a walk is right, to end a warning about it."""
    with open_gallery() as gallery:
        keep(gallery, walk_id)
    click.echo(f"Walk {walk_id} is kept, with no more warnings.")


@people.command()
@click.argument("name", metavar="FROM")
@click.argument("into")
@yes_option
@redis_option
@config_option
def merge(name: str, into: str, yes: bool) -> None:
    """Make two people one, under the name INTO.

    Both consent notes are kept, and the earlier expiry date applies.
    """
    from gaitstream.enrolment import changes

    settings = settings_from()
    with open_gallery() as gallery:
        one, other = find(gallery, name), find(gallery, into)
        what = f"{one.name}, with {count(one.walks, 'walk')} and their history, into {other.name}"
        _, last_day = merged_terms(one, other)
        fate = f" {other.name} will be erased when {last_day} is over." if last_day else ""
        if one != other and not yes and not ask(f"Merge {what}?{fate} This cannot be undone."):
            raise click.Abort
        warning = changes.merge(gallery, settings, one.id, other.id)
    click.echo(f"Merged {what}.{fate}")
    if warning:
        report(warning)


@people.command()
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path), default=".")
@force_option
@config_option
def export(name: str, file: Path, force: bool) -> None:
    """Write all that is held on a person to a ZIP file.

    If FILE is a folder or is left out, the file is named after the person's id.
    """
    from gaitstream.gallery.export import export_person

    with open_gallery() as gallery:
        person = find(gallery, name)
        path = file / f"{person.id}.zip" if file.is_dir() else file
        with new_file(path, force) as draft, draft.open("wb") as archive:
            export_person(gallery, person.id, archive)
    click.echo(f"Exported {person.name} to {click.format_filename(path)}")


@people.command()
@click.argument("name")
@yes_option
@redis_option
@config_option
def forget(name: str, yes: bool) -> None:
    """Erase a person from the gallery, the history and Redis."""
    from gaitstream.enrolment import erasure

    settings = settings_from()
    with open_gallery() as gallery:
        person = find(gallery, name)
        what = f"{person.name}, with {count(person.walks, 'walk')} and their history"
        if not yes and not ask(f"Erase {what}? This cannot be undone."):
            raise click.Abort
        copies = copies_of(gallery, person.id)
        unfinished = erasure.forget(gallery, settings, person.id)
    click.echo(f"Erased {what}.")
    if copies:
        made = count(copies, "backup or export", "backups or exports")
        click.echo(f"Not reached: {made} made while they were enrolled. See `gaitstream audit`.")
    if unfinished:
        raise SetupError(unfinished)


@people.command()
@click.option("--trust-clock", is_flag=True, help="Believe a clock that has leapt far ahead.")
@click.option("--redis-is-gone", is_flag=True, help="The site's former Redis no longer exists.")
@redis_option
@config_option
def purge(trust_clock: bool, redis_is_gone: bool) -> None:
    """Erase whoever has expired, and finish all erasures.

    `run` and `worker deliver` do this by themselves.
    """
    from gaitstream.enrolment import erasure

    settings = settings_from()
    with Gallery.open() as gallery:
        if trust_clock:
            clock.believe(gallery)
        if redis_is_gone:
            gallery.remember(redis_address=None)
        history.expire(gallery)
        if unfinished := erasure.finish(gallery, settings) or clock.doubt(gallery):
            raise SetupError(unfinished)
    click.echo("Nothing is left to erase.")
