"""Erasing a person from the gallery's own files. enrolment/erasure.py goes on to Redis."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Literal

from gaitstream.gallery import (
    audit,
    clock,
    history,
    name_marks,
    people,
    removals,
    revisions,
    traced,
    walks,
)
from gaitstream.gallery.store import Gallery, now
from gaitstream.redaction import ERASED, Redactor

Cause = Literal["forgotten", "expired", "replaced"]
"""`replaced` is for someone who is not in a backup that was restored."""
Place = Literal["files", "private_redis", "memory_redis", "redis"]
"""The gallery's own files, the two servers that `run` can start, and a server that is named."""
DONE, DIRTY, QUEUED = range(3)
"""How far an erasure has come in a place. QUEUED waits for walks that were queued before it."""


class Traces:
    """Finds erased people in events: as the walker, as a near miss, and in the names of files."""

    def __init__(
        self, gallery: Gallery, person_ids: Collection[str], tracks: Iterable[str] = ()
    ) -> None:
        self.tracks = frozenset(tracks)
        """Walks that were enrolled as one of these people, whatever the verdict on them was."""
        self.ids = self.tracks.union(person_ids)
        self.marks = {person_id: name_marks.of(gallery, person_id) for person_id in person_ids}
        self.redact = Redactor(mark for marks in self.marks.values() for mark in marks)
        self._blind = any(not marks or not min(marks).length for marks in self.marks.values())
        """One of their names has no mark, so it cannot be found in a path."""

    def may_be_in_path(self, path: str) -> bool:
        return self._blind or self.redact(path) != path

    def scrub(self, event: history.Json) -> history.Json | None:
        """Return the event without any trace, or None if it is an erased person's walk."""
        data = dict(event["data"])
        if "track" not in data:
            return event
        if data.get("person_id") in self.ids or data["track"] in self.ids:
            return None
        doubtful = data.get("person_id") is None
        if near := data.get("candidates"):
            data["candidates"] = [one for one in near if one["person_id"] not in self.ids]
            doubtful |= data["candidates"] != near
        if data.get("original", {}).get("person_id") in self.ids:
            data["original"] = data["original"] | {"person_id": None, "reason": ERASED}
        # Where a name has no mark, any path that could be theirs has to go whole.
        blind = data["input"] and doubtful and self._blind
        data["input"] = ERASED if blind else self.redact(data["input"])
        return event | {"data": data}


def erase(gallery: Gallery, person_ids: Collection[str], cause: Cause) -> Traces:
    """Delete people's rows, and note that the files and Redis are still to be cleaned."""
    with gallery.lock(), gallery.without_checkpoint(), gallery.transaction():
        gallery.model_path.unlink(missing_ok=True)
        leaving = [people.find(gallery, person_id) for person_id in person_ids]
        theirs = [walk for person in leaving for walk in walks.walks_of(gallery, person.id)]
        tracks = [walk.track for walk in theirs if walk.track]
        retired = [old for old, new in people.merged(gallery).items() if new in person_ids]
        for person in leaving:
            tracks += revisions.tracks_of(gallery, person.id)
            name_marks.add(gallery, person.id, person.name, person_ids)
            if cause != "replaced":
                removals.note(gallery, "person_id", person.id)
            gallery.db.execute("DELETE FROM people WHERE id = ?", (person.id,))
            audit.log(gallery, "erase", person.id, cause)
        # Subscribers and backups may still know a person by an id from before a merge.
        every_id = [*person_ids, *(retired if cause != "replaced" else ())]
        gallery.db.executemany(
            "REPLACE INTO erasures (person_id, time, cause) VALUES (?, ?, ?)",
            [(person_id, now(), cause) for person_id in every_id],
        )
        traces = Traces(gallery, every_id, tracks)
        _scrub_rows(gallery, traces)
        gallery.advance()
        removals.synchronise(gallery)
    return traces


def expired(gallery: Gallery) -> list[str]:
    """Return the ids of those whose last day is over."""
    query = "SELECT id FROM people WHERE expires_on < ?"
    return [person_id for (person_id,) in gallery.db.execute(query, (date.today().isoformat(),))]


def erase_expired(gallery: Gallery) -> Traces | None:
    """Erase whoever has expired, if the clock can be believed."""
    if expired(gallery) and not clock.doubt(gallery):
        with gallery.lock():
            if person_ids := expired(gallery):
                return erase(gallery, person_ids, "expired")
    return None


def clean_files(gallery: Gallery) -> None:
    """Leave no byte of an erased row on disk, or raise SetupError with what is in the way."""
    if unfinished(gallery, "files"):
        with cleaning_files(gallery):
            pass


@contextmanager
def cleaning_files(gallery: Gallery) -> Iterator[None]:
    """Do as `clean_files` in the background, and wait for it at the end of the block."""
    from concurrent.futures import ThreadPoolExecutor

    def wipe() -> None:
        with Gallery(gallery.path) as own:
            own.wipe_deleted()

    with gallery.lock(), ThreadPoolExecutor(1) as background:
        if not (erased := unfinished(gallery, "files")):
            yield
            return
        gallery.discard_draft()
        wiping = background.submit(wipe)
        yield
        wiping.result()
        finished(gallery, "files", erased)


def unfinished(gallery: Gallery, place: Place, *states: int) -> dict[str, int]:
    """Map the id of each erased person who may still be in `place` to when they were erased."""
    query = f"SELECT person_id, time, in_{place} FROM erasures WHERE in_{place}"
    rows = gallery.db.execute(query)
    return {person_id: time for person_id, time, state in rows if not states or state in states}


def finished(gallery: Gallery, place: Place, person_ids: Iterable[str], state: int = DONE) -> None:
    query = f"UPDATE erasures SET in_{place} = {state} WHERE person_id = ?"
    with gallery.transaction():
        gallery.db.executemany(query, [(person_id,) for person_id in person_ids])


def _scrub_rows(gallery: Gallery, traces: Traces) -> None:
    """Take every trace out of the history and out of other people's walks."""
    db = gallery.db
    db.create_function("redact", 1, traces.redact)
    db.execute("UPDATE walks SET source = redact(source) WHERE source != redact(source)")
    # A recent walk that nobody else was named for may be theirs.
    db.execute("DELETE FROM recent_walks WHERE person_id IS NULL")
    db.execute("DELETE FROM camera_statistics")  # So may a share of any of these.
    ids = [(one,) for one in traces.ids]
    db.executemany("DELETE FROM recent_walks WHERE ? IN (person_id, track)", ids)
    db.executemany("DELETE FROM refusals WHERE person_id = ?", ids)
    db.executemany("DELETE FROM events WHERE person_id = ?", [(one,) for one in traces.marks])
    for number in traced.events_with(gallery, traces.marks, traces.tracks, traces.may_be_in_path):
        if not (body := gallery.value("SELECT body FROM events WHERE number = ?", number)):
            continue
        if (scrubbed := traces.scrub(event := json.loads(body))) is None:
            db.execute("DELETE FROM events WHERE number = ?", (number,))
        elif scrubbed != event:
            body = history.to_body(scrubbed)
            db.execute("UPDATE events SET body = ? WHERE number = ?", (body, number))
