"""Who was erased and which walks were removed, so that no import or restore undoes it.

The record is also kept in a file of its own, since a restore may follow the gallery's loss. It
holds ids and fingerprints only.
"""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gaitstream.drafts import replacing
from gaitstream.gallery.store import FILE_NAME, Gallery

log = logging.getLogger(__name__)


class Removal(NamedTuple):
    person_id: str
    erased: bool
    """The whole person was erased, and is still."""


def note(gallery: Gallery, column: str, value: str | int) -> None:
    """Record the walks with this `id` or `person_id`, which are about to be deleted."""
    chosen = f"SELECT digest, recording, person_id FROM walks WHERE {column} = ?"
    gallery.db.execute(f"REPLACE INTO removed_walks {chosen}", (value,))


def removed(gallery: Gallery) -> dict[str, Removal]:
    """Map the fingerprints of removed walks, and of their recordings, to whose they were."""
    if _left_by_another(gallery):
        synchronise(gallery)
    query = """SELECT digest, recording, person_id, person_id NOT IN (SELECT id FROM people)
        FROM removed_walks"""
    return {
        fingerprint: Removal(person_id, bool(erased))
        for *fingerprints, person_id, erased in gallery.db.execute(query)
        for fingerprint in filter(None, fingerprints)
    }


def synchronise(gallery: Gallery) -> None:
    """Take in the file if an earlier gallery left it, and write it afresh."""
    if gallery.path.name != FILE_NAME:  # A backup's working copy.
        return
    db, path = gallery.db, _path(gallery)
    with gallery.lock(), gallery.transaction():
        if left := _left_by_another(gallery):
            insert = "INSERT OR IGNORE INTO erasures (person_id, time, cause) VALUES (?, ?, ?)"
            db.executemany(insert, left["erasures"])
            db.executemany("INSERT OR IGNORE INTO removed_walks VALUES (?, ?, ?)", left["walks"])
        db.execute("DELETE FROM erasures WHERE person_id IN (SELECT id FROM people)")
        db.execute("DELETE FROM removed_walks WHERE digest IN (SELECT digest FROM walks)")
        erasures = db.execute("SELECT person_id, time, cause FROM erasures").fetchall()
        walks = db.execute("SELECT * FROM removed_walks").fetchall()
        if erasures or walks or path.exists():
            _write(path, json.dumps({"gallery": gallery.id, "erasures": erasures, "walks": walks}))


def ensure_file(gallery: Gallery) -> None:
    """Write the file if it is missing, as after an upgrade or a full disk."""
    if not _path(gallery).exists() and gallery.value("SELECT 1 FROM erasures"):
        synchronise(gallery)


def _path(gallery: Gallery) -> Path:
    return gallery.path.with_name("removals.json")


def _left_by_another(gallery: Gallery) -> dict[str, Any] | None:
    with suppress(FileNotFoundError, ValueError):
        if (left := json.loads(_path(gallery).read_bytes()))["gallery"] != gallery.id:
            return dict(left)
    return None


def _write(path: Path, text: str) -> None:
    try:
        with replacing(path) as draft:
            draft.write_text(text)
    except OSError as error:  # That must not stop an erasure.
        log.warning("Cannot write %s: %s", path, error.strerror)
