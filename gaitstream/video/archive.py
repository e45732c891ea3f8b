"""A recorder's folder of videos: which files it holds, from which cameras, in what order."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gaitstream.errors import SourceError
from gaitstream.settings.root import Settings
from gaitstream.video.dated_names import DatedName, dated_name, without_dates
from gaitstream.video.folder import is_image, natural_key
from gaitstream.video.source import FILE_CAMERA, Source, as_camera, joined

VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts"}
    | {".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"}
)
IMAGES_PER_VIDEO = 10
"""A folder with more is one of silhouettes. A recorder keeps only a snapshot or two a clip."""
FEED_FILES = 360
"""Joined at most: an hour of 10 s segments. A feed gets one core, and is resumed from its start."""
UNDATED = datetime.max.replace(tzinfo=UTC)

OnFault = Callable[[SourceError], object]


class _Entry(NamedTuple):
    source: Source
    name: DatedName | None

    @property
    def series(self) -> tuple[str, str, str]:
        """What the files of one feed share: the camera, as far as it shows, and the local day."""
        folder = self.source.path.parent
        if self.name is None:
            return str(folder), "", ""
        return without_dates(folder), self.name.prefix, str(self.name.start.astimezone().date())


def videos_in(folder: Source, settings: Settings, on_fault: OnFault) -> list[Source]:
    """Return the videos at any depth, oldest first, or none for a folder of silhouettes."""
    paths = list(_find(folder, on_fault))
    if not paths or sum(map(is_image, folder.path.iterdir())) > IMAGES_PER_VIDEO * len(paths):
        return []
    entries = []
    for path in sorted(paths, key=lambda path: natural_key(str(path))):
        inside = path.relative_to(folder.path)
        source = replace(folder, kind="file", location=os.path.join(str(folder), inside))  # noqa: PTH118 (as typed)
        name = dated_name(path)
        if folder.camera == FILE_CAMERA:
            camera = _camera_of((folder.path.name, *inside.parts), name, settings.cameras)
            source = as_camera(source, camera, settings) if camera else source
        entries.append(_Entry(source, name))
    entries.sort(key=lambda entry: entry.name.start if entry.name else UNDATED)
    return [entry.source for entry in entries]


def feeds_of(videos: Iterable[Source]) -> Iterator[Source]:
    """Join the videos that follow each other from one camera."""
    entries = (_Entry(source, dated_name(source.path)) for source in videos)
    by_series = sorted(((entry.series, entry.source) for entry in entries), key=lambda e: e[0])
    for _, group in groupby(by_series, key=lambda entry: entry[0]):
        parts = [source for _, source in group]
        for first in range(0, len(parts), FEED_FILES):
            yield joined(parts[first : first + FEED_FILES])


def _find(folder: Source, on_fault: OnFault) -> Iterator[Path]:
    """Folders that start with . or @ or # hold a system's thumbnails and its waste."""

    def refuse(error: OSError) -> None:
        if Path(error.filename) != folder.path:  # Reading it as silhouettes will say so.
            on_fault(SourceError(error.filename, str(error.strerror).lower()))

    for parent, folders, names in os.walk(folder.path, onerror=refuse):
        folders[:] = [name for name in folders if name[0] not in ".@#" and name != "lost+found"]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES)


def _camera_of(
    parts: Sequence[str], name: DatedName | None, configured: Iterable[str]
) -> str | None:
    """Return the camera that the layout names, or a configured one that the path does."""
    if name and name.camera:
        return name.camera
    for camera in sorted(configured, key=len, reverse=True):
        starts_name = re.match(rf"{re.escape(camera)}(?![^\W_])", parts[-1], re.IGNORECASE)
        if starts_name or camera.casefold() in map(str.casefold, parts[:-1]):
            return camera
    return None
