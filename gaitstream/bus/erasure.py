"""Take people out of the streams, and out of the server's files.

A stream's entries cannot be edited, and XDEL only flags one: its bytes stay in memory and in
snapshots. So a stream is copied without the traces, and the copy takes its place in one step.
"""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from redis import ResponseError

from gaitstream.bus.connection import Bus
from gaitstream.bus.erased_names import ErasedNames
from gaitstream.bus.messages import decode_sighting
from gaitstream.gait.packing import FormatError
from gaitstream.redaction import Redactor

BATCH = 500
"""Entries copied in one round trip."""
COPY_MARGIN = 1.5
"""Free memory that a copy needs, in stream sizes. The rest is for what arrives meanwhile."""

Fields = dict[bytes, bytes]
Json = dict[str, Any]


def clean_streams(
    bus: Bus,
    person_ids: Collection[str],
    tracks: Collection[str],
    scrub: Callable[[Json], Json | None],
    redact: Redactor,
    until_ms: int,
) -> None:
    """Take people out of the events and the kept silhouettes.

    `scrub` returns an event without its traces, or None to remove it. It sees the events that
    have one of the ids, one of the `tracks`, or a path. Silhouettes from before `until_ms` go
    unless someone else was named for them, since any of them may be theirs. The queue stays,
    since nobody knows whose its walks are until they are judged.
    """
    theirs = {person_id.encode() for person_id in person_ids}

    def clean_event(time_ms: int, fields: Fields) -> Fields | None:
        text = fields.get(b"event", b"")
        if time_ms > until_ms and not any(person_id in text for person_id in theirs):
            return fields
        try:
            event = json.loads(text)
            scrubbed = scrub(event)
        except (ValueError, LookupError, TypeError):  # Not an event that this release wrote.
            return None if any(person_id in text for person_id in theirs) else fields
        if scrubbed is None:
            return None
        cleaned = json.dumps(scrubbed, ensure_ascii=False, separators=(",", ":")).encode()
        return fields if scrubbed == event else fields | {b"event": cleaned}

    def clean_silhouettes(time_ms: int, fields: Fields) -> Fields | None:
        named = fields.get(b"person_id")
        doubtful = not named and time_ms <= until_ms
        return (
            None
            if named in theirs or doubtful or _has_name(fields.get(b"sighting", b""), redact)
            else fields
        )

    _rewrite(bus, bus.keys.events, clean_event, person_ids, tracks)
    _rewrite(bus, bus.keys.walks, clean_silhouettes)
    if dropped := _rewrite(bus, bus.keys.aside, clean_silhouettes):
        bus.script("count", "aside_expired", dropped)


def clean_open_tracks(bus: Bus, redact: Redactor) -> None:
    """Drop the messages with a name in their path that a sweep would queue again."""
    for track, kept in bus.redis.hscan_iter(bus.keys.latest):
        if _has_name(kept.partition(b" ")[2], redact):
            bus.redis.hdel(bus.keys.latest, track, track + b" gei")


def _has_name(message: bytes, redact: Redactor) -> bool:
    with suppress(FormatError):
        path = decode_sighting(message).input
        return redact(path) != path
    return False


def queued_before_erasure(bus: Bus) -> bool:
    """Say whether the queue still holds a walk from before the latest erasure."""
    latest_ms = ErasedNames(bus).latest_ms
    return bool(latest_ms and bus.redis.xrange(bus.keys.cycles, "-", latest_ms, count=1))


def _rewrite(
    bus: Bus,
    stream: str,
    clean: Callable[[int, Fields], Fields | None],
    person_ids: Collection[str] = (),
    tracks: Collection[str] = (),
) -> int:
    """Pass each entry's time and fields through `clean`, and return how many it removed.

    The server picks out the events that may change, and copies the others by itself. With room for
    it, the copy is made while others go on working. Otherwise one script moves the entries across,
    which needs no more memory but holds the server up meanwhile.
    """
    copy, roomy = bus.keys.cleaned, _has_room_to_copy(bus, stream)
    bus.redis.delete(copy)
    wanted: tuple[int | str, ...] = (len(person_ids), *person_ids, *tracks)
    last, read, copied, removed, changes = b"0-0", BATCH, 0, 0, []
    try:
        while read == BATCH:
            after = last
            read, last, suspects = bus.script("suspects", stream, after, BATCH, *wanted)
            for entry_id, pairs in suspects:
                fields = dict(zip(pairs[::2], pairs[1::2], strict=True))
                cleaned = clean(int(entry_id.partition(b"-")[0]), fields)
                removed += cleaned is None
                if cleaned != fields:
                    changes += [entry_id, cleaned[b"event"] if cleaned else b""]
            if roomy and read:
                copied += bus.script("copy", stream, after, last, *changes)
                changes = []
        bus.script("swap", stream, last if roomy else "0-0", copied, *changes)
    finally:
        bus.redis.delete(copy)
    return removed


def _has_room_to_copy(bus: Bus, stream: str) -> bool:
    memory = bus.info("memory")
    if not (limit := memory.get("maxmemory")):
        return True
    with suppress(ResponseError):  # An ACL may forbid it.
        size = bus.redis.memory_usage(stream, samples=0) or 0
        return bool(memory["used_memory"] + COPY_MARGIN * size < limit)
    return False
