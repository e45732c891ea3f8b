"""Who is enrolled: names, consent notes and expiry dates."""

import json
import os
from dataclasses import dataclass
from datetime import date, datetime

from gaitstream.errors import InputError
from gaitstream.gallery import audit, name_marks
from gaitstream.gallery.names import MAX_NOTE_LENGTH, clean_name, matches, name_key, search_key
from gaitstream.gallery.store import ConflictError, Gallery, NotFoundError, from_stored, now
from gaitstream.text import clean_text, printable

_SELECT = """
    SELECT people.id, name, consent, expires_on, people.enrolled_at, count(walks.id),
        count(walks.id) FILTER (WHERE learnt),
        json_group_array(DISTINCT direction), json_group_array(DISTINCT camera)
    FROM people LEFT JOIN walks ON person_id = people.id
    WHERE {} GROUP BY people.id ORDER BY name_key
"""


class NameTakenError(ConflictError):
    """The name is that of the person `person_id`."""

    def __init__(self, message: str, person_id: str | None) -> None:
        super().__init__(message)
        self.person_id = person_id


@dataclass(frozen=True)
class Person:
    id: str
    """Never changes, and is never given to anyone else."""
    name: str
    consent: str | None
    expires_on: date | None
    """The last day on which the person is kept, in local time."""
    enrolled_at: datetime
    walks: int
    directions: list[str]
    cameras: list[str]
    learnt_walks: int
    """How many of `walks` the recogniser added by itself."""


def everyone(gallery: Gallery, search: str = "") -> list[Person]:
    """Return the enrolled people whose names match `search`, by name."""
    found = (person for person in _select(gallery, "true") if matches(person.name, search))
    return sorted(found, key=lambda person: search_key(person.name))


def merged(gallery: Gallery) -> dict[str, str]:
    """Map each id that a merge has retired to its person's present id."""
    return dict(gallery.db.execute("SELECT id, person_id FROM merged"))


def names(gallery: Gallery) -> dict[str, str]:
    """Map each person's id to their name."""
    return dict(gallery.db.execute("SELECT id, name FROM people"))


def id_of(gallery: Gallery, name: str) -> str | None:
    """Return the id of the person with this name, however it is spelt."""
    found: str | None = gallery.value("SELECT id FROM people WHERE name_key = ?", name_key(name))
    return found


def find(gallery: Gallery, name_or_id: str) -> Person:
    """Return the person, or raise NotFoundError with the nearest name."""
    wanted = printable(" ".join(name_or_id.split()))
    found = _select(gallery, "people.id = ?", wanted)
    if found := found or _select(gallery, "name_key = ?", name_key(wanted)):
        return found[0]
    from difflib import get_close_matches

    known = dict(gallery.db.execute("SELECT name_key, name FROM people"))
    near = get_close_matches(name_key(wanted), known, 1)
    hint = f"Did you mean {known[near[0]]}?" if near else "`gaitstream people list` shows who is."
    raise NotFoundError(f"Nobody is enrolled as {wanted}. {hint}")


def new_id() -> str:
    """Return a random id. The letter keeps a spreadsheet from reading it as a number."""
    return "p" + os.urandom(8).hex()


def add(gallery: Gallery, person_id: str, name: str) -> None:
    """Add a person who has no walks yet."""
    gallery.db.execute(
        "INSERT INTO people (id, name, name_key, enrolled_at) VALUES (?, ?, ?, ?)",
        (person_id, clean_name(name), name_key(name), now()),
    )


def rename(gallery: Gallery, person_id: str, name: str) -> None:
    name = clean_name(name)
    with gallery.lock(), gallery.transaction():
        if (other := id_of(gallery, name)) not in (None, person_id):
            advice = "If they are one person, `gaitstream people merge` makes them so."
            raise NameTakenError(f"Someone else is already enrolled as {name}. {advice}", other)
        name_marks.add(gallery, person_id, find(gallery, person_id).name)
        _update(gallery, person_id, name=name, name_key=name_key(name))
        gallery.advance()
        audit.log(gallery, "rename", person_id)


def clean_consent(note: str | None) -> str | None:
    return clean_text(note or "", "A consent note", MAX_NOTE_LENGTH) or None


def set_consent(gallery: Gallery, person_id: str, note: str | None) -> None:
    """Record the basis on which the person is enrolled. An empty note removes it."""
    note = clean_consent(note)
    with gallery.transaction():
        _update(gallery, person_id, consent=note)
        audit.log(gallery, "consent", person_id, "set" if note else "removed")


def check_expiry(day: date | None) -> None:
    """Refuse a past date, since a slip in the year would erase the person at once."""
    if day is not None and day < date.today():
        raise InputError(f"The expiry date {day} has passed. To erase someone now, forget them.")


def set_expiry(gallery: Gallery, person_id: str, day: date | None) -> None:
    """Have the person erased once `day` is over, or never."""
    check_expiry(day)
    with gallery.transaction():
        _update(gallery, person_id, expires_on=day.isoformat() if day else None)
        audit.log(gallery, "expiry", person_id, str(day or "never"))


def _update(gallery: Gallery, person_id: str, **values: str | None) -> None:
    columns = ", ".join(f"{column} = ?" for column in values)
    query = f"UPDATE people SET {columns} WHERE id = ?"
    if not gallery.db.execute(query, (*values.values(), person_id)).rowcount:
        raise NotFoundError(f"Nobody is enrolled with the id {person_id}.")


def _select(gallery: Gallery, condition: str, *parameters: str) -> list[Person]:
    rows = gallery.db.execute(_SELECT.format(condition), parameters)
    return [
        Person(
            id_,
            name,
            consent,
            expires_on and date.fromisoformat(expires_on),
            from_stored(enrolled_at),
            walks,
            sorted(filter(None, json.loads(directions))),
            sorted(filter(None, json.loads(seen_by))),
            learnt,
        )
        for id_, name, consent, expires_on, enrolled_at, walks, learnt, directions, seen_by in rows
    ]
