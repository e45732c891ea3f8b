"""Changing the name on a past walk.

A revised walk's event is changed in place, so every filter and export follows. Its `data` gains
`by`, and `original` with the verdict that it first had.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from gaitstream.gallery import history
from gaitstream.gallery.store import Gallery, now

By = Literal["person", "evidence"]

NOT_ENROLLED = "not_enrolled"
"""The reason of a walk that, by a person's word, shows nobody who is enrolled."""
VERDICT = ("person_id", "reason", "score", "threshold", "model")
"""The fields of a walk's `data` that `original` keeps."""


class Unsent(NamedTuple):
    """A revision that subscribers have not been told of."""

    event: history.Json
    by: By
    time: int


def stored(gallery: Gallery, track: str) -> history.Json | None:
    """Return a walk's event as it is stored, with no names, if the history has it."""
    body = gallery.value("SELECT body FROM events WHERE id = ?", f"{track}-ended")
    return dict(json.loads(body)) if body else None


def revise(gallery: Gallery, track: str, by: By, verdict: Mapping[str, Any]) -> bool:
    """Change fields of a walk's verdict. Return whether that changed its person."""
    if not (event := stored(gallery, track)):
        return False
    data = event["data"]
    original = data.get("original") or {field: data[field] for field in VERDICT}
    return _store(gallery, event, {**data, **verdict, "by": by, "original": original}, by)


def confirm(gallery: Gallery, track: str, person_id: str | None) -> bool:
    """Take a person's word for who a walk was. Returns as `revise`."""
    gallery.db.execute("DELETE FROM refusals WHERE track = ? AND person_id = ?", (track, person_id))
    _own(gallery, track, person_id)
    verdict = {"person_id": person_id, "reason": None if person_id else NOT_ENROLLED}
    return revise(gallery, track, "person", verdict)


def take_back(gallery: Gallery, track: str, by: By) -> bool:
    """Give a walk its original verdict again. Returns as `revise`."""
    event = stored(gallery, track)
    if not event or "original" not in event["data"]:
        return False
    data = event["data"] | event["data"]["original"]
    del data["by"], data["original"]
    return _store(gallery, event, data, by)


def tracks_of(gallery: Gallery, person_id: str) -> list[str]:
    """Return the walks that a revision gave to this person. Their first events say otherwise."""
    query = """SELECT json_extract(body, '$.data.track') FROM events
        WHERE person_id = ? AND json_extract(body, '$.data.by') IS NOT NULL"""
    return [track for (track,) in gallery.db.execute(query, (person_id,))]


def unsent(gallery: Gallery) -> list[Unsent]:
    """Return the revisions to announce, oldest first, with people's present names."""
    query = """SELECT body, made_by, unsent_revisions.time FROM unsent_revisions
        CROSS JOIN events ON id = event_id ORDER BY unsent_revisions.time"""
    rows = gallery.db.execute(query).fetchall()
    events = history.with_names(gallery, [body for body, _, _ in rows])
    return [Unsent(event, by, time) for event, (_, by, time) in zip(events, rows, strict=True)]


def mark_sent(gallery: Gallery, revisions: Iterable[Unsent]) -> None:
    with gallery.transaction():
        gallery.db.executemany(
            "DELETE FROM unsent_revisions WHERE event_id = ? AND time = ?",
            [(one.event["id"], one.time) for one in revisions],
        )


def _store(gallery: Gallery, event: history.Json, data: history.Json, by: By) -> bool:
    person_id, track = data["person_id"], data["track"]
    row = ("named" if person_id else "unknown", person_id, history.to_body(event | {"data": data}))
    gallery.db.execute(
        "UPDATE events SET kind = ?, person_id = ?, body = ? WHERE id = ?", (*row, event["id"])
    )
    _own(gallery, track, person_id)
    if changed := bool(person_id != event["data"]["person_id"]):
        gallery.db.execute(
            "REPLACE INTO unsent_revisions VALUES (?, ?, ?)", (event["id"], by, now())
        )
    return changed


def _own(gallery: Gallery, track: str, person_id: str | None) -> None:
    """Have the silhouettes exported and erased with this person, and ask about them no more."""
    query = "UPDATE recent_walks SET person_id = :id WHERE track = :track AND person_id IS NOT :id"
    gallery.db.execute(query, {"id": person_id, "track": track})
    gallery.db.execute("DELETE FROM suggestions WHERE track = ?", (track,))
