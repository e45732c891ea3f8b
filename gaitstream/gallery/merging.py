"""Making two enrolled people one."""

from datetime import date

from gaitstream.gallery import audit, name_marks, people
from gaitstream.gallery.people import Person
from gaitstream.gallery.store import ConflictError, Gallery

_PERSONS_ROWS = (
    "walks",
    "events",
    "recent_walks",
    "refusals",
    "suggestions",
    "removed_walks",
    "merged",
)
"""The tables whose `person_id` follows a merge."""


def merged_terms(one: Person, into: Person) -> tuple[str | None, date | None]:
    """Return both consent notes as one, and the earlier expiry date."""
    notes = dict.fromkeys(filter(None, (into.consent, one.consent)))
    days = filter(None, (into.expires_on, one.expires_on))
    return "; ".join(notes) or None, min(days, default=None)


def merge(gallery: Gallery, person_id: str, into_id: str) -> None:
    """Give all of one person's to another. The first one's id is retired."""
    db = gallery.db
    with gallery.lock(), gallery.transaction():
        one, into = people.find(gallery, person_id), people.find(gallery, into_id)
        if one.id == into.id:
            raise ConflictError(f"Both are {one.name}. Choose two different people.")
        consent, expires_on = merged_terms(one, into)
        if consent != into.consent:
            people.set_consent(gallery, into.id, consent)
        if expires_on != into.expires_on:
            people.set_expiry(gallery, into.id, expires_on)
        ids = {"old": one.id, "new": into.id}
        for table in _PERSONS_ROWS:
            db.execute(
                f"UPDATE OR REPLACE {table} SET person_id = :new WHERE person_id = :old", ids
            )
        db.execute(
            "UPDATE events SET body = replace(body, :old, :new) WHERE instr(body, :old)", ids
        )
        # The marks stay under both ids, since an erasure looks for each of them.
        name_marks.add(gallery, one.id, one.name, [into.id])
        db.execute(
            """INSERT OR IGNORE INTO name_marks
            SELECT :new, length, digest FROM name_marks WHERE person_id = :old""",
            ids,
        )
        db.execute("DELETE FROM people WHERE id = :old", ids)
        db.execute("REPLACE INTO merged VALUES (:old, :new)", ids)
        gallery.advance()
        audit.log(gallery, "merge", into.id, f"from {one.id}")
