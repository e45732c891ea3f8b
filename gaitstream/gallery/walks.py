"""What is recorded about each enrolled walk, apart from its silhouettes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gaitstream.gallery import audit, learnt, removals, revisions
from gaitstream.gallery.store import Gallery, NotFoundError, from_stored

MAX_ID = 2**63 - 1
"""The largest integer that SQLite takes."""


@dataclass(frozen=True)
class WalkRecord:
    id: int
    person_id: str
    camera: str
    source: str | None
    """The file or folder that it came from."""
    direction: str
    cycles: int
    enrolled_at: datetime
    track: str | None
    """The track of the events that it came from."""
    learnt: bool
    """The recogniser added it by itself, and nobody has said that it is right."""


def owners(gallery: Gallery, *, learnt: bool = False) -> dict[str, str]:
    """Map each labelled walk's digest, or each learnt one's, to its person's id, oldest first."""
    query = "SELECT digest, person_id FROM walks WHERE learnt = ? ORDER BY id"
    return dict(gallery.db.execute(query, (learnt,)))


def next_id(gallery: Gallery) -> int:
    """Return an id that no walk has had. It stays free while the gallery's lock is held."""
    return int(gallery.value("SELECT seq FROM sqlite_sequence WHERE name = 'walks'") or 0) + 1


def from_recording(gallery: Gallery, recording: str) -> list[int]:
    """Return the ids of the walks that came from the file with this fingerprint."""
    rows = gallery.db.execute("SELECT id FROM walks WHERE recording = ?", (recording,))
    return [walk_id for (walk_id,) in rows]


def from_track(gallery: Gallery, track: str) -> int | None:
    """Return the id of the walk that was enrolled from this past walk, if one was."""
    found: int | None = gallery.value("SELECT id FROM walks WHERE track = ?", track)
    return found


def with_digest(gallery: Gallery, digest: str) -> int | None:
    found: int | None = gallery.value("SELECT id FROM walks WHERE digest = ?", digest)
    return found


def move(gallery: Gallery, walk_id: int, person_id: str) -> None:
    """Give a walk to this person, and with it the past walk that it was enrolled from."""
    with gallery.lock(), gallery.transaction():
        if (owner := column_of(gallery, "person_id", walk_id)) == person_id:
            _label(gallery, walk_id)
            return
        _disown(gallery, walk_id, owner)
        query = "UPDATE walks SET person_id = ?, checked = 0, learnt = 0 WHERE id = ?"
        gallery.db.execute(query, (person_id, walk_id))
        if track := gallery.value("SELECT track FROM walks WHERE id = ?", walk_id):
            revisions.confirm(gallery, track, person_id)
        gallery.advance()
        for concerned in (owner, person_id):
            audit.log(gallery, "move-walk", concerned, f"walk {walk_id}")


def keep(gallery: Gallery, walk_id: int) -> None:
    """Note that a walk is right, so that the advice stops doubting it."""
    with gallery.lock(), gallery.transaction():
        audit.log(gallery, "keep-walk", column_of(gallery, "person_id", walk_id), f"walk {walk_id}")
        gallery.db.execute("UPDATE walks SET checked = 1 WHERE id = ?", (walk_id,))
        _label(gallery, walk_id)


def _label(gallery: Gallery, walk_id: int) -> None:
    """A person vouches for the walk, so it no longer counts as learnt."""
    query = "UPDATE walks SET learnt = 0 WHERE id = ? AND learnt"
    if gallery.db.execute(query, (walk_id,)).rowcount:
        gallery.advance()


def _disown(gallery: Gallery, walk_id: int, person_id: str) -> None:
    """The walk may not be this person's. If it was labelled, it may have let learnt ones in."""
    if column_of(gallery, "learnt", walk_id):
        learnt.pause(gallery, person_id)
    else:
        learnt.remove(gallery, person_id, after=walk_id)


def checked(gallery: Gallery) -> set[int]:
    return {walk_id for (walk_id,) in gallery.db.execute("SELECT id FROM walks WHERE checked")}


def remove(gallery: Gallery, walk_id: int) -> None:
    """Remove one walk. Its person stays, even with none left."""
    with gallery.lock(), gallery.transaction():
        person_id = column_of(gallery, "person_id", walk_id)
        _disown(gallery, walk_id, person_id)
        removals.note(gallery, "id", walk_id)
        gallery.db.execute("DELETE FROM walks WHERE id = ?", (walk_id,))
        gallery.advance()
        audit.log(gallery, "remove-walk", person_id, f"walk {walk_id}")
        removals.synchronise(gallery)


def walks_of(gallery: Gallery, person_id: str) -> list[WalkRecord]:
    """Return what is known of a person's walks, oldest first."""
    query = """SELECT id, camera, source, direction, cycles, enrolled_at, track, learnt
        FROM walks WHERE person_id = ? ORDER BY id"""
    rows = gallery.db.execute(query, (person_id,))
    return [
        WalkRecord(id_, person_id, camera, source, way, cycles, from_stored(time), track, bool(own))
        for id_, camera, source, way, cycles, time, track, own in rows
    ]


def column_of(gallery: Gallery, column: str, walk_id: int) -> Any:
    query = f"SELECT {column} FROM walks WHERE id = ?"
    if not 0 < walk_id <= MAX_ID or (found := gallery.value(query, walk_id)) is None:
        raise NotFoundError(f"There is no walk {walk_id}. `gaitstream people show` lists them.")
    return found
