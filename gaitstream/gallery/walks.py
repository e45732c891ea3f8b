"""Enrolled walks. Their silhouettes are stored, so that any later method can be fitted on them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from gaitstream.errors import SetupError
from gaitstream.gallery import audit
from gaitstream.gallery.names import printable
from gaitstream.gallery.store import Gallery, NotFoundError, from_stored, now

if TYPE_CHECKING:  # Listing walks should not cost numpy's import.
    from gaitstream.gait.walk import Walk
    from gaitstream.recognition.verdict import EnrolledWalk

MAX_ID = 2**63 - 1
"""The largest integer that SQLite takes."""


class WalkRecord(NamedTuple):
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

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"enrolled_at": self.enrolled_at.isoformat()}


def digest(walk: Walk) -> str:
    """Return a fingerprint of the silhouettes, which is the same for a copy of a clip."""
    import numpy as np

    bits = b"".join(np.packbits(cycle.silhouettes).tobytes() for cycle in walk.cycles)
    return sha256(bits).hexdigest()


def owners(gallery: Gallery) -> dict[str, str]:
    """Map each walk's digest to its person's id, in the order of enrolment."""
    return dict(gallery.db.execute("SELECT digest, person_id FROM walks ORDER BY id"))


def next_id(gallery: Gallery) -> int:
    """Return an id that no walk has had. It stays free while the gallery's lock is held."""
    return int(gallery.value("SELECT seq FROM sqlite_sequence WHERE name = 'walks'") or 0) + 1


def from_recording(gallery: Gallery, recording: str) -> list[int]:
    """Return the ids of the walks that came from the file with this fingerprint."""
    rows = gallery.db.execute("SELECT id FROM walks WHERE recording = ?", (recording,))
    return [walk_id for (walk_id,) in rows]


def add(
    gallery: Gallery,
    enrolled: EnrolledWalk,
    source: str | None = None,
    track: str | None = None,
    recording: str | None = None,
) -> None:
    """Store a walk. The caller logs the enrolment and advances the generation."""
    from gaitstream.gait.packing import pack_walk

    walk = enrolled.walk
    gallery.db.execute(
        "INSERT INTO walks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            enrolled.walk_id or None,
            enrolled.person_id,
            printable(enrolled.camera),
            source and printable(source),
            walk.direction,
            len(walk.cycles),
            now(),
            track,
            recording,
            digest(walk),
            pack_walk(walk),
        ),
    )


def remove(gallery: Gallery, walk_id: int) -> None:
    """Remove one walk. Its person stays, even with none left."""
    with gallery.lock(), gallery.transaction():
        person_id = _column(gallery, "person_id", walk_id)
        gallery.db.execute("DELETE FROM walks WHERE id = ?", (walk_id,))
        gallery.advance()
        audit.log(gallery, "remove-walk", person_id, f"walk {walk_id}")


def walks_of(gallery: Gallery, person_id: str) -> list[WalkRecord]:
    """Return what is known of a person's walks, oldest first."""
    query = f"SELECT {', '.join(WalkRecord._fields)} FROM walks WHERE person_id = ? ORDER BY id"
    return [
        WalkRecord._make((*facts, from_stored(enrolled_at), track))
        for *facts, enrolled_at, track in gallery.db.execute(query, (person_id,))
    ]


def load_walk(gallery: Gallery, walk_id: int) -> Walk:
    return _unpack(walk_id, _column(gallery, "packed", walk_id))


def load_all(gallery: Gallery) -> Iterator[EnrolledWalk]:
    """Yield every walk, in the order of enrolment."""
    from gaitstream.recognition.verdict import EnrolledWalk

    rows = gallery.db.execute("SELECT id, person_id, camera, packed FROM walks ORDER BY id")
    for walk_id, person_id, camera, packed in rows:
        yield EnrolledWalk(person_id, _unpack(walk_id, packed), camera, walk_id)


def _column(gallery: Gallery, column: str, walk_id: int) -> Any:
    query = f"SELECT {column} FROM walks WHERE id = ?"
    if not 0 < walk_id <= MAX_ID or (found := gallery.value(query, walk_id)) is None:
        raise NotFoundError(f"There is no walk {walk_id}. `gaitstream people show` lists them.")
    return found


def _unpack(walk_id: int, packed: bytes) -> Walk:
    from gaitstream.gait.packing import unpack_walk

    try:
        return unpack_walk(packed)
    except ValueError as error:
        raise SetupError(
            f"Enrolled walk {walk_id} cannot be read ({error}). "
            f"Restore a backup, or run `gaitstream people remove-walk {walk_id}`."
        ) from None
