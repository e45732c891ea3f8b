"""Keep two `run`s with one state folder from reading the same camera."""

import fcntl
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gaitstream.errors import SetupError
from gaitstream.home import state_folder
from gaitstream.video.source import Source


@contextmanager
def claim_cameras(sources: Sequence[Source]) -> Iterator[None]:
    """Lock one byte of an empty file for each live camera. The locks end with the process."""
    with (state_folder() / "cameras.lock").open("a") as file:
        for camera in (source.camera for source in sources if source.kind == "live"):
            place = int.from_bytes(hashlib.sha256(os.fsencode(camera)).digest()[:6])
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
            except (BlockingIOError, PermissionError):
                raise SetupError(
                    f"Another `gaitstream run` already reads the camera {camera}, so each walk "
                    "would be reported twice. Follow that one with `gaitstream events`."
                ) from None
        yield
