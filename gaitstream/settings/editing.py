"""Change settings in the config file. All else in it stays as it was, comments included."""

import codecs
import fcntl
import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from gaitstream.drafts import replacing
from gaitstream.errors import InputError, SetupError
from gaitstream.settings.file import parse_config, read_config
from gaitstream.settings.load import Key, load_settings
from gaitstream.settings.root import Settings
from gaitstream.settings.splicing import spliced, with_value

HEADING = "# The settings of gaitstream. The dashboard changes this file, and so may you.\n"


def is_writable(path: Path) -> bool:
    path = path.resolve()
    return os.access(path.parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))


def edit(
    path: Path, changes: Mapping[Key, Any], check: Callable[[Settings], object] = lambda _: None
) -> None:
    """Give each key its value, or remove it for None. The file changes whole or not at all.

    Raises InputError if the result would not be valid, or if `check` raises SetupError for it.
    """
    if not is_writable(path):
        raise SetupError(f"gaitstream may not write {path} or its folder. Change it in an editor.")
    path = path.resolve()
    try:
        with _locked(path.parent), _draft_for(path) as draft:
            draft.write_bytes(_edited(path, changes))
            try:
                check(load_settings(draft))
            except SetupError as error:
                raise InputError(str(error).replace(f"{draft}: ", "")) from None
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _edited(path: Path, changes: Mapping[Key, Any]) -> bytes:
    tree, content = (
        (read_config(path)[0], path.read_bytes()) if path.exists() else ({}, HEADING.encode())
    )
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if wide else "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    text = content.decode(encoding)
    line_end = "\r\n" if "\r\n" in text else "\n"
    text = text.replace(line_end, "\n")
    for key, value in changes.items():
        wanted = with_value(tree, key, parse_config(yaml.safe_dump({"value": value})).get("value"))
        with suppress(yaml.YAMLError, ValueError):
            text = spliced(text, tree, key, value)
            tree = parse_config(text)
        if _pruned(tree) != _pruned(wanted):
            raise InputError(
                f"{'.'.join(key)} cannot be changed by itself in {path}, as when it comes from a "
                "YAML anchor. Change it in an editor."
            )
    return text.replace("\n", line_end).encode(encoding)


def _pruned(tree: Any) -> Any:
    """An empty mapping sets nothing, as does a missing one."""
    if not isinstance(tree, dict):
        return tree
    pairs = ((key, _pruned(value)) for key, value in tree.items())
    return {key: value for key, value in pairs if value is not None} or None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    """Yield a file that then replaces `path`. It may hold passwords, so others cannot read it."""
    with replacing(path) as draft:
        yield draft
        with suppress(FileNotFoundError, PermissionError):
            old = path.stat()
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXO)
