"""Where the history last saw a person."""

import json
from collections.abc import Iterator

from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery


def live_walks(gallery: Gallery, person_id: str, *, crossing: bool = False) -> Iterator[Json]:
    """Yield the `data` of a person's walks, newest first, less those in old recordings.

    With `crossing`, only those that crossed a line.
    """
    query = """SELECT time, body FROM events WHERE person_id = ? AND time < ? AND instr(body, ?)
        ORDER BY time DESC LIMIT 1"""
    before, needle = 2**62, '"crossed":{"' if crossing else "{"
    # One row at a time, so that a caller who stops early leaves no read open.
    while rows := gallery.db.execute(query, (person_id, before, needle)).fetchall():
        before, data = rows[0][0], json.loads(rows[0][1])["data"]
        if not (data.get("recording") or {}).get("old"):
            yield data
