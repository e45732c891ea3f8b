"""Erasing a person from the gallery's own files. enrolment/erasure.py goes on to Redis."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import date
from typing import Literal

from gaitstream.gallery import audit, history, people, walks
from gaitstream.gallery.store import Gallery, now

Cause = Literal["forgotten", "expired", "replaced"]
"""`replaced` is for someone who is not in a backup that was restored."""
Place = Literal["files", "private_redis", "redis"]
"""The gallery's own files, the server that `run` keeps in the state folder, and any other."""

ERASED = "erased"
"""What stands in a file's path in place of an erased name."""


class Traces:
    """Finds erased people in events: as the walker, as a near miss, and in the names of files."""

    def __init__(
        self, person_ids: Iterable[str], names: Iterable[str] = (), tracks: Iterable[str] = ()
    ) -> None:
        self.names = frozenset(names)
        self.tracks = frozenset(tracks)
        """Walks that were enrolled as one of these people, whatever the verdict on them was."""
        self.ids = self.tracks.union(person_ids)
        # A file's name spells "Ann Lee" in any case, as ann_lee or AnnLee, composed or not.
        forms = {
            unicodedata.normalize(form, name) for name in self.names for form in ("NFC", "NFD")
        }
        spellings = map(_as_in_a_path, sorted(forms, key=len, reverse=True))
        self._in_path = re.compile("|".join(spellings) or "(?!)", re.IGNORECASE)

    def redact(self, path: str | None) -> str | None:
        """Take the names out of a path, where they stand as words.

        >>> Traces([], ["Ann Lee", "Al"]).redact("hall/ann_lee2.mp4")
        'hall/erased2.mp4'
        """
        return path and self._in_path.sub(ERASED, path)

    def may_be_in(self, text: str) -> bool:
        """Say whether an event's JSON is worth parsing: a quick look that misses nothing."""
        return '"input":"' in text or any(one in text for one in self.ids)

    def scrub(self, event: history.Json) -> history.Json | None:
        """Return the event without any trace, or None if it is an erased person's walk."""
        data = dict(event["data"])
        if "track" not in data:
            return event
        if data["person_id"] in self.ids or data["track"] in self.ids:
            return None
        near = data["candidates"]
        data["candidates"] = [one for one in near if one["person_id"] not in self.ids]
        doubtful = data["person_id"] is None or data["candidates"] != near
        # Once the names are gone, any path that could be theirs has to go whole.
        blind = data["input"] and doubtful and not self.names
        data["input"] = ERASED if blind else self.redact(data["input"])
        return event | {"data": data}


def _as_in_a_path(name: str) -> str:
    """Return a pattern for the name as a whole word, in the scripts that set words apart."""
    letter = r"[^\W\d_\u0e00-\u0fff\u2e80-\U0003ffff]"
    before, after = (
        r"\d" if edge.isdigit() else letter if re.match(letter, edge) else "(?!)"
        for edge in (name[0], name[-1])
    )
    return f"(?<!{before}){'[ _.-]?'.join(map(re.escape, name.split()))}(?!{after})"


def erase(gallery: Gallery, person_ids: Collection[str], cause: Cause) -> Traces:
    """Delete people's rows, and note that the files and Redis are still to be cleaned."""
    with gallery.lock(), gallery.transaction():
        gallery.model_path.unlink(missing_ok=True)
        leaving = [people.find(gallery, person_id) for person_id in person_ids]
        theirs = [walk for person in leaving for walk in walks.walks_of(gallery, person.id)]
        tracks = [walk.track for walk in theirs if walk.track]
        traces = Traces(person_ids, (person.name for person in leaving), tracks)
        for person in leaving:
            gallery.db.execute("DELETE FROM people WHERE id = ?", (person.id,))
            gallery.db.execute(
                "REPLACE INTO erasures (person_id, time, cause) VALUES (?, ?, ?)",
                (person.id, now(), cause),
            )
            audit.log(gallery, "erase", person.id, cause)
        _scrub_rows(gallery, traces)
        gallery.advance()
    return traces


def expired(gallery: Gallery) -> list[str]:
    """Return the ids of those whose last day is over."""
    query = "SELECT id FROM people WHERE expires_on < ?"
    return [person_id for (person_id,) in gallery.db.execute(query, (date.today().isoformat(),))]


def erase_expired(gallery: Gallery) -> Traces | None:
    """Erase whoever has expired."""
    if expired(gallery):
        with gallery.lock():
            if person_ids := expired(gallery):
                return erase(gallery, person_ids, "expired")
    return None


def clean_files(gallery: Gallery) -> None:
    """Leave no byte of an erased row on disk, or raise SetupError with what is in the way."""
    if unfinished(gallery, "files"):
        with gallery.lock():
            if erased := unfinished(gallery, "files"):
                gallery.discard_draft()
                gallery.rebuild()
                finished(gallery, "files", erased)


def unfinished(gallery: Gallery, place: Place) -> dict[str, int]:
    """Map the id of each erased person who may still be in `place` to when they were erased."""
    return dict(gallery.db.execute(f"SELECT person_id, time FROM erasures WHERE in_{place}"))


def finished(gallery: Gallery, place: Place, person_ids: Iterable[str]) -> None:
    query = f"UPDATE erasures SET in_{place} = 0 WHERE person_id = ?"
    with gallery.transaction():
        gallery.db.executemany(query, [(person_id,) for person_id in person_ids])


def _scrub_rows(gallery: Gallery, traces: Traces) -> None:
    """Take every trace out of the history and out of other people's walks."""
    db = gallery.db
    db.create_function("redact", 1, traces.redact)
    db.execute("UPDATE walks SET source = redact(source) WHERE source != redact(source)")
    # A recent walk that nobody else was named for may be theirs.
    db.execute("DELETE FROM recent_walks WHERE person_id IS NULL")
    ids = [(one,) for one in traces.ids]
    db.executemany("DELETE FROM recent_walks WHERE ? IN (person_id, track)", ids)
    for number, body in db.execute("SELECT number, body FROM events"):
        if not traces.may_be_in(body):
            continue
        event = json.loads(body)
        if (scrubbed := traces.scrub(event)) is None:
            db.execute("DELETE FROM events WHERE number = ?", (number,))
        elif scrubbed != event:
            body = history.to_body(scrubbed)
            db.execute("UPDATE events SET body = ? WHERE number = ?", (body, number))
