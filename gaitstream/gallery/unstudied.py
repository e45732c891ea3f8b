"""The recent walks that the service has yet to study, and when it next may."""

from collections.abc import Sequence

from gaitstream.gallery.store import Gallery, now

PAUSE_EACH_S = 0.1
"""After a study has changed the model, the next waits this long for each stored walk. A change has
them all fitted or judged again, which then takes a few percent of a core."""
LONGEST_PAUSE_S = 900


def due(gallery: Gallery, most: int) -> list[str]:
    """Return the tracks that arrived last, or none during a pause or with nobody enrolled."""
    # A pause that ends later than any can was set by a wrong clock.
    if 0 < gallery.recall("study_after") - now() <= LONGEST_PAUSE_S * 10**6:
        return []
    query = """SELECT track FROM unstudied WHERE EXISTS (SELECT 1 FROM walks)
        ORDER BY rowid DESC LIMIT ?"""
    return [track for (track,) in gallery.db.execute(query, (most,))]


def done(gallery: Gallery, tracks: Sequence[str]) -> None:
    gallery.db.executemany("DELETE FROM unstudied WHERE track = ?", [(one,) for one in tracks])


def pause(gallery: Gallery) -> None:
    walks = gallery.value("SELECT (SELECT count(*) FROM walks) + count(*) FROM recent_walks")
    gallery.remember(study_after=now() + int(min(walks * PAUSE_EACH_S, LONGEST_PAUSE_S) * 10**6))
