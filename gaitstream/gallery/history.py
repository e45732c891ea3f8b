"""Past events, and how long they are kept.

An event is stored with ids only and gets its names when it is read, so a rename or an erasure
leaves no old name behind.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gaitstream.errors import InputError
from gaitstream.gallery import clock, name_marks, people, rereading, suggestions
from gaitstream.gallery.store import HOUR, Gallery, NotFoundError, from_stored, now, to_stored
from gaitstream.redaction import Redactor
from gaitstream.text import printable

if TYPE_CHECKING:  # Reading the history should not cost numpy's or pydantic's import.
    from gaitstream.events import Event
    from gaitstream.settings.root import Settings

KEPT_TYPES = ("gaitstream.walk.ended", "gaitstream.walk.missed", "gaitstream.camera.status")
"""An early identification is left out, since the final verdict overrules it."""
BATCH = 2000
"""Rows read or expired at once, so that a large job never holds others up for long."""

Json = dict[str, Any]
Type = Literal["walk", "missed", "passage", "camera"]
_KINDS: dict[Type | None, set[str]] = {
    "walk": {"named", "unknown"},
    "missed": {"missed"},
    "passage": {"named", "unknown", "missed"},
    "camera": {"camera"},
    None: {"named", "unknown", "missed", "camera"},
}


class Filter(NamedTuple):
    """Which events to read. None leaves a field open."""

    person_id: str | None = None
    camera: str | None = None
    known: bool | None = None
    """Only walks that were named, or only the unknown and the missed."""
    type: Type | None = None
    since: datetime | None = None
    until: datetime | None = None
    """Exclusive."""


class Page(NamedTuple):
    events: list[Json]
    """CloudEvents, newest first, with people's present names."""
    next: str | None
    """The cursor of the following page, if there is one."""


@dataclass(frozen=True)
class Kept:
    """A past walk whose silhouettes are still kept."""

    alone: bool
    """Nobody else was in view, so the walk can be learnt from."""
    snapshot: bool
    """It has a picture too."""


