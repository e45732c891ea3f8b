"""Uploaded videos are on disk only while they are being read."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from gaitstream.errors import SetupError
from gaitstream.home import state_folder

PREFIX = ".gaitstream-uploads-"


@contextmanager
def holding() -> Iterator[None]:
    """Keep this process's temporary files, the web framework's too, in the state folder.

    Each server locks a folder of its own, so one that is not locked was left by a crash.
    """
    for left in state_folder().glob(f"{PREFIX}*"):
        with suppress(OSError), _locked(left):
            shutil.rmtree(left)
    before = tempfile.tempdir
    with TemporaryDirectory(prefix=PREFIX, dir=state_folder()) as folder, _locked(Path(folder)):
        tempfile.tempdir = folder
        try:
            yield
        finally:
            tempfile.tempdir = before


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def stored(videos: Sequence[UploadFile]) -> Iterator[dict[str, str]]:
    """Give each video a path, and map that to the name it was sent under.

    No part of a path comes from the sender, not even the suffix: the content alone decides how a
    file is read, and the reader takes plain video containers only.
    """
    with TemporaryDirectory() as folder:
        labels = {}
        for number, video in enumerate(videos, 1):
            path = Path(folder, str(number))
            try:
                with path.open("wb") as file:
                    shutil.copyfileobj(video.file, file)
            except OSError as error:
                raise SetupError(f"Cannot hold the upload in {folder}: {error.strerror}.") from None
            labels[str(path)] = video.filename or f"Video {number}"
        yield labels
