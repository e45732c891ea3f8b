"""Take people out of the streams, and out of the private server's append-only file.

A stream's entries cannot be edited, and XDEL only flags one: its bytes stay in memory and in
snapshots. So a stream is copied without the traces, and the copy takes its place in one step.
"""

import json
import time
from collections.abc import Callable, Collection
from typing import Any

from gaitstream.bus.connection import Bus
from gaitstream.errors import SetupError

BATCH = 500
"""Entries copied in one round trip."""
REWRITE_POLL_S = 0.02

Fields = dict[bytes, bytes]
Json = dict[str, Any]


def clean_streams(
    bus: Bus, person_ids: Collection[str], scrub: Callable[[Json], Json | None], until_ms: int
) -> None:
    """Take people out of the events and the kept silhouettes.

    `scrub` returns an event without its traces, or None to remove it. Silhouettes from before
    `until_ms` go unless someone else was named for them, since any of them may be theirs. The
    queue stays: it holds no names, and empties itself.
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
        return None if named in theirs or (not named and time_ms <= until_ms) else fields

    _rewrite(bus, bus.keys.events, clean_event)
    _rewrite(bus, bus.keys.walks, clean_silhouettes)
    if dropped := _rewrite(bus, bus.keys.aside, clean_silhouettes):
        bus.redis.hincrby(bus.keys.counts, "aside_expired", dropped)


def rewrite_append_only_file(bus: Bus) -> None:
    """Have the server write its file afresh from what it holds now, and wait until it has."""
    _wait_for_rewrite(bus)  # One that is under way began before the erasure.
    bus.redis.bgrewriteaof()
    if _wait_for_rewrite(bus)["aof_last_bgrewrite_status"] != "ok":
        raise SetupError("Redis could not rewrite its append-only file. Is the disk full?")


def _wait_for_rewrite(bus: Bus) -> Json:
    while True:
        state: Json = bus.redis.info("persistence")
        if not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]:
            return state
        time.sleep(REWRITE_POLL_S)


def _rewrite(bus: Bus, stream: str, clean: Callable[[int, Fields], Fields | None]) -> int:
    """Pass each entry's time and fields through `clean`, and return how many it removed."""
    copy = f"{stream}.cleaned"
    bus.redis.delete(copy)
    last, seen, copied = b"0-0", 0, 0
    while True:
        entries = bus.redis.xrange(stream, b"(" + last, count=BATCH)
        pipeline = bus.redis.pipeline(transaction=False)
        for last, fields in entries:
            if cleaned := clean(int(last.partition(b"-")[0]), fields):
                pipeline.xadd(copy, cleaned, id=last)
        seen += len(entries)
        copied += len(pipeline.execute())
        if len(entries) < BATCH:
            bus.script("swap", stream, copy, last, copied)
            return seen - copied