def record(gallery: Gallery, events: Iterable[Event]) -> None:
    """Keep events, each once. What they say of someone no longer enrolled is left out."""
    with gallery.transaction():
        blanks = dict.fromkeys(people.names(gallery))
        erased = [(time, Redactor(marks)) for time, marks in name_marks.recently_erased(gallery)]
        merged = people.merged(gallery)
        for event in events:
            body = event.model_dump(mode="json")
            data = body["data"]
            if data.get("person_id") in merged:  # It was on its way during the merge.
                data["person_id"] = merged[data["person_id"]]
            if event.type not in KEPT_TYPES or not _put_names(data, blanks):
                continue
            recording = data.get("recording")
            read_at = recording and to_stored(datetime.fromisoformat(recording["read_at"]))
            if recording and not rereading.make_room(gallery, body, read_at):
                continue
            for time, redact in erased if data.get("input") else ():
                if (read_at or to_stored(event.time)) <= time:  # It was on its way at the erasure.
                    data["input"] = redact(data["input"])
            added = gallery.db.execute(
                """INSERT OR IGNORE INTO events
                    (id, time, kind, camera, person_id, body, recording, read_at)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                (
                    printable(event.id),
                    to_stored(event.time),
                    _kind_of(body),
                    printable(data["camera"]),
                    data.get("person_id"),
                    to_body(body),
                    recording and recording["id"],
                    read_at,
                ),
            )
            if added.rowcount and _kind_of(body) == "unknown":
                suggestions.from_verdict(gallery, data)


def _kind_of(event: Json) -> str:
    if event["type"] == "gaitstream.walk.missed":
        return "missed"
    data = event["data"]
    return "named" if data.get("person_id") else "unknown" if "track" in data else "camera"


def to_body(event: Json) -> str:
    """Return an event as it is stored."""
    return printable(json.dumps(event, ensure_ascii=False, separators=(",", ":")))


def page(
    gallery: Gallery, where: Filter | None = None, cursor: str | None = None, limit: int = 50
) -> Page:
    """Return up to `limit` events. The cost does not grow with the size of the history."""
    where = where or Filter()
    before = (to_stored(where.until), 0) if where.until else (2**62, 0)
    if cursor is not None:
        if not re.fullmatch(r"-?\d{1,18}_\d{1,18}", cursor):
            raise InputError("That is not a cursor of the history. Use a page's `next`.")
        time, number = map(int, cursor.split("_"))
        before = min(before, (time, number))
    with gallery.transaction(write=False):
        names = people.names(gallery)
        found = (_scan(gallery, where, kind, before, limit + 1) for kind in _kinds(where))
        rows = sorted((row for some in found for row in some), reverse=True)
    events = [json.loads(body) for _, _, body in rows[:limit]]
    following = "{}_{}".format(*rows[limit - 1]) if len(rows) > limit else None
    return Page([event for event in events if _put_names(event["data"], names)], following)


def with_names(gallery: Gallery, bodies: Iterable[str]) -> list[Json]:
    """Return stored events with people's present names."""
    events, names = list(map(json.loads, bodies)), people.names(gallery)
    for event in events:
        _put_names(event["data"], names)
    return events


def everything(gallery: Gallery, where: Filter | None = None) -> Iterator[Json]:
    """Yield all the events that match, newest first."""
    cursor = None
    while True:
        events, cursor = page(gallery, where, cursor, BATCH)
        yield from events
        if cursor is None:
            return


def cameras(gallery: Gallery) -> list[str]:
    """Return the cameras in the history, by one step through the index for each."""
    found = []
    camera = gallery.value("SELECT min(camera) FROM events")
    while camera is not None:
        found.append(camera)
        camera = gallery.value("SELECT min(camera) FROM events WHERE camera > ?", camera)
    return found


def last_seen(gallery: Gallery, person_id: str) -> datetime | None:
    time = gallery.value("SELECT max(time) FROM events WHERE person_id = ?", person_id)
    return None if time is None else from_stored(time)


def tracks_since(gallery: Gallery, camera: str, time: int) -> list[str]:
    """Return a camera's tracks that ended since `time` and still have silhouettes, in order."""
    query = "SELECT track FROM recent_walks WHERE time >= ? AND camera = ? ORDER BY time"
    return [track for (track,) in gallery.db.execute(query, (time, camera))]


def full_track(gallery: Gallery, prefix: str) -> str:
    """Return the one walk's track that starts so. A walk with no silhouettes left counts too."""
    prefix = printable(prefix.strip())
    span = (prefix, f"{prefix}\U0010ffff")
    rows = gallery.db.execute(
        """SELECT track FROM recent_walks WHERE track BETWEEN ? AND ? UNION
            SELECT json_extract(body, '$.data.track') FROM events
            WHERE id BETWEEN ? AND ? AND +kind != 'camera' LIMIT 2""",
        span * 2,
    ).fetchall()
    if not rows or not prefix:
        raise NotFoundError(f"No walk in the history has a track that starts with {prefix!r}.")
    if len(rows) > 1:
        raise InputError(f"Several tracks start with {prefix}. Give more of the one you mean.")
    return str(rows[0][0])


def refuse_missed(gallery: Gallery, track: str) -> None:
    if gallery.value("SELECT 1 FROM events WHERE id = ?", f"{printable(track)}-missed"):
        raise NotFoundError(
            f"Track {printable(track)} gave no usable gait, so it has no silhouettes."
        )


def kept_tracks(gallery: Gallery, tracks: Iterable[str]) -> dict[str, Kept]:
    """Return those of `tracks` that still have silhouettes."""
    query = """SELECT track, alone, track IN (SELECT track FROM snapshots) FROM recent_walks
        WHERE track IN (SELECT value FROM json_each(?))"""
    rows = gallery.db.execute(query, (json.dumps(list(tracks)),))
    return {track: Kept(bool(alone), bool(snapshot)) for track, alone, snapshot in rows}


def expire(gallery: Gallery, settings: Settings | None = None) -> None:
    """Delete what is too old, by the service's `settings` or else by those it last ran with."""
    if settings:
        kept = settings.history
        gallery.remember(silhouette_hours=kept.silhouette_hours, history_days=kept.days)
        if not kept.snapshots and gallery.value("SELECT 1 FROM snapshots LIMIT 1"):
            gallery.db.execute("DELETE FROM snapshots")
    if clock.doubt(gallery):
        return
    name_marks.expire(gallery)
    ((days, hours),) = gallery.db.execute("SELECT history_days, silhouette_hours FROM gallery")
    if days is not None:
        old = "coalesce(read_at, time) < ?"  # A recording's age counts from when it was read.
        _delete(gallery, "events", old, now() - int(days * 24 * HOUR))
        _delete(gallery, "files_read", "read_at < ?", now() - int(days * 24 * HOUR))
        _delete(gallery, "recent_walks", old, now() - int(hours * HOUR))


def _delete(gallery: Gallery, table: str, condition: str, before: int) -> None:
    old = f"SELECT rowid FROM {table} WHERE {condition} LIMIT"
    while gallery.value(f"{old} 1", before) is not None:
        gallery.db.execute(f"DELETE FROM {table} WHERE rowid IN ({old} {BATCH})", (before,))


def _put_names(data: Json, names: Mapping[str, str | None]) -> bool:
    """Set the names in an event's data. Return False if its walker is not among them."""
    if "candidates" in data:
        near: dict[str, Json] = {}
        for candidate in data["candidates"]:  # A merge may have left a person in twice.
            if (id_ := candidate["person_id"]) in names:
                near.setdefault(id_, candidate | {"person": names[id_]})
        data["candidates"] = list(near.values())
    if original := data.get("original"):
        original["person"] = names.get(original["person_id"])
    if person_id := data.get("person_id"):
        data["person"] = names.get(person_id)
    return not person_id or person_id in names


def _kinds(where: Filter) -> set[str]:
    kinds = set(_KINDS[where.type])
    if where.known is not None:
        kinds &= {"named"} if where.known else {"unknown", "missed"}
    if where.person_id is not None:
        kinds &= {"named"}
    return kinds


def _scan(
    gallery: Gallery, where: Filter, kind: str, before: tuple[int, int], limit: int
) -> list[tuple[int, int, str]]:
    """Read one kind of event from the index that holds exactly the matching rows, in order."""
    equal = {"kind": kind} if where.person_id is None else {"person_id": where.person_id}
    if where.camera is not None:
        equal["camera"] = where.camera
    query = f"""
        SELECT time, number, body FROM events
        WHERE {" AND ".join(f"{column} = ?" for column in equal)}
            AND time BETWEEN ? AND ? AND (time < ? OR number < ?)
        ORDER BY time DESC, number DESC LIMIT ?
    """
    since = to_stored(where.since) if where.since else -(2**62)
    values = map(printable, equal.values())
    return gallery.db.execute(query, (*values, since, before[0], *before, limit)).fetchall()
