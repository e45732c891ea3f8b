"""Which of Frigate's objects each walk in the history is, and the labels written there."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from gaitstream.gallery import history, people
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery

MAX_LABEL_CHARS = 100


class Links(NamedTuple):
    clip: str | None
    snapshot: str | None


def label_for(name: str) -> str:
    """Return a name as a sub label. Frigate's search splits one at its commas.

    >>> label_for("Lee, Ann")
    'Lee Ann'
    """
    return " ".join(name.replace(",", " ").split())[:MAX_LABEL_CHARS].strip()


def unmatched(gallery: Gallery, since: int) -> list[str]:
    """Return the ids of the walks' events since a time, on which nothing has been decided."""
    query = """SELECT id FROM events WHERE kind IN ('named', 'unknown') AND time >= ?
        AND id NOT IN (SELECT event_id FROM frigate_matches)"""
    return [event_id for (event_id,) in gallery.db.execute(query, (since,))]


def events(gallery: Gallery, event_ids: Iterable[str]) -> list[Json]:
    query = "SELECT body FROM events WHERE id IN (SELECT value FROM json_each(?))"
    rows = gallery.db.execute(query, (json.dumps(list(event_ids)),)).fetchall()
    return history.with_names(gallery, (body for (body,) in rows))


def decide(gallery: Gallery, event_id: str, object_id: str | None) -> None:
    """Record the walk's object, or that it has none."""
    gallery.db.execute(
        """INSERT OR IGNORE INTO frigate_matches (event_id, object_id, settled)
        SELECT id, :object, :object IS NULL FROM events WHERE id = :event""",
        {"event": event_id, "object": object_id},
    )


def reopen(gallery: Gallery, event_id: str) -> None:
    query = "UPDATE frigate_matches SET settled = 0 WHERE event_id = ? AND object_id IS NOT NULL"
    gallery.db.execute(query, (event_id,))


def settle(gallery: Gallery, object_id: str, has_clip: bool, has_snapshot: bool) -> None:
    query = """UPDATE frigate_matches SET settled = 1, has_clip = ?, has_snapshot = ?
        WHERE object_id = ?"""
    gallery.db.execute(query, (has_clip, has_snapshot, object_id))


def unsettled(gallery: Gallery) -> set[str]:
    """Return the objects that have yet to end, or to be labelled."""
    query = "SELECT object_id FROM frigate_matches WHERE NOT settled"
    return {object_id for (object_id,) in gallery.db.execute(query)}


def walks_of(gallery: Gallery, object_id: str) -> list[Json]:
    """Return the `data` of the object's walks, in order, with their present names."""
    query = """SELECT body FROM frigate_matches JOIN events ON id = event_id
        WHERE object_id = ? ORDER BY time"""
    bodies = [body for (body,) in gallery.db.execute(query, (object_id,))]
    return [event["data"] for event in history.with_names(gallery, bodies)]


def links(gallery: Gallery, base_url: str, tracks: Iterable[str]) -> dict[str, Links]:
    """Return where Frigate has the clip and the snapshot of those walks that have either."""
    query = """SELECT value, object_id, has_clip, has_snapshot FROM json_each(?)
        JOIN frigate_matches ON event_id = value || '-ended' WHERE has_clip OR has_snapshot"""
    found = {}
    for track, object_id, clip, snapshot in gallery.db.execute(query, (json.dumps(list(tracks)),)):
        media = f"{base_url}/api/events/{quote(object_id, safe='')}"
        found[track] = Links(
            f"{media}/clip.mp4" if clip else None, f"{media}/snapshot.jpg" if snapshot else None
        )
    return found


def note_label(gallery: Gallery, object_id: str, person_id: str, label: str) -> None:
    """Record a label before it is written, so that it is known as ours whatever happens next."""
    row = object_id, _digest(object_id, label), person_id
    gallery.db.execute("REPLACE INTO frigate_labels VALUES (?, ?, ?)", row)


def is_ours(gallery: Gallery, object_id: str, label: str) -> bool:
    query = "SELECT 1 FROM frigate_labels WHERE object_id = ? AND digest = ?"
    return bool(gallery.value(query, object_id, _digest(object_id, label)))


def keep_only(gallery: Gallery, object_id: str, label: str) -> None:
    """Forget the object's other labels, now that Frigate is seen to have none of them."""
    query = "DELETE FROM frigate_labels WHERE object_id = ? AND digest != ?"
    gallery.db.execute(query, (object_id, _digest(object_id, label)))


def labelled_as(gallery: Gallery, person_id: str) -> list[str]:
    query = "SELECT DISTINCT object_id FROM frigate_labels WHERE person_id = ? ORDER BY 1"
    return [object_id for (object_id,) in gallery.db.execute(query, (person_id,))]


def outdated(gallery: Gallery) -> set[str]:
    """Return the objects whose label a rename, merge, revision, erasure or expiry has overtaken."""
    query = """SELECT object_id, digest, person_id, EXISTS (
            SELECT 1 FROM frigate_matches AS matches JOIN events ON id = event_id
            WHERE matches.object_id = labels.object_id AND +events.person_id = labels.person_id
        ) FROM frigate_labels AS labels"""
    labels = {person_id: label_for(name) for person_id, name in people.names(gallery).items()}
    return {
        object_id
        for object_id, digest, person_id, founded in gallery.db.execute(query)
        if not founded or digest != _digest(object_id, labels.get(person_id, ""))
    }


def _digest(object_id: str, label: str) -> str:
    """The row outlives an erasure until Frigate is reached, so it must not hold the name."""
    return sha256(f"{object_id} {label}".encode()).hexdigest()[:16]
