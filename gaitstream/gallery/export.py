"""Everything held on one person, as a ZIP of JSON, CSV and PNG files that needs no gaitstream."""

from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from gaitstream.gait.pictures import png
from gaitstream.gait.walk import Walk
from gaitstream.gallery import (
    audit,
    frigate,
    history,
    name_marks,
    people,
    silhouettes,
    suggestions,
    walks,
)
from gaitstream.gallery.spreadsheet import to_csv
from gaitstream.gallery.store import Gallery
from gaitstream.redaction import Redactor, marks_of
from gaitstream.text import to_json

FORMAT = "gaitstream.person"
VERSION = 1
"""Rises only if a field changes its meaning. Fields may be added without it."""


def export_person(gallery: Gallery, person_id: str, file: IO[bytes]) -> None:
    """Write the archive. Other people are left out of its candidates and of its paths."""
    with ZipFile(file, "w", ZIP_DEFLATED) as archive, gallery.transaction(write=False):
        person = people.find(gallery, person_id)
        redact = _others_names(gallery, person)
        enrolled = [
            vars(record)
            | {"source": redact(record.source)}
            | _add_walk(archive, f"walks/{record.id}", silhouettes.load_walk(gallery, record.id))
            for record in walks.walks_of(gallery, person.id)
        ]
        query = "SELECT track FROM recent_walks WHERE person_id = ? ORDER BY time"
        recent = [
            {"track": track} | _add_recent(archive, f"recent/{number}", gallery, track)
            for number, (track,) in enumerate(gallery.db.execute(query, (person.id,)), 1)
        ]
        ids = {person.id, *(old for old, new in people.merged(gallery).items() if new == person.id)}
        about = {
            "format": FORMAT,
            "version": VERSION,
            "person": person,
            "walks": enrolled,
            "recent_walks": recent,
            "audit": [e for e in audit.entries(gallery) if e.person_id in ids],
            "frigate_labels": frigate.labelled_as(gallery, person.id),
            "refused_tracks": sorted(t for t, who in suggestions.refusals(gallery) if who in ids),
        }
        archive.writestr("person.json", to_json(about, ensure_ascii=False, indent=2))
        _add_history(archive, gallery, history.Filter(person.id), redact)
    audit.log(gallery, "export", person.id)


def _add_recent(archive: ZipFile, folder: str, gallery: Gallery, track: str) -> history.Json:
    if jpeg := silhouettes.snapshot(gallery, track):
        archive.writestr(f"{folder}/snapshot.jpg", jpeg)
    return _add_walk(archive, folder, silhouettes.load_recent(gallery, track).walk)


def _add_walk(archive: ZipFile, folder: str, walk: Walk) -> history.Json:
    archive.writestr(f"{folder}/gei.png", png(walk.gei))
    cycles = []
    for number, cycle in enumerate(walk.cycles, 1):
        for frame, silhouette in enumerate(cycle.silhouettes, 1):
            archive.writestr(f"{folder}/cycle-{number}/{frame:02}.png", png(silhouette))
        facts = ("start_s", "period_s", "height_px", "stride")
        cycles.append({fact: float(getattr(cycle, fact)) for fact in facts})
    return {"folder": folder, "direction": walk.direction, "cycles": cycles}


def _add_history(
    archive: ZipFile, gallery: Gallery, theirs: history.Filter, redact: Redactor
) -> None:
    def events() -> Iterator[history.Json]:
        for event in history.everything(gallery, theirs):
            del event["data"]["candidates"]
            if (first := event["data"].get("original")) and first["person_id"] not in (
                None,
                theirs.person_id,
            ):
                del event["data"]["original"]
            event["data"]["input"] = redact(event["data"]["input"])
            yield event

    with archive.open("history.csv", "w") as sheet:
        for piece in to_csv(events()):
            sheet.write(piece.encode())
    with archive.open("history.jsonl", "w") as lines:
        for event in events():
            lines.write(f"{history.to_body(event)}\n".encode())


def _others_names(gallery: Gallery, person: people.Person) -> Redactor:
    others = [(id_, name) for id_, name in people.names(gallery).items() if id_ != person.id]
    return Redactor(
        mark
        for person_id, name in others
        for mark in (*marks_of(name, [person.name]), *name_marks.of(gallery, person_id))
    )
