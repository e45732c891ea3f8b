"""Keep a file's passages in the history once, however often it is read."""

import json
from datetime import datetime
from typing import Any

from gaitstream.gallery.store import Gallery, to_stored
from gaitstream.text import printable


def make_room(gallery: Gallery, event: dict[str, Any], read_at: int) -> bool:
    """Remove what earlier readings of the file found at this passage's offsets.

    Return False if the passage is not to be kept: a later reading has it already, or a person
    has said who it was.
    """
    data = event["data"]
    rows = gallery.db.execute(
        """SELECT number, read_at, body FROM events WHERE recording = ? AND read_at != ?
            AND json_extract(body, '$.data.start_s') <= ?
            AND json_extract(body, '$.data.end_s') >= ?""",
        (data["recording"]["id"], read_at, data["end_s"], data["start_s"]),
    ).fetchall()
    wanted = True
    for number, its_read_at, body in rows:
        other = json.loads(body)["data"]
        if its_read_at > read_at:
            wanted = False
        elif other.get("by") != "person":
            gallery.db.execute("DELETE FROM events WHERE number = ?", (number,))
            gallery.db.execute("DELETE FROM recent_walks WHERE track = ?", (other["track"],))
        elif _overlap(other["box"], data["box"]):  # Else it is someone else, in view at once.
            _move(gallery, number, event, read_at)
            wanted = False
    return wanted


def _move(gallery: Gallery, number: int, event: dict[str, Any], read_at: int) -> None:
    """Give a walk that stays the time and camera of the new reading."""
    data = event["data"]
    facts = {key: data[key] for key in ("camera", "started_at", "ended_at", "recording")}
    patch = {"time": event["time"], "source": event["source"], "data": facts}
    time = to_stored(datetime.fromisoformat(data["ended_at"]))
    gallery.db.execute(
        """UPDATE events SET read_at = ?, time = ?, camera = ?, body = json_patch(body, ?)
            WHERE number = ?""",
        (read_at, time, printable(data["camera"]), json.dumps(patch, ensure_ascii=False), number),
    )


def _overlap(one: list[int], other: list[int]) -> bool:
    return all(max(one[i], other[i]) < min(one[i + 2], other[i + 2]) for i in (0, 1))
