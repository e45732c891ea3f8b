"""The demo's steps. Each uses what the real commands use."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gaitstream.bus.server import server_program
from gaitstream.enrolment.changes import Terms
from gaitstream.enrolment.files import enrol_files
from gaitstream.errors import InputError
from gaitstream.events import Event
from gaitstream.extraction.files import OnProgress
from gaitstream.gallery.store import Gallery
from gaitstream.home import default_config
from gaitstream.processes import cores
from gaitstream.settings.editing import edit
from gaitstream.settings.redis import MEMORY
from gaitstream.settings.root import Settings
from gaitstream.supervisor.pipeline import run
from gaitstream.synthetic.camera import live_camera
from gaitstream.synthetic.cast import Clip, one_after_another
from gaitstream.synthetic.video import film


def write_clips(folder: Path, clips: Sequence[Clip], on_progress: OnProgress) -> None:
    try:
        for clip in clips:
            (folder / clip.path).parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(cores()) as threads:
            written = threads.map(lambda clip: film(folder / clip.path, clip.scene), clips)
            for done, _ in enumerate(written, 1):
                on_progress(done)
    except OSError as error:
        raise InputError(f"Cannot write the footage to {folder}: {error.strerror}.") from None


def enrol_clips(
    folder: Path, clips: Sequence[Clip], settings: Settings, on_progress: OnProgress
) -> None:
    inputs = [(str(clip.name), str(folder / clip.path)) for clip in clips]
    with Gallery.open() as gallery:
        result = enrol_files(
            gallery, settings, inputs, Terms("A generated walker."), on_progress=on_progress
        )
    if result.refused:
        raise InputError(result.refused[0])


def serve_live(
    clips: list[Clip], settings: Settings, on_event: Callable[[Event], None], stop: threading.Event
) -> int:
    """Loop the clips past two live cameras, with the dashboard up, until `stop`."""
    with (
        live_camera(one_after_another(clips)) as entrance,
        live_camera(one_after_another(clips[2:] + clips[:2])) as corridor,
    ):
        cameras = {"entrance": {"source": entrance}, "corridor": {"source": corridor}}
        edit(default_config(), {("cameras",): cameras})  # So that the Setup page works too.
        live = {"cameras": cameras, "redis": {"url": None if server_program() else MEMORY}}
        settings = Settings.model_validate(settings.model_dump() | live)
        return run([], settings, on_event, stop, serve=True)
