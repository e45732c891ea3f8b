"""Where in the user's own recorder each past walk can be watched."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery
from gaitstream.settings.link import link_to

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings


def links_to(gallery: Gallery, settings: Settings, events: Iterable[Json]) -> dict[str, str]:
    """Map the tracks of those events whose camera has a `link` to their URL."""
    links = {}
    for data in (event["data"] for event in events if "track" in event["data"]):
        if (camera := settings.cameras.get(data["camera"])) and camera.link:
            times = map(datetime.fromisoformat, (data["started_at"], data["ended_at"]))
            links[data["track"]] = link_to(camera.link, data["camera"], *times)
    return links
