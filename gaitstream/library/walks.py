"""Find walks, to name people by."""

import os
from collections.abc import Iterable, Iterator

from gaitstream.errors import SetupError
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.found import Walks
from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.library.intake import Intake, Picture, Time
from gaitstream.settings.root import Settings
from gaitstream.video.source import FILE_CAMERA, source_from


def walks_from_file(path: str | os.PathLike[str], settings: Settings | None = None) -> Walks:
    """Return the walks in a video or a folder of silhouettes. Raises if it cannot all be read."""
    settings, tally = settings or Settings(), Tally()
    source = source_from(os.fspath(path), settings)
    if source.kind == "live":
        raise SetupError(f"{source} is a live camera. Give its frames to a Feed.")
    return Walks.among(extract(source, settings, tally=tally), tally)


def walks_from_frames(
    frames: Iterable[tuple[Picture, Time]], settings: Settings | None = None, *, rgb: bool = False
) -> Walks:
    """Return the walks in (picture, time) pairs, each as for `Feed.add_frame`."""
    intake = Intake(FILE_CAMERA, settings or Settings())

    def reports() -> Iterator[Report]:
        for picture, time in frames:
            yield from intake.add_frame(picture, time, rgb)
        yield from intake.finish()

    walks = Walks.among(reports(), intake.tally)
    walks.why_nothing = walks.why_nothing and intake.why_nothing()
    return walks
