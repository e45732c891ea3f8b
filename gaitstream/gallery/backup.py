"""Backups. One is a gallery file like any other, so the schema's steps keep it readable."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from gaitstream.errors import InputError, SetupError
from gaitstream.gallery import audit, clock, name_marks, people, removals, silhouettes
from gaitstream.gallery.erasure import Traces, erase, expired
from gaitstream.gallery.schema import APPLICATION_ID
from gaitstream.gallery.store import Gallery, refuse_newer

_MERGE = (
    "DELETE FROM main.people",
    "INSERT INTO main.people SELECT * FROM backup.people",
    "INSERT INTO main.walks SELECT * FROM backup.walks",
    """INSERT OR IGNORE INTO main.events
        (id, time, kind, camera, person_id, body, recording, read_at)
        SELECT id, time, kind, camera, person_id, body, recording, read_at FROM backup.events AS old
        WHERE NOT EXISTS (
            SELECT 1 FROM main.events WHERE recording = old.recording AND read_at != old.read_at
        ) ORDER BY number""",
    "DELETE FROM main.files_read",
    # What was put on other systems has to be found again, to be erased there.
    """INSERT OR IGNORE INTO main.frigate_matches SELECT * FROM backup.frigate_matches
        WHERE event_id IN (SELECT id FROM main.events)""",
    "INSERT OR IGNORE INTO main.frigate_labels SELECT * FROM backup.frigate_labels",
    "INSERT OR IGNORE INTO main.retained_topics SELECT * FROM backup.retained_topics",
    "INSERT OR IGNORE INTO main.audit SELECT * FROM backup.audit",
    """INSERT INTO main.erasures SELECT * FROM backup.erasures WHERE true
        ON CONFLICT (person_id) DO UPDATE SET cause = excluded.cause WHERE cause = 'replaced'""",
    "DELETE FROM main.erasures WHERE person_id IN (SELECT id FROM main.people)",
    "INSERT OR IGNORE INTO main.merged SELECT * FROM backup.merged",
    "DELETE FROM main.merged WHERE id IN (SELECT id FROM main.people)",
    "INSERT OR IGNORE INTO main.name_marks SELECT * FROM backup.name_marks",
    # This gallery's own record is the later one: it knows which were enrolled again.
    """INSERT OR IGNORE INTO main.removed_walks SELECT * FROM backup.removed_walks
        WHERE (SELECT id FROM main.gallery) != (SELECT id FROM backup.gallery)""",
    """UPDATE main.gallery SET (former_id, id, history_days, silhouette_hours) = (
        SELECT CASE here.id WHEN old.id THEN here.former_id ELSE here.id END,
            old.id,
            coalesce(here.history_days, old.history_days),
            coalesce(here.silhouette_hours, old.silhouette_hours)
        FROM main.gallery AS here, backup.gallery AS old)""",
)


class Plan(NamedTuple):
    """What a restore would do."""

    restored: list[people.Person]
    erased: list[str]
    """Ids of people in the backup who have been erased since, and stay so."""
    removed_walks: int
    """How many walks in the backup have been removed since, and stay so."""
    expired: int
    """How many people in the backup have passed their expiry date."""
    leaving: list[people.Person]
    """People enrolled now who are not in the backup."""
    foreign: bool
    """The backup was made in another state folder, whose later erasures are not known here."""


def write_backup(gallery: Gallery, path: Path) -> None:
    """Copy the gallery into the empty file `path`, while others go on using it."""
    try:
        gallery.db.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(path),))
    except sqlite3.OperationalError as error:
        raise InputError(f"Cannot write a backup in {path.parent}: {error}.") from None
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA secure_delete = ON")
        copy.execute("PRAGMA foreign_keys = ON")
        copy.execute("DELETE FROM recent_walks")  # They last hours, and a backup lasts years.
        copy.execute("DELETE FROM camera_statistics")  # No erasure could take anyone out of them.
        copy.execute("DELETE FROM name_marks WHERE person_id NOT IN (SELECT id FROM people)")
    audit.log(gallery, "backup")


@contextmanager
def opened_backup(gallery: Gallery, path: Path) -> Iterator[Gallery]:
    """Yield a checked, up-to-date copy of a backup. The file itself is only read."""
    with gallery.lock():
        try:
            gallery.discard_draft()
            _copy(path, gallery.draft_path)
            with Gallery(gallery.draft_path) as backup:
                try:
                    for _ in silhouettes.load_all(backup):
                        pass
                except SetupError:
                    raise InputError(f"{path} is damaged: a walk cannot be read.") from None
                yield backup
        finally:
            gallery.discard_draft()


def plan_restore(gallery: Gallery, backup: Gallery, *, include_erased: bool = False) -> Plan:
    """Take out of the backup's copy whoever must not come back, and say what is left to do."""
    removals.synchronise(gallery)
    held = people.names(backup)
    gone = gallery.db.execute("SELECT person_id FROM erasures WHERE cause != 'replaced'")
    erased = [person_id for (person_id,) in gone if person_id in held and not include_erased]
    if erased:
        erase(backup, erased, "forgotten")
    digests = [] if include_erased else gallery.db.execute("SELECT digest FROM removed_walks")
    with backup.transaction():
        removed = backup.db.executemany("DELETE FROM walks WHERE digest = ?", digests).rowcount
    # What a person has agreed to since the backup still stands.
    terms = gallery.db.execute("SELECT consent, expires_on, id FROM people")
    with backup.transaction():
        backup.db.executemany("UPDATE people SET consent = ?, expires_on = ? WHERE id = ?", terms)
    if lapsed := [] if clock.doubt(gallery) else expired(backup):
        erase(backup, lapsed, "expired")
    kept = people.names(backup)
    leaving = [person for person in people.everyone(gallery) if person.id not in kept]
    return Plan(
        people.everyone(backup),
        erased,
        max(removed, 0),
        len(lapsed),
        leaving,
        backup.id != gallery.id,
    )


def restore(gallery: Gallery, backup: Gallery, plan: Plan) -> Traces | None:
    """Replace the people and walks, and merge the history and the audit log, in one transaction.

    Returns the traces of those who had to leave.
    """
    # Workers ignore an older generation. A new machine cannot know how far the lost gallery had
    # counted after this backup, but the clock is ahead of any count.
    beyond = max(backup.generation, int(time.time()))
    gallery.db.execute("ATTACH CAST(? AS TEXT) AS backup", (os.fsencode(backup.path),))
    try:
        with gallery.lock(), gallery.transaction():
            leaving = [person.id for person in plan.leaving]
            traces = erase(gallery, leaving, "replaced") if leaving else None
            for person_id, name in people.names(gallery).items() - people.names(backup).items():
                name_marks.add(gallery, person_id, name)
            for statement in _MERGE:
                gallery.db.execute(statement)
            gallery.advance(beyond)
            audit.log(gallery, "restore")
            removals.synchronise(gallery)
    finally:
        gallery.db.execute("DETACH backup")
    return traces


def _copy(path: Path, draft: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    draft.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            if source.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                raise InputError(f"{path} is not a backup. Make one with `gaitstream backup`.")
            refuse_newer(path, source.execute("PRAGMA user_version").fetchone()[0])
            source.backup(copy)
            if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise InputError(f"{path} is damaged. Use another backup.")
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path} as a backup: {error}.") from None
