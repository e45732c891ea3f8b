"""Which live cameras a worker is responsible for, as the config file changes."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from gaitstream.settings.root import Settings
from gaitstream.video.source import Source, known_cameras, source_from


class Part(NamedTuple):
    """Which of several workers this is, when they share out the cameras that are added."""

    number: int = 0
    of: int = 1


class Roster:
    """Starts with `sources`. With a `part`, it also takes its share of the cameras added later."""

    def __init__(self, sources: Sequence[Source], settings: Settings, part: Part | None) -> None:
        live = [source for source in sources if source.kind == "live"]
        self._at_start, self._part = set(known_cameras(settings)), part
        self._own = {source.camera for source in live} & self._at_start
        self._unconfigured = [source for source in live if source.camera not in self._own]

    def cameras(self, settings: Settings) -> list[Source]:
        """Raises SetupError if one of them cannot be used."""
        names = filter(self._takes, known_cameras(settings))
        configured = (source_from(name, settings) for name in names)
        return [*self._unconfigured, *(source for source in configured if source.kind == "live")]

    def _takes(self, name: str) -> bool:
        if name in self._at_start or self._part is None:
            return name in self._own
        return crc32(os.fsencode(name)) % self._part.of == self._part.number
