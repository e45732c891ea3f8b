"""Tell from a folder's layout which data set it is, and list its walks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Literal

from gaitstream.enrolment.named_walks import find_named_walks
from gaitstream.errors import InputError
from gaitstream.gallery.names import name_key
from gaitstream.text import printable

CASIA_B_CONDITIONS = {"nm": "normal", "bg": "bag", "cl": "coat"}
MAX_CONDITIONS = 12
"""With more kinds of name than this, the names are not conditions."""
ALL_WALKS = "all walks"
BOXES_SUFFIX = "-boxes.csv"

_CASIA_B = re.compile(r"(nm|bg|cl)-0[1-6]/(0\d\d|1[0-8]\d)")
_KTH = re.compile(r"d[1-4]-[1-4]")
_CASIA_A = re.compile(r"(00|45|90)_([1-4])")


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """One video or folder of silhouettes, and who walks in it."""

    person: str
    name: str
    """Its path below the person's folder."""
    path: Path
    condition: str
    view: str = ""
    take: str = ""
    """What the recordings of one walk from several views share, such as `nm-01`."""
    partner: "Recording | None" = None
    """Another pass of the same walker, which is judged together with this one."""
    passers: tuple["Recording", ...] = ()
    """Other people's walks past the same camera. They give its statistics, without their names."""

    def __str__(self) -> str:
        return f"{self.person}/{self.name}"


@dataclass(frozen=True, slots=True)
class DataSet:
    layout: Literal["CASIA-A", "CASIA-B", "KTH", "scene", "own"]
    recordings: list[Recording]
    problems: list[str] = field(default_factory=list)
    """What looks meant as a person or a walk, and is not laid out as one."""


def find_data_set(folder: Path) -> DataSet:
    """List the walks in `folder`, which may be wrapped in the folders that archives unpack to."""
    try:
        for root in _unwrapped(folder):
            if walks := list(_casia_b(root)):
                return DataSet("CASIA-B", _once_each(walks))
            if walks := list(_casia_a(root)):
                return DataSet("CASIA-A", _once_each(walks))
        if archive := next(folder.glob("[0-9][0-9][0-9].tar.gz"), None):
            raise InputError(f"{folder} holds archives such as {archive.name}. Unpack them first.")
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    return _own(folder)


def _unwrapped(folder: Path) -> Iterator[Path]:
    yield folder
    inside = [path for path in folder.iterdir() if path.is_dir() and not _is_litter(path.name)]
    if len(inside) == 1 and not inside[0].is_symlink():
        yield from _unwrapped(inside[0])


def _is_litter(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _walk_folders(root: Path, pattern: str) -> list[Path]:
    """Find `<person>/<pattern>`, also one level down: `001.tar.gz` often unpacks to `001/001`."""
    paths = [*root.glob(f"*/{pattern}"), *root.glob(f"*/*/{pattern}")]
    return sorted(p for p in paths if p.is_dir() and not _is_litter(p.relative_to(root).parts[0]))


def _casia_b(root: Path) -> Iterator[Recording]:
    paths = _walk_folders(root, "??-??/???")
    for path in sorted(paths, key=lambda path: not path.parent.name.startswith("nm")):
        take, view = path.parts[-2:]
        if match := _CASIA_B.fullmatch(name := f"{take}/{view}"):
            person = printable(path.parts[-3])
            yield Recording(person, name, path, CASIA_B_CONDITIONS[match[1]], view, take)


def _casia_a(root: Path) -> Iterator[Recording]:
    for path in _walk_folders(root, "??_?"):
        if match := _CASIA_A.fullmatch(path.name):
            view, take = match.groups()
            yield Recording(printable(path.parts[-2]), path.name, path, "normal", view, take)


def _once_each(recordings: list[Recording]) -> list[Recording]:
    seen: dict[str, Path] = {}
    for one in recordings:
        if (first := seen.setdefault(str(one), one.path)) != one.path:
            raise InputError(f"{first} and {one.path} are the same walk. Name one copy's folder.")
    return recordings


def _own(folder: Path) -> DataSet:
    found = find_named_walks(folder)
    if not found.walks:
        raise InputError(f"{folder} is not laid out as <name>/<walk>. {found.problems[0]}")
    spelling: dict[str, str] = {}
    people = [spelling.setdefault(name_key(name), name) for name, _ in found.walks]
    paths = [Path(path) for _, path in found.walks]
    kinds = [_kind(path) for path in paths]
    walkers = Counter(kind for kind, _ in set(zip(kinds, people, strict=True)))
    if len(walkers) > MAX_CONDITIONS or median(walkers.values()) < min(2, len(spelling)):
        kinds = [ALL_WALKS] * len(paths)
    recordings = [
        Recording(person, printable(path.name), path, kind)
        for person, path, kind in zip(people, paths, kinds, strict=True)
    ]
    is_kth = all(_KTH.fullmatch(path.stem) for path in paths) and {"d1", "d3", "d4"} <= set(kinds)
    return DataSet("KTH" if is_kth else "own", recordings, found.problems)


def _kind(path: Path) -> str:
    """Return a walk's name without its closing number.

    >>> [_kind(Path(name)) for name in ("d3-1.mp4", "Coat (2).MOV", "bag2.avi", "7.mp4")]
    ['d3', 'coat', 'bag', 'all walks']
    """
    stem = path.name if path.is_dir() else path.stem
    return printable(name_key(re.sub(r"[-_. (]*\d+\)?$", "", stem))) or ALL_WALKS
