"""For those who must report a locked gallery instead of waiting for it."""

from gaitstream.gallery.store import Gallery, StorageError


def open_impatient(wait_s: float) -> Gallery:
    """Open the gallery so that a write raises StorageError after waiting this long."""
    gallery = Gallery.open()
    gallery.db.execute(f"PRAGMA busy_timeout = {wait_s * 1000:.0f}")
    return gallery


def is_writable(gallery: Gallery) -> bool:
    """Say whether a write could begin."""
    try:
        with gallery.transaction():
            return True
    except StorageError:
        return False
