"""When a file was filmed, and how to know it again."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Literal, NamedTuple
from uuid import uuid4

import av

from gaitstream.errors import SourceError
from gaitstream.events import Recording
from gaitstream.settings.camera import USUAL_FPS
from gaitstream.video.container import demuxed, open_container
from gaitstream.video.dated_names import dated_name
from gaitstream.video.folder import is_image
from gaitstream.video.source import Source

TimeFrom = Literal["start", "name", "metadata", "modified", "reading"]

FRESH = timedelta(minutes=5)
"""A clip that a camera has just finished and uploaded is still news."""
FRESH_IF_UNDATED = timedelta(hours=1)
"""Longer for a file that states no time, so that a clip just copied can try out the sinks."""
CLOCK_SLACK = timedelta(minutes=2)
"""A stated time that puts the file's end further ahead than this is from a wrong clock or zone."""
UNSET_CLOCK_YEAR = 2000
"""A device that was never told the time writes 1904, 1970 or 2000."""
SAMPLE_BYTES = 2**16
"""With its size, this much from the start, middle and end tells a video from any other."""


class Filming(NamedTuple):
    start: datetime
    end: datetime
    time_from: TimeFrom
    doubt: str | None
    """A time that the file states, and that was not believed."""
    fingerprint: str
    read_at: datetime
    dated_at: datetime
    """When this file's turn came, which in a long run is well after `read_at`."""

    def recording_at(self, offset_s: float) -> Recording:
        """Return what the events say of the file, for a passage that begins there."""
        age = self.dated_at - self.start - timedelta(seconds=offset_s)
        fresh = FRESH_IF_UNDATED if self.time_from == "modified" else FRESH
        old = self.time_from != "reading" and age > fresh
        return Recording(
            id=self.fingerprint, read_at=self.read_at, time_from=self.time_from, old=old
        )


class _Header(NamedTuple):
    length: timedelta = timedelta(0)
    tagged: datetime | None = None


def filming_of(
    source: Source, fps: float | None, read_at: datetime, start: datetime | None = None
) -> Filming:
    """Date a file or a folder of silhouettes. If it is unreadable, reading it will say so."""
    header, now, doubt = _Header(), datetime.now(UTC), None
    times: list[tuple[TimeFrom, datetime]] = []
    fingerprint = uuid4().hex
    with suppress(OSError, ValueError, SourceError, av.FFmpegError):
        if source.kind == "folder":
            header, fingerprint = _of_silhouettes(source, fps)
        elif source.path.is_file():  # A pipe can be read only once.
            header, fingerprint = _header(source, fps), _fingerprint(source)
            times = list(_times(source, header, now))
    time_from: TimeFrom
    for time_from, moment in [*times, ("reading", now - header.length)]:
        if moment + header.length <= now + CLOCK_SLACK:
            break
        doubt = doubt or f"the time in its {time_from} is in the future"
    if start:
        time_from, moment, doubt = "start", start, None
    return Filming(moment, moment + header.length, time_from, doubt, fingerprint, read_at, now)


def _times(source: Source, header: _Header, now: datetime) -> Iterator[tuple[TimeFrom, datetime]]:
    if named := dated_name(source.path):
        yield "name", named.start
    if header.tagged:
        yield "metadata", header.tagged
    modified = datetime.fromtimestamp(source.path.stat().st_mtime, UTC)
    if modified.year > UNSET_CLOCK_YEAR:
        yield "modified", min(modified, now) - header.length


def _header(source: Source, fps: float | None) -> _Header:
    container, stream = open_container(source, None)
    with container:
        if container.duration and not fps:
            length_s = container.duration / av.time_base
        else:
            frames = stream.frames or sum(
                bool(packet.size) for packet in demuxed(container, stream)
            )
            length_s = frames / (fps or float(stream.guessed_rate or USUAL_FPS))
        length = timedelta(seconds=length_s)
        tags = {key.lower(): text for key, text in (stream.metadata | container.metadata).items()}
    return _Header(length, _tagged_start(tags, length))


def _tagged_start(tags: Mapping[str, str], length: timedelta) -> datetime | None:
    """Apple's own tag comes first, since an export rewrites the common one."""
    for key in ("com.apple.quicktime.creationdate", "creation_time"):
        with suppress(KeyError, ValueError, OverflowError):
            moment = datetime.fromisoformat(tags[key]).astimezone(UTC)
            at_end = key == "creation_time" and any(tag.startswith("com.android.") for tag in tags)
            if moment.year > UNSET_CLOCK_YEAR:
                return moment - length if at_end else moment
    return None


def _fingerprint(source: Source) -> str:
    """A copy shares it, unless its name gives another time or camera."""
    size, named = source.path.stat().st_size, dated_name(source.path)
    digest = sha256(ascii((size, named and (named.start.timestamp(), named.prefix))).encode())
    with source.path.open("rb") as file:
        for offset in (0, size // 2, max(size - SAMPLE_BYTES, 0)):
            file.seek(offset)
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def _of_silhouettes(source: Source, fps: float | None) -> tuple[_Header, str]:
    images = [path.stat() for path in sorted(filter(is_image, source.path.iterdir()))]
    facts = [(image.st_ino, image.st_size, image.st_mtime_ns) for image in images]
    length = timedelta(seconds=len(images) / (fps or USUAL_FPS))
    return _Header(length), sha256(repr(facts).encode()).hexdigest()[:32]
