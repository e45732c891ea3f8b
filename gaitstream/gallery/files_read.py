"""Which files are already in the history, so that an interrupted run goes on where it stopped.

A file is known by a digest, so no path is kept.
"""

from gaitstream.events import Recording
from gaitstream.gallery.store import Gallery, to_stored


def note(gallery: Gallery, key: str, recording: Recording, events: int) -> None:
    """Note that a file was read to its end, and that `events` are on their way to the history."""
    gallery.db.execute(
        "REPLACE INTO files_read VALUES (?, ?, ?, ?, 1)",
        (key, recording.id, to_stored(recording.read_at), events),
    )


def conclude(gallery: Gallery, keys: list[str]) -> None:
    """Note that the run that was given these files has come to its end."""
    with gallery.transaction():
        query = "UPDATE files_read SET interrupted = 0 WHERE key = ? AND interrupted"
        gallery.db.executemany(query, [(key,) for key in keys])


def count_arrivals(gallery: Gallery) -> None:
    """Note the files whose events have all arrived. They stay read, even if one is erased later."""
    gallery.db.execute(
        """UPDATE files_read SET owed = 0 WHERE owed > 0 AND owed <= (
            SELECT count(*) FROM events
            WHERE recording = files_read.recording AND read_at = files_read.read_at
        )"""
    )


def in_history(gallery: Gallery) -> dict[str, bool]:
    """Map the key of each file that need not be read again to whether its run was interrupted.

    One that was read before someone was enrolled may show them, so it is left out.
    """
    count_arrivals(gallery)
    rows = gallery.db.execute(
        """SELECT key, interrupted FROM files_read
        WHERE owed = 0 AND read_at > (SELECT coalesce(max(enrolled_at), 0) FROM people)"""
    )
    return {key: bool(interrupted) for key, interrupted in rows}
