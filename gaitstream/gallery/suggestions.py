"""Whom each kept unknown walk may show, and whom it is known not to.

All of this goes with the walk's silhouettes.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gaitstream.gallery.store import Gallery


class Suggestion(NamedTuple):
    track: str
    person_id: str
    suggested_by: str | None
    """The other system that gave the name. None stands for the recogniser."""


def from_verdict(gallery: Gallery, data: Mapping[str, Any], reach: int = 1) -> None:
    """Ask about the first candidate in an unknown walk's `data`, if it is plausible.

    `reach` is how many unknown walks an answer would bear on.
    """
    from gaitstream.recognition.gate import plausible  # Reading suggestions needs no numpy.

    track = data["track"]
    gallery.db.execute("DELETE FROM suggestions WHERE track = ? AND suggested_by IS NULL", (track,))
    if data["candidates"] and plausible(data["score"]):
        margin = data["score"] - data["threshold"]
        _add(gallery, "IGNORE", track, data["candidates"][0]["person_id"], None, reach, margin)


def suggest(gallery: Gallery, track: str, person_id: str, by: str) -> None:
    """Ask about a name that another system gave, if the walk is kept, unknown and unanswered."""
    _add(gallery, "REPLACE", track, person_id, by, 1, 0.0)


def _add(
    gallery: Gallery,
    on_conflict: str,
    track: str,
    person_id: str,
    by: str | None,
    reach: int,
    margin: float,
) -> None:
    gallery.db.execute(
        f"""INSERT OR {on_conflict} INTO suggestions
        SELECT track, people.id, events.id, :by, :reach * alone, :margin
        FROM recent_walks, people, events
        WHERE track = :track AND people.id = :person AND events.id = :track || '-ended'
            AND kind = 'unknown' AND json_extract(body, '$.data.by') IS NULL
            AND NOT EXISTS (SELECT 1 FROM refusals WHERE track = :track AND person_id = :person)""",
        {"track": track, "person": person_id, "by": by, "reach": reach, "margin": margin},
    )


def refuse(gallery: Gallery, track: str, person_id: str) -> None:
    """Remember that a kept walk is not this person's."""
    query = "INSERT OR IGNORE INTO refusals SELECT track, ? FROM recent_walks WHERE track = ?"
    gallery.db.execute(query, (person_id, track))
    query = "DELETE FROM suggestions WHERE track = ? AND person_id = ?"
    gallery.db.execute(query, (track, person_id))


def unrefuse(gallery: Gallery, track: str, person_id: str | None) -> None:
    """Forget a "no" about this person, or about anyone."""
    query = "DELETE FROM refusals WHERE track = ? AND person_id = coalesce(?, person_id)"
    gallery.db.execute(query, (track, person_id))


def refusals(gallery: Gallery) -> set[tuple[str, str]]:
    """Return each track with a person whom it does not show."""
    return set(gallery.db.execute("SELECT track, person_id FROM refusals"))


def counts(gallery: Gallery) -> dict[str, int]:
    """Map people's ids to how many walks may be theirs, the most first."""
    query = "SELECT person_id, count(*) FROM suggestions GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(gallery.db.execute(query))


def most_instructive(gallery: Gallery, person_id: str, limit: int) -> list[Suggestion]:
    """Return another system's first, then those that bear on most walks, then the likeliest."""
    query = """SELECT track, person_id, suggested_by FROM suggestions WHERE person_id = ?
        ORDER BY suggested_by IS NULL, reach DESC, margin DESC LIMIT ?"""
    return list(map(Suggestion._make, gallery.db.execute(query, (person_id, limit))))


def likely(gallery: Gallery, tracks: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Map those of `tracks` that have a suggestion to its person's id and name."""
    query = """SELECT track, id, name FROM suggestions JOIN people ON id = person_id
        WHERE track IN (SELECT value FROM json_each(?))"""
    rows = gallery.db.execute(query, (json.dumps(list(tracks)),))
    return {track: (person_id, name) for track, person_id, name in rows}
