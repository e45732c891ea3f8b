"""Which kept walks are still to be judged again. The work can stop and go on at any point."""

import json
from collections.abc import Collection, Sequence

from gaitstream.gallery.store import Gallery

_DAY = "date(time / 1000000, 'unixepoch', 'localtime')"


def queue(gallery: Gallery, cameras: Collection[str] | None = None) -> None:
    """Queue each kept walk that is unknown or was named by evidence, unless a person answered."""
    gallery.db.execute(
        f"""INSERT OR IGNORE INTO second_looks
        SELECT track, camera, {_DAY}, time FROM (
                SELECT track FROM recent_walks
                WHERE :cameras IS NULL OR camera IN (SELECT value FROM json_each(:cameras))
            ) CROSS JOIN events ON id = track || '-ended'
        WHERE coalesce(json_extract(body, '$.data.by'), kind) IN ('unknown', 'evidence')""",
        {"cameras": None if cameras is None else json.dumps(list(cameras))},
    )


def queue_beside(gallery: Gallery, tracks: Collection[str]) -> None:
    """Queue the walks of these tracks' cameras, which may be judged together with them."""
    query = "SELECT camera FROM events WHERE id = ? || '-ended'"
    queue(gallery, {gallery.value(query, track) for track in tracks})


def count(gallery: Gallery) -> int:
    return int(gallery.value("SELECT count(*) FROM second_looks"))


def next_batch(gallery: Gallery, size: int, near: str | None = None) -> list[str]:
    """Return tracks of one camera and one day: the latest, or those around the walk `near`."""
    query = f"""SELECT camera, {_DAY}, time FROM events WHERE id = ? || '-ended'
        UNION ALL
        SELECT * FROM (SELECT camera, day, time FROM second_looks ORDER BY time DESC LIMIT 1)"""
    for centre in gallery.db.execute(query, (near,)).fetchall():
        rows = gallery.db.execute(
            """SELECT track FROM second_looks WHERE camera = ? AND day = ?
            ORDER BY abs(time - ?) LIMIT ?""",
            (*centre, size),
        )
        if tracks := [track for (track,) in rows]:
            return tracks
    return []


def done(gallery: Gallery, tracks: Sequence[str]) -> None:
    gallery.db.executemany("DELETE FROM second_looks WHERE track = ?", [(one,) for one in tracks])
