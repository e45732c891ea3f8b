"""Find the walks in a folder laid out as `<name>/<walk>`."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from gaitstream.errors import InputError
from gaitstream.gallery.names import clean_name
from gaitstream.text import printable
from gaitstream.video.folder import is_image, natural_key

LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"})
"""What file managers and file servers leave in a folder, besides hidden files."""
DOCUMENTS = re.compile(
    r"\.(aae|csv|docx?|heic|html|json|log|lrv|md|odt|pdf|rtf|srt|thm|txt|xlsx?|xml|xmp|ya?ml)"
)
"""Kept beside clips, such as a signed form or a camera's side file. Anything else may be video."""


@dataclass(slots=True)
class NamedWalks:
    walks: list[tuple[str, str]] = field(default_factory=list)
    """Each person's name with the path of one walk."""
    problems: list[str] = field(default_factory=list)
    """One line for each thing that looks meant as a person or a walk, and cannot be used."""


def find_named_walks(root: Path) -> NamedWalks:
    """List a walk for each video or folder in each person's folder, in natural order."""
    found = NamedWalks()
    for entry in _entries(root):
        try:
            if entry.is_dir():
                name = clean_name(entry.name)
                found.walks += [(name, str(walk)) for walk in _walks_in(entry)]
            elif _may_be_walk(entry):
                raise InputError("a walk goes in a folder that has its person's name.")
        except InputError as error:
            found.problems.append(printable(f"{entry}: {error}"))
    if not found.walks and not found.problems:
        raise InputError(f"{root} holds no walks. Lay it out as {root}/<name>/<walk>.")
    return found


def _walks_in(folder: Path) -> list[Path]:
    entries = _entries(folder)
    if walks := [entry for entry in entries if _may_be_walk(entry)]:
        return walks
    if any(map(is_image, entries)):
        raise InputError("it holds only images. Put each walk's silhouettes in a folder inside it.")
    raise InputError("it holds no walks.")


def _may_be_walk(path: Path) -> bool:
    return path.is_dir() or not (is_image(path) or DOCUMENTS.fullmatch(path.suffix.lower()))


def _entries(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: natural_key(path.name))
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in LITTER]
