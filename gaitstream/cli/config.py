"""`gaitstream config`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from gaitstream.cli.common import config_option, settings_from
from gaitstream.errors import GaitstreamError, InputError, SetupError, report

if TYPE_CHECKING:
    from gaitstream.settings.load import Key
    from gaitstream.settings.root import Settings


@click.group()
@config_option
def config() -> None:
    """Change the config file, and test what it names.

    A running service takes a change up by itself. The file's comments stay.
    """


@config.command("path")
@config_option
def show_path() -> None:
    """Print where the config file is."""
    from gaitstream.gallery.site import file_to_edit

    click.echo(file_to_edit(settings_from()))


@config.command("set")
@click.argument("key")
@click.argument("value")
@config_option
def set_value(key: str, value: str) -> None:
    """Set a KEY, such as cameras.door.source.

    A VALUE that starts with [ or { is YAML, and - is read from standard input, which keeps a
    password out of the shell's history.
    """
    import yaml

    from gaitstream.settings.file import parse_config

    given: Any = value
    if value == "-":
        given = sys.stdin.readline().rstrip("\r\n")
    elif value.startswith(("[", "{")):
        try:
            # A mapping may hold a password such as 0123, which has to stay text.
            given = parse_config(value) if value[0] == "{" else yaml.safe_load(value)
        except yaml.YAMLError:
            raise SetupError("The value starts with [ or {, but is not valid YAML.") from None
    _edit(dict(_leaves(tuple(key.split(".")), given)))


@config.command()
@click.argument("key")
@config_option
def unset(key: str) -> None:
    """Remove a KEY, such as cameras.door."""
    _edit({tuple(key.split(".")): None})


@config.command("test")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@config_option
def try_all(names: tuple[str, ...]) -> None:
    """Get a picture from cameras, and send a test event to sinks.

    A NAME is a camera's, mqtt, or webhook:NAME. With none, all are tested.
    """
    from gaitstream.gallery.site import file_to_edit
    from gaitstream.settings.load import load_settings
    from gaitstream.video.source import known_cameras

    settings = settings_from()
    if (path := file_to_edit(settings)).exists():
        settings = load_settings(path)
    known = [*known_cameras(settings), *settings.sinks]
    if not known:
        raise SetupError(f"{path} names no camera or sink.")
    for name in set(names) - set(known):
        raise SetupError(f"{path} has no {name}. It has {', '.join(known)}.")
    failed = False
    for name in names or known:
        try:
            click.echo(f"{name}: {_try(settings, name)}")
        except GaitstreamError as error:
            report(f"{name}: {error}")
            failed = True
    sys.exit(InputError.exit_status if failed else 0)


def _try(settings: Settings, name: str) -> str:
    from gaitstream.sinks.configured import try_sink
    from gaitstream.video.source import source_from
    from gaitstream.video.still import first_frame

    if name in settings.sinks:
        return try_sink(settings, name)
    height, width = first_frame(source_from(name, settings), settings.ingest).luma.shape
    return f"It sends a picture of {width} x {height}."


def _leaves(key: Key, value: Any) -> Iterator[tuple[Key, Any]]:
    """A mapping adds to what the file has, so each of its values is set by itself."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves((*key, str(name)), each)
    else:
        yield key, value


def _edit(changes: dict[Key, Any]) -> None:
    from gaitstream.gallery.site import file_to_edit
    from gaitstream.settings.editing import edit

    path = file_to_edit(settings_from())
    before = path.exists() and path.read_bytes()
    try:
        edit(path, changes)
    except InputError as error:
        raise SetupError(f"Nothing was changed: {error}") from None
    click.echo(
        f"{path} was like that already." if path.read_bytes() == before else f"Changed {path}."
    )
