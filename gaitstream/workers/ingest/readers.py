"""The threads that read live cameras. One is started or stopped without disturbing the others."""

import threading
import time
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from gaitstream.settings.root import Settings
from gaitstream.video.source import Source
from gaitstream.workers.ingest.camera import Camera
from gaitstream.workers.ingest.courier import Courier
from gaitstream.workers.ingest.preview import Previews

WIND_UP_S = 3.0
"""Ample for cameras to end their tracks. One that is still connecting has none to end."""


class _Reader:
    """Decoding, which is most of the work, runs outside the GIL."""

    def __init__(self, camera: Camera, recipe: object) -> None:
        self.camera, self.recipe = camera, recipe
        self.stop = threading.Event()
        self.thread = threading.Thread(target=camera.run, args=(self.stop,), daemon=True)
        self.thread.start()


class Readers:
    def __init__(self, courier: Courier, previews: Previews) -> None:
        self._courier, self._previews = courier, previews
        self._readers: dict[str, _Reader] = {}

    def facts(self) -> dict[str, dict[str, Any]]:
        return {name: reader.camera.check() for name, reader in self._readers.copy().items()}

    def read(self, sources: Sequence[Source], settings: Settings) -> None:
        """Read exactly these from now on."""
        shared = settings.ingest, settings.vision, settings.history.snapshots
        recipes = {source.camera: (source, shared) for source in sources}
        self._end(name for name, one in self._readers.items() if one.recipe != recipes.get(name))
        for source in sources:
            if (name := source.camera) not in self._readers:
                show = partial(self._previews.offer, name)
                camera = Camera(source, settings, self._courier.post, show)
                self._readers[name] = _Reader(camera, recipes[name])
        self._previews.cameras = list(self._readers)

    def close(self) -> None:
        self._end(self._readers)

    def _end(self, names: Iterable[str]) -> None:
        ending = {name: self._readers[name] for name in names}
        for reader in ending.values():
            reader.stop.set()
        deadline_s = time.monotonic() + WIND_UP_S
        for name, reader in ending.items():
            if reader.camera.showing:
                reader.thread.join(max(deadline_s - time.monotonic(), 0))
            del self._readers[name]
