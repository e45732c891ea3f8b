"""Keep an erased name out of the walks that were on their way during the erasure."""

import json
from collections.abc import Iterable

from gaitstream.bus.connection import Bus
from gaitstream.redaction import Mark, Redactor


def announce(bus: Bus, person_id: str, marks: Iterable[Mark], kept_s: int) -> None:
    bus.script("mark", person_id, json.dumps(list(marks)), kept_s)


class ErasedNames:
    """The recent erasures, as Redis has them now. Times are by its clock, like entries' ids."""

    def __init__(self, bus: Bus) -> None:
        notes = (note.partition(b" ") for note in bus.redis.hvals(bus.keys.erased))
        self._erasures = [
            (int(time_ms), Redactor(map(Mark._make, json.loads(marks))))
            for time_ms, _, marks in notes
        ]
        self.latest_ms = max((time_ms for time_ms, _ in self._erasures), default=0)

    def redact(self, path: str | None, known_ms: int) -> str | None:
        """Take out the names that were erased after the path was given, at `known_ms`."""
        for time_ms, redact in self._erasures:
            path = redact(path) if known_ms <= time_ms else path
        return path
