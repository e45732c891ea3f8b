"""Where in the user's own recorder each past walk can be watched."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from gaitstream.gallery import frigate
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery
from gaitstream.settings.link import link_to

if TYPE_CHECKING:
    from gaitstream.settings.root import Settings


def links_to(gallery: Gallery, settings: Settings, events: Sequence[Json]) -> dict[str, str]:
    """Map the tracks of those events that have a recording to its URL. A camera's `link` wins."""
    found = _in_frigate(gallery, settings, events).items()
    links = {track: each.clip for track, each in found if each.clip}
    for data in (event["data"] for event in events if "track" in event["data"]):
        if (camera := settings.cameras.get(data["camera"])) and camera.link:
            times = map(datetime.fromisoformat, (data["started_at"], data["ended_at"]))
            links[data["track"]] = link_to(camera.link, data["camera"], *times)
    return links


def snapshot_links(gallery: Gallery, settings: Settings, events: Sequence[Json]) -> dict[str, str]:
    """Map the tracks of those events that have a snapshot in Frigate to its URL."""
    found = _in_frigate(gallery, settings, events).items()
    return {track: each.snapshot for track, each in found if each.snapshot}


def _in_frigate(
    gallery: Gallery, settings: Settings, events: Sequence[Json]
) -> dict[str, frigate.Links]:
    if settings.frigate is None:
        return {}
    tracks = (event["data"]["track"] for event in events if "track" in event["data"])
    return frigate.links(gallery, settings.frigate.link_url or settings.frigate.url, tracks)
