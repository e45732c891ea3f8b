"""Collect the next walks past a camera, for an operator to confirm and enrol."""

import threading
import time
from collections.abc import Generator

from gaitstream.bus.connection import connect_if_any
from gaitstream.bus.snapshot import is_delivering, snapshot
from gaitstream.errors import SetupError
from gaitstream.extraction.pipeline import extract
from gaitstream.gallery import history, silhouettes
from gaitstream.gallery.silhouettes import RecentWalk
from gaitstream.gallery.store import Gallery, now
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source, source_from

POLL_S = 0.25
"""Quick enough that the walker sees each pass counted before turning round."""

Walks = Generator[RecentWalk, None, None]


def watch_camera(gallery: Gallery, settings: Settings, camera: str, seconds: float) -> Walks:
    """Return the walks that end in the next `seconds`, as they come.

    If the service is reading the camera they come from there, since many cameras serve only one
    reader. Otherwise the camera is opened here.
    """
    running = _running_cameras(settings)
    source = None if camera in running else source_from(camera, settings)
    name = source.camera if source and source.kind == "live" else camera
    if name in running and gallery.recall("silhouette_hours") != 0:
        return _from_service(gallery, name, now(), time.monotonic() + seconds)
    source = source or source_from(camera, settings)
    if source.kind == "live":
        return _from_camera(source, settings, seconds)
    if camera in running:
        raise SetupError(
            f"The service keeps no silhouettes (history.silhouette_hours is 0), so {camera} has to "
            "be opened here. Give the config file that names it, with --config."
        )
    known = ", ".join(sorted({*running, *settings.cameras} - {camera})) or "none"
    raise SetupError(
        f"{camera} is not a live camera. Running or in the config file: {known}. "
        "A recording is enrolled without --camera."
    )


def _running_cameras(settings: Settings) -> set[str]:
    """Return the cameras whose walks reach this gallery."""
    bus = connect_if_any(settings)
    if bus is None:
        return set()
    with bus:
        state = snapshot(bus)
    heard = {camera["name"] for camera in state["cameras"] if camera["status"] != "silent"}
    return heard if is_delivering(state) else set()


def _from_service(gallery: Gallery, camera: str, since: int, deadline: float) -> Walks:
    seen = set()
    while time.monotonic() < deadline:
        for track in history.tracks_since(gallery, camera, since):
            if track not in seen:
                seen.add(track)
                yield silhouettes.load_recent(gallery, track)
        time.sleep(POLL_S)


def _from_camera(source: Source, settings: Settings, seconds: float) -> Walks:
    stop = threading.Event()
    timer = threading.Timer(seconds, stop.set)
    timer.start()
    try:
        for one in extract(source, settings, stop=stop):
            if one.last:
                yield RecentWalk(one.track, one.walk, one.camera, one.alone, one.ended_at)
    finally:
        timer.cancel()
