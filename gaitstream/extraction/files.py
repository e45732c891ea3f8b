"""Extract several files or folders at once, on all cores."""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from gaitstream.errors import SourceError
from gaitstream.extraction.pool import Finished, batches_from_pool, batches_in_turn
from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import Miss
from gaitstream.gait.sighting import Sighting
from gaitstream.processes import cores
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
    error: SourceError | None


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
            elif isinstance(item, Finished):
                finished[index] = item
            while end := finished.pop(turn, None):
                yield Extracted(sources[turn], sightings.pop(turn, []), end.tally, end.error)
                turn += 1


def stream_files(
    sources: Sequence[Source],
    settings: Settings,
    on_progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    *,
    in_process: bool = False,
) -> Generator[tuple[int, Sighting | Miss | Finished], None, None]:
    """Yield each sighting or miss as it is found, then a `Finished`, with its source's index.

    Sources interleave, and nothing is kept, so memory does not grow with their length.
    """
    stop = stop or threading.Event()
    workers = 1 if in_process else min(cores(), len(sources))
    if workers > 1 and (len(sources) >= POOL_SOURCES or sum(map(_size, sources)) >= POOL_BYTES):
        batches = batches_from_pool(sources, settings, stop, workers)
    else:
        batches = batches_in_turn(sources, settings, stop)
    reading: dict[int, float] = {}
    done = 0
    with closing(batches):
        for index, batch in batches:
            reading[index] = batch.done
            if on_progress:
                on_progress(done + sum(reading.values()))
            yield from ((index, report) for report in batch.reports)
            if batch.end:
                done += round(reading.pop(index))
                yield index, batch.end


def _size(source: Source) -> int:
    try:
        return source.path.stat().st_size
    except (OSError, ValueError):
        return 0
