"""Find the events that an erasure may have to change, without parsing any of the others."""

import json
from collections.abc import Callable, Collection, Iterator

from gaitstream.gallery.store import Gallery

ROWS_PER_SCAN = 20_000
IDS_PER_SCAN = 100
"""SQLite limits the size of a condition."""
_INPUT = "json_extract(body, '$.data.input')"


def events_with(
    gallery: Gallery,
    person_ids: Collection[str],
    tracks: Collection[str],
    is_suspect: Callable[[str], bool],
) -> Iterator[int]:
    """Yield the numbers of the events that have one of the ids or tracks, or a suspect path.

    The caller holds the write lock, and may change or delete each event as it comes. A number may
    come twice, or after its event was deleted.
    """
    yield from _mentioning(gallery, [f"*{person_id}*" for person_id in person_ids])
    for track in tracks:  # An event's id is its track, a dash and its kind.
        yield from _numbers(gallery, "id > ? AND id < ?", f"{track}-", f"{track}.")
    numbers, path = [], ""
    while path := gallery.value(f"SELECT min({_INPUT}) FROM events WHERE {_INPUT} > ?", path):
        if is_suspect(path):
            numbers += _numbers(gallery, f"{_INPUT} = ?", path)
    yield from numbers


def _mentioning(gallery: Gallery, patterns: list[str]) -> Iterator[int]:
    """No index has the near misses, so another thread reads every event, ahead of the caller."""
    from concurrent.futures import ThreadPoolExecutor

    def scan(first: int, some: list[str]) -> list[int]:
        mentioned = " OR ".join(["body GLOB ?"] * len(some))  # Twice as fast as instr().
        span = (first, first + ROWS_PER_SCAN)
        return _numbers(reader, f"number >= ? AND number < ? AND ({mentioned})", *span, *some)

    with Gallery(gallery.path) as reader, ThreadPoolExecutor(1) as background:
        lowest, highest = (reader.value(f"SELECT {f}(number) FROM events") for f in ("min", "max"))
        scans = [
            background.submit(scan, first, patterns[start : start + IDS_PER_SCAN])
            for first in range(lowest or 0, (highest or 0) + 1, ROWS_PER_SCAN)
            for start in range(0, len(patterns), IDS_PER_SCAN)
        ]
        for each in scans:
            yield from each.result()


def _numbers(gallery: Gallery, condition: str, *parameters: object) -> list[int]:
    """Ask for one row, since a thread would wait for the interpreter's lock after each of many."""
    query = f"SELECT json_group_array(number) FROM events WHERE {condition}"
    return list(json.loads(gallery.value(query, *parameters)))
