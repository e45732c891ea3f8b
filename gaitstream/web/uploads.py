"""Uploaded videos are on disk only while they are being read."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from gaitstream.errors import SetupError
from gaitstream.home import state_folder

PREFIX = "upload-"


@contextmanager
def stored(videos: Sequence[UploadFile]) -> Iterator[dict[str, str]]:
    """Give each video a path, and map that to the name it was sent under.

    No part of a path comes from the sender, not even the suffix: the content alone decides how a
    file is read, and the reader takes plain video containers only.
    """
    with TemporaryDirectory(prefix=PREFIX, dir=state_folder()) as folder:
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


def sweep() -> None:
    """Delete what an enrolment that was cut short has left."""
    for folder in state_folder().glob(f"{PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
