"""The marks that find people's former and erased names in paths."""

from collections.abc import Collection
from typing import NamedTuple

from gaitstream.gallery.store import DAY, Gallery, now
from gaitstream.redaction import Mark, marks_of

KEPT_DAYS = 7
"""An erased person's marks last as long as a walk from before the erasure could still arrive."""


class ErasedNames(NamedTuple):
    time: int
    marks: list[Mark]


def add(gallery: Gallery, person_id: str, name: str, leaving: Collection[str] = ()) -> None:
    """Mark a name that is about to leave the gallery. `leaving` has the ids of others who do."""
    everyone = gallery.db.execute("SELECT id, name FROM people")
    others = [other for id_, other in everyone if id_ != person_id and id_ not in leaving]
    rows = [(person_id, *mark) for mark in marks_of(name, others)]
    gallery.db.executemany("INSERT INTO name_marks VALUES (?, ?, ?)", rows)


def of(gallery: Gallery, person_id: str) -> list[Mark]:
    query = "SELECT length, digest FROM name_marks WHERE person_id = ?"
    return list(map(Mark._make, gallery.db.execute(query, (person_id,))))


def recently_erased(gallery: Gallery) -> list[ErasedNames]:
    query = (
        "SELECT person_id, time FROM erasures WHERE person_id IN (SELECT person_id FROM name_marks)"
    )
    return [ErasedNames(time, of(gallery, id_)) for id_, time in gallery.db.execute(query)]


def expire(gallery: Gallery) -> None:
    old = "FROM name_marks WHERE person_id IN (SELECT person_id FROM erasures WHERE time < ?)"
    if gallery.value(f"SELECT 1 {old}", before := now() - KEPT_DAYS * DAY):
        gallery.db.execute(f"DELETE {old}", (before,))
