"""The audit log: what was done to whose data, and when. It holds ids, never names."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from gaitstream.gallery.store import Gallery, from_stored, now

Action = Literal[
    "enrol",
    "remove-walk",
    "move-walk",
    "keep-walk",
    "unlearn",
    "confirm",
    "merge",
    "rename",
    "consent",
    "expiry",
    "export",
    "export-history",
    "erase",
    "backup",
    "restore",
]


@dataclass(frozen=True)
class Entry:
    time: datetime
    action: Action
    person_id: str | None
    detail: str


def log(gallery: Gallery, action: Action, person_id: str | None = None, detail: str = "") -> None:
    """Add an entry. `detail` must hold no text that a user typed: it is never erased."""
    gallery.db.execute(
        "INSERT OR IGNORE INTO audit VALUES (?, ?, ?, ?)", (now(), action, person_id or "", detail)
    )


def entries(gallery: Gallery, limit: int | None = None) -> list[Entry]:
    """Return the latest entries, newest first."""
    rows = gallery.db.execute(
        "SELECT time, action, person_id, detail FROM audit ORDER BY time DESC LIMIT ?",
        (limit or -1,),
    )
    return [Entry(from_stored(at), action, who or None, detail) for at, action, who, detail in rows]


def log_history_export(gallery: Gallery, person_id: str | None) -> None:
    """Note an export. The filter's id is logged only if it is one, since a user may type it."""
    log(gallery, "export-history", gallery.value("SELECT id FROM people WHERE id = ?", person_id))


def copies_of(gallery: Gallery, person_id: str) -> int:
    """Count the backups and exports that may hold a person's data."""
    query = """SELECT count(*) FROM audit, people
        WHERE people.id = ? AND time >= enrolled_at AND person_id IN ('', people.id)
            AND action IN ('backup', 'export', 'export-history')"""
    return int(gallery.value(query, person_id))
