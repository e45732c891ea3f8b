"""Each camera's statistics, and the pool of recent walks from which the next are taken."""

from gaitstream.gallery.store import DAY, Gallery, now
from gaitstream.recognition.camera import CameraStatistics

KEPT_DAYS = 30
"""After their last update. By then the camera is gone, or no longer sees a crowd."""
MOST = 500
"""Cameras times directions. They travel with the model, at 3.6 kB each."""


def statistics(gallery: Gallery) -> dict[tuple[str, str], CameraStatistics]:
    """Map each camera and direction to its statistics, less any from a release with other ones."""
    query = "SELECT camera, direction, packed FROM camera_statistics ORDER BY time DESC LIMIT ?"
    return {
        (camera, direction): found
        for camera, direction, packed in gallery.db.execute(query, (MOST,))
        if (found := CameraStatistics.from_bytes(packed))
    }


def updates(gallery: Gallery) -> dict[str, str]:
    """Map each camera that has statistics to a text that changes whenever they do."""
    query = "SELECT camera, group_concat(time) FROM camera_statistics GROUP BY camera"
    return dict(gallery.db.execute(query))


def store(gallery: Gallery, camera: str, direction: str, merged: CameraStatistics) -> None:
    """Replace the statistics, and empty the pool that they have taken in."""
    row = (camera, direction, now(), merged.to_bytes())
    gallery.db.execute("REPLACE INTO camera_statistics VALUES (?, ?, ?, ?)", row)
    gallery.db.execute("DELETE FROM pools WHERE camera = ? AND direction = ?", row[:2])
    gallery.advance()


def add_to_pool(gallery: Gallery, track: str, direction: str) -> None:
    query = """INSERT OR IGNORE INTO pools
        SELECT track, camera, ?, time FROM recent_walks WHERE track = ?"""
    gallery.db.execute(query, (direction, track))


def pool(gallery: Gallery, camera: str, direction: str, size: int) -> list[str]:
    """Return the latest tracks. They span a day at most, in which one person has few outfits."""
    query = """SELECT track, time FROM pools WHERE camera = ? AND direction = ?
        ORDER BY time DESC LIMIT ?"""
    rows = gallery.db.execute(query, (camera, direction, size)).fetchall()
    return [track for track, time in rows if time > rows[0][1] - DAY]


def expire(gallery: Gallery) -> None:
    old, before = "FROM camera_statistics WHERE time < ?", now() - KEPT_DAYS * DAY
    if gallery.value(f"SELECT 1 {old}", before):
        with gallery.lock(), gallery.transaction():
            gallery.db.execute(f"DELETE {old}", (before,))
            gallery.advance()
