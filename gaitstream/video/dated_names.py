"""The time of filming, as recorders and phones write it in the names of files and folders."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

_DATE = r"(?<!\d)(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)"
_TIME = r"(\d\d|\d(?=[.:]))[-_.:h]?(\d\d)[-_.:m]?(\d\d)"
_DATE_AND_TIME = re.compile(
    rf"{_DATE}(?:[-_.T ]{{0,3}}| at ){_TIME}(?:[._]?\d{{3}})?(?!\d)"
    r"(?:\s?(?P<half>[AP]M)\b|(?P<zone>Z|\+\d\d:?\d\d)(?![^\W_]))?"
)
_TIME_ALONE = re.compile(rf"(?<!\d)(?!000){_TIME}(?!\d)")
"""A name such as 000123 is a counter."""
_DATE_ALONE = re.compile(rf"{_DATE}(?!\d)")
_FRIGATE_SEGMENT = re.compile(r"/(20\d\d-\d\d-\d\d)/(\d\d)/([^/]+)/(\d\d)\.(\d\d)\.mp4$")
_FRIGATE_CLIP = re.compile(r"(.+)-(\d{10}\.\d+)-[a-z0-9]{6}")


class DatedName(NamedTuple):
    start: datetime
    prefix: str
    """What comes before the time. One camera's files share it."""
    camera: str | None = None
    """Where the layout is sure to give the camera's own name."""


def dated_name(path: Path) -> DatedName | None:
    """Return what the path says of when its video starts. A time with no zone is local.

    >>> dated_name(Path("recordings/2026-12-01/08/front/15.07.mp4")).start.isoformat()
    '2026-12-01T08:15:07+00:00'
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    for layout in (_frigate, _in_the_name, _in_a_dated_folder):
        with suppress(ValueError):  # Digits that are no date.
            for found in layout(path):
                return found
    return None


def _frigate(path: Path) -> Iterator[DatedName]:
    if segment := _FRIGATE_SEGMENT.search(path.as_posix()):
        day, hour, camera, minute, second = segment.groups()
        yield DatedName(datetime.fromisoformat(f"{day}T{hour}:{minute}:{second}Z"), camera, camera)
    elif clip := _FRIGATE_CLIP.fullmatch(path.stem):
        yield DatedName(datetime.fromtimestamp(float(clip[2]), UTC), clip[1], clip[1])


def _in_the_name(path: Path) -> Iterator[DatedName]:
    if found := _DATE_AND_TIME.search(path.stem):
        prefix = path.stem[: found.start()]
        year, month, day, hour, minute, second = found.groups()[:6]
        if found["half"]:
            hour = int(hour) % 12 + 12 * (found["half"] == "PM")
        zone = "Z" if prefix == "PXL_" else found["zone"] or ""  # A Pixel's names are in UTC.
        text = f"{year}-{month}-{day}T{int(hour):02}:{minute}:{second}{zone}"
        yield DatedName(datetime.fromisoformat(text).astimezone(UTC), prefix)


def _in_a_dated_folder(path: Path) -> Iterator[DatedName]:
    days = _DATE_ALONE.findall(path.parent.as_posix())
    if days and (found := _TIME_ALONE.search(path.stem)):
        year, month, day, hour, minute, second = map(int, (*days[-1], *found.groups()))
        start = datetime(year, month, day, hour, minute, second)
        yield DatedName(start.astimezone(UTC), path.stem[: found.start()])


def without_dates(folder: Path) -> str:
    """Return what one camera's folders share, whatever their day and hour.

    >>> without_dates(Path("yard/2026-12-01/001/dav/08"))
    'yard//001/dav'
    """
    undated, dates = _DATE_ALONE.subn("", folder.as_posix())
    return re.sub(r"/\d\d(?=/|$)", "", undated) if dates else undated
