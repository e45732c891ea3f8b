"""Extract several files or folders at once, on all cores."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from gaitstream.errors import InputError
from gaitstream.extraction.pool import Advance, Finished, Reports, report_on, reports_from_pool
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source

POOL_BYTES = 2**20
POOL_SOURCES = 16
"""Less work than either of these is over before new processes have imported their libraries."""

OnProgress = Callable[[float], None]
"""Is told how many sources are done, fractions included."""


@dataclass(frozen=True, slots=True)
class Extracted:
    """All that one source gave. With an error, `sightings` is what could be read."""

    source: Source
    sightings: list[Sighting]
    tally: Tally
    error: InputError | None


def extract_files(
    sources: Sequence[Source], settings: Settings, on_progress: OnProgress | None = None
) -> Iterator[Extracted]:
    """Yield the result of each source, in the order of `sources`."""
    sightings: dict[int, list[Sighting]] = defaultdict(list)
    finished: dict[int, Finished] = {}
    turn = 0
    with closing(stream_files(sources, settings, on_progress)) as stream:
        for index, item in stream:
            if isinstance(item, Sighting):
                sightings[index].append(item)
                continue
            finished[index] = item
            while end := finished.pop(turn, None):
                yield Extracted(sources[turn], sightings.pop(turn, []), end.tally, end.error)
                turn += 1


def stream_files(
    sources: Sequence[Source],
    settings: Settings,
    on_progress: OnProgress | None = None,
    stop: threading.Event | None = None,
) -> Reports:
    """Yield each sighting as it is found, then a `Finished`, with the index of their source.

    Sources interleave, and nothing is kept, so memory does not grow with their length.
    """
    stop = stop or threading.Event()
    reading: dict[int, float] = {}
    done = 0

    def advance(index: int, share: float) -> None:
        reading[index] = share
        if on_progress:
            on_progress(done + sum(reading.values()))

    workers = min(cores(), len(sources))
    if workers > 1 and (len(sources) >= POOL_SOURCES or sum(map(_size, sources)) >= POOL_BYTES):
        reports = reports_from_pool(sources, settings, stop, advance, workers)
    else:
        reports = _reports_in_turn(sources, settings, stop, advance)
    with closing(reports):
        for index, report in reports:
            if isinstance(report, Finished):
                advance(index, 1.0)
                done += round(reading.pop(index))
            yield index, report


def _reports_in_turn(
    sources: Sequence[Source], settings: Settings, stop: threading.Event, advance: Advance
) -> Reports:
    for index, source in enumerate(sources):
        if not stop.is_set():
            for report in report_on(source, settings, stop, partial(advance, index)):
                yield index, report


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(source: Source) -> int:
    try:
        return source.path.stat().st_size
    except (OSError, ValueError):
        return 0
