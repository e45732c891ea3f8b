"""`gaitstream backup` and `gaitstream restore`."""

from datetime import datetime
from pathlib import Path

import click

from gaitstream.cli.common import config_option, redis_option, settings_from
from gaitstream.cli.records import ask, force_option, new_file, open_gallery, yes_option
from gaitstream.errors import report
from gaitstream.gallery.people import everyone
from gaitstream.text import count


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default=".")
@force_option
@config_option
def backup(file: Path, force: bool) -> None:
    """Copy the gallery to one file, even while it is in use.

    If FILE is a folder or is left out, the file is named after the date and time.
    """
    from gaitstream.gallery.backup import write_backup

    path = file / f"gaitstream-{datetime.now():%Y%m%d-%H%M%S}.backup" if file.is_dir() else file
    with open_gallery() as gallery, new_file(path, force) as draft:
        write_backup(gallery, draft)
        held = headcount([person.walks for person in everyone(gallery)])
    click.echo(f"Backed up {held} to {click.format_filename(path)}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--include-erased", is_flag=True, help="Bring back people and walks removed since.")
@yes_option
@redis_option
@config_option
def restore(file: Path, include_erased: bool, yes: bool) -> None:
    """Replace the enrolled people with those in a backup.

    The backup's history is merged into the present one. People who were erased here since the
    backup stay erased.
    """
    from gaitstream.enrolment import erasure
    from gaitstream.gallery import backup as backups

    settings = settings_from()
    with open_gallery() as gallery:
        with backups.opened_backup(gallery, file) as saved:
            plan = backups.plan_restore(gallery, saved, include_erased=include_erased)
            held = headcount([person.walks for person in plan.restored])
            if present := [person.walks for person in everyone(gallery)]:
                if plan.leaving:
                    names = ", ".join(person.name for person in plan.leaving)
                    click.echo(f"Not in the backup, and so to be erased: {names}", err=True)
                if not yes and not ask(f"Replace {headcount(present)} by {held}?"):
                    raise click.Abort
            traces = backups.restore(gallery, saved, plan)
        click.echo(f"Restored {held}.")
        if plan.erased:
            erased = count(len(plan.erased), "person", "people")
            click.echo(f"Left out {erased} erased since the backup (see --include-erased).")
        if plan.removed_walks:
            removed = count(plan.removed_walks, "walk")
            click.echo(f"Left out {removed} removed since the backup (see --include-erased).")
        if plan.expired:
            click.echo(
                f"Left out {count(plan.expired, 'person', 'people')} past their expiry date."
            )
        if plan.foreign:
            click.echo("If anyone was erased elsewhere since this backup, forget them again here.")
        if warning := erasure.finish(gallery, settings, traces):
            report(warning)


def headcount(walks: list[int]) -> str:
    """Sum up a gallery from each person's number of walks.

    >>> headcount([4, 2])
    '2 people with 6 walks'
    """
    return f"{count(len(walks), 'person', 'people')} with {count(sum(walks), 'walk')}"
