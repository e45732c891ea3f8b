"""What the gallery's commands share: opening it, dates, questions and output files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import click

from gaitstream.cli.common import settings_from
from gaitstream.cli.tables import table_text
from gaitstream.drafts import replacing
from gaitstream.errors import InputError, SetupError, report
from gaitstream.gallery import clock, removals
from gaitstream.gallery.erasure import clean_files, expired
from gaitstream.gallery.history import expire
from gaitstream.gallery.store import FILE_NAME, Gallery
from gaitstream.home import state_folder
from gaitstream.text import to_json

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
force_option = click.option("--force", is_flag=True, help="Replace FILE if it exists.")


@contextmanager
def open_gallery() -> Iterator[Gallery]:
    """Open the gallery, and do the expiring and erasing that is due."""
    with Gallery.open() as gallery:
        if doubt := clock.doubt(gallery):
            report(doubt)
        elif expired(gallery):
            from gaitstream.enrolment.erasure import finish  # Heavy, and seldom needed.

            if left := finish(gallery, settings_from()):
                report(left)
        removals.ensure_file(gallery)
        expire(gallery)
        try:
            clean_files(gallery)
        except SetupError as error:
            report(f"An erasure is not complete. {error}")
        yield gallery


def parse_day(text: str) -> date:
    """Read a date. Only the year-first form is taken, since 03/04 means two different days."""
    try:
        return datetime.strptime(text.strip(), "%Y-%m-%d").date()
    except ValueError:
        raise SetupError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None


def local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def print_json(value: object) -> None:
    click.echo(to_json(value))


def ask(question: str) -> bool:
    """Ask on standard error. With no input to read, say how a script goes ahead."""
    try:
        return click.confirm(question, err=True)
    except click.Abort as abort:
        if not isinstance(abort.__context__, EOFError):
            raise
        click.echo(err=True)
        raise SetupError(
            "Nothing was changed: there was no answer. A script needs --yes."
        ) from None


@contextmanager
def new_file(path: Path, force: bool) -> Iterator[Path]:
    """Yield an empty file, for its owner only, that becomes `path` if all goes well."""
    if os.path.realpath(path) == os.path.realpath(state_folder() / FILE_NAME):
        raise SetupError(f"{path} is the gallery itself. Choose another file.")
    try:
        if path.exists() and not (force and path.is_file()):
            raise SetupError(f"{path} exists. Choose another name, or replace it with --force.")
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table in which an empty cell is a dash."""
    click.echo(table_text(heads, ([None if c == "" else c for c in row] for row in rows)))
