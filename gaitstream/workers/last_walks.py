"""A camera's reader knows only the walks since it started. The history has the others."""

from contextlib import suppress

from gaitstream.bus.snapshot import Snapshot
from gaitstream.errors import SetupError
from gaitstream.gallery import history, site
from gaitstream.gallery.store import Gallery


def recall_last_walks(state: Snapshot) -> None:
    """Fill in each missing `last_walk_at`, if the gallery is on this machine."""
    cameras = [one for one in state["cameras"] if one["last_walk_at"] is None]
    if cameras and site.has_gallery():
        with suppress(SetupError), Gallery.open() as gallery:
            for camera in cameras:
                where = history.Filter(camera=camera["name"], type="walk")
                for event in history.page(gallery, where, limit=1).events:
                    camera["last_walk_at"] = event["time"]
