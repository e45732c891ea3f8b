"""Learnt walks: those that the recogniser added to a person, and that nobody has labelled."""

from gaitstream.gallery import audit, removals
from gaitstream.gallery.store import DAY, Gallery, now

PAUSE_DAYS = 7
"""After someone's learnt walks are removed, nothing is learnt of them for this long. What misled
the recogniser is likely to pass again."""
KEPT_DAYS = 365
"""Long enough for last winter's coat."""


def of(gallery: Gallery, person_id: str) -> list[int]:
    """Return the ids of a person's learnt walks, oldest first."""
    query = "SELECT id FROM walks WHERE person_id = ? AND learnt ORDER BY id"
    return [walk_id for (walk_id,) in gallery.db.execute(query, (person_id,))]


def may_learn(gallery: Gallery, track: str, digest: str, person_id: str) -> bool:
    """Say whether a recent walk has this name, is new, and goes against nobody's word."""
    query = """SELECT 1 FROM recent_walks WHERE track = :track AND person_id = :person AND alone
        AND NOT EXISTS (SELECT 1 FROM walks WHERE track = :track OR digest = :digest)
        AND NOT EXISTS (SELECT 1 FROM removed_walks WHERE digest = :digest)
        AND NOT EXISTS (SELECT 1 FROM refusals WHERE track = :track AND person_id = :person)
        AND NOT EXISTS (
            SELECT 1 FROM audit WHERE time > :since AND action = 'unlearn' AND person_id = :person
        )"""
    since = now() - PAUSE_DAYS * DAY
    values = {"track": track, "digest": digest, "person": person_id, "since": since}
    return bool(gallery.db.execute(query, values).fetchall())


def drop(gallery: Gallery, walk_id: int) -> None:
    """Delete a learnt walk that is not wrong, but has made way for another."""
    gallery.db.execute("DELETE FROM walks WHERE id = ? AND learnt", (walk_id,))


def remove(gallery: Gallery, person_id: str, after: int = 0) -> int:
    """Remove for good what was learnt of a person since the walk `after`. Return how many."""
    with gallery.lock(), gallery.transaction():
        if walk_ids := [walk_id for walk_id in of(gallery, person_id) if walk_id > after]:
            for walk_id in walk_ids:
                removals.note(gallery, "id", walk_id)
                drop(gallery, walk_id)
            gallery.advance()
            removals.synchronise(gallery)
    return len(walk_ids)


def pause(gallery: Gallery, person_id: str) -> None:
    audit.log(gallery, "unlearn", person_id)


def expire(gallery: Gallery) -> None:
    old, before = "FROM walks WHERE learnt AND enrolled_at < ?", now() - KEPT_DAYS * DAY
    if gallery.value(f"SELECT 1 {old} LIMIT 1", before):
        with gallery.lock(), gallery.transaction():
            gallery.db.execute(f"DELETE {old}", (before,))
            gallery.advance()
