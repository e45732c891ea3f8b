"""The silhouettes of enrolled and recent walks, on which any later method can be fitted.

They have a module of their own so that listing people and events does not import numpy.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from gaitstream.errors import SetupError
from gaitstream.gait.packing import pack_walk, unpack_walk
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.walk import Walk
from gaitstream.gallery.history import refuse_missed
from gaitstream.gallery.store import Gallery, NotFoundError, from_stored, now, to_stored
from gaitstream.gallery.walks import column_of
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.text import printable


def digest(walk: Walk) -> str:
    """Return a fingerprint of the silhouettes, which is the same for a copy of a clip."""
    bits = b"".join(np.packbits(cycle.silhouettes).tobytes() for cycle in walk.cycles)
    return sha256(bits).hexdigest()


def add(
    gallery: Gallery,
    enrolled: EnrolledWalk,
    source: str | None = None,
    track: str | None = None,
    recording: str | None = None,
) -> int:
    """Store a walk, in place of any learnt copy, and return its id.

    The caller logs the enrolment and advances the generation.
    """
    walk = enrolled.walk
    gallery.db.execute("DELETE FROM walks WHERE digest = ? AND learnt", (digest(walk),))
    added = gallery.db.execute(
        """INSERT INTO walks (id, person_id, camera, source, direction, cycles, enrolled_at, track,
            recording, digest, packed, learnt) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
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
            enrolled.learnt,
        ),
    )
    return added.lastrowid or 0


def load_walk(gallery: Gallery, walk_id: int) -> Walk:
    return _unpack(walk_id, column_of(gallery, "packed", walk_id))


def load_all(gallery: Gallery) -> Iterator[EnrolledWalk]:
    """Yield every walk, in the order of enrolment."""
    rows = gallery.db.execute("SELECT id, person_id, camera, learnt, packed FROM walks ORDER BY id")
    for walk_id, person_id, camera, learnt, packed in rows:
        yield EnrolledWalk(person_id, _unpack(walk_id, packed), camera, walk_id, bool(learnt))


def _unpack(walk_id: int, packed: bytes) -> Walk:
    try:
        return unpack_walk(packed)
    except ValueError as error:
        raise SetupError(
            f"Enrolled walk {walk_id} cannot be read ({error}). "
            f"Restore a backup, or run `gaitstream people remove-walk {walk_id}`."
        ) from None


class RecentWalk(NamedTuple):
    track: str
    walk: Walk
    camera: str
    alone: bool
    ended_at: datetime


def keep_recent(gallery: Gallery, sighting: Sighting, person_id: str | None = None) -> None:
    """Keep a finished walk's silhouettes for a while, so that it can be shown and enrolled."""
    ended = to_stored(sighting.ended_at)
    read_at = to_stored(sighting.recording.read_at) if sighting.recording else None
    with gallery.transaction():
        if person_id:
            erased = not gallery.value("SELECT 1 FROM people WHERE id = ?", person_id)
        else:  # An unknown walk from before an erasure may be that person's.
            query = "SELECT 1 FROM erasures WHERE time BETWEEN ? AND ?"  # Later is a wrong clock's.
            erased = gallery.value(query, read_at or to_stored(sighting.started_at), now())
        if not erased:
            facts = (sighting.track, ended, printable(sighting.camera), person_id or None)
            gallery.db.execute(
                """INSERT OR IGNORE INTO recent_walks
                    (track, time, camera, person_id, alone, packed, read_at)
                    VALUES (?, ?, ?, ?, ?, ?, ?)""",
                (*facts, sighting.alone, pack_walk(sighting.walk), read_at),
            )
            if sighting.snapshot:
                row = (sighting.track, sighting.snapshot)
                gallery.db.execute("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", row)


def snapshot(gallery: Gallery, track: str) -> bytes | None:
    """Return a recent walk's JPEG, if one is kept."""
    jpeg: bytes | None = gallery.value(
        "SELECT jpeg FROM snapshots WHERE track = ?", printable(track)
    )
    return jpeg


def load_recent(gallery: Gallery, track: str) -> RecentWalk:
    """Return a walk whose silhouettes are still kept, or raise NotFoundError."""
    for recent in load_kept(gallery, [printable(track)]):
        return recent
    refuse_missed(gallery, track)
    raise NotFoundError(f"The silhouettes of track {printable(track)} are no longer kept.")


def load_kept(gallery: Gallery, tracks: Sequence[str]) -> list[RecentWalk]:
    """Return those of `tracks` that still have silhouettes, oldest first."""
    query = """SELECT track, packed, camera, alone, time FROM recent_walks
        WHERE track IN (SELECT value FROM json_each(?))"""
    found = (
        RecentWalk(track, unpack_walk(packed), camera, bool(alone), from_stored(time))
        for track, packed, camera, alone, time in gallery.db.execute(query, (json.dumps(tracks),))
    )
    return sorted(found, key=lambda recent: recent.ended_at)
