"""Keep a file's passages in the history once, however often it is read."""

import json
from typing import Any

from gaitstream.gallery.store import Gallery


def make_room(gallery: Gallery, data: dict[str, Any], read_at: int) -> bool:
    """Remove what earlier readings of the file found at this passage's offsets.

    Return False if the passage is not to be kept: a later reading has it already, or a person
    has said who it was.
    """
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
            gallery.db.execute("UPDATE events SET read_at = ? WHERE number = ?", (read_at, number))
            wanted = False
    return wanted


def _overlap(one: list[int], other: list[int]) -> bool:
    return all(max(one[i], other[i]) < min(one[i + 2], other[i + 2]) for i in (0, 1))
