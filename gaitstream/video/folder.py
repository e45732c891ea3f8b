"""Read a folder of silhouette images."""

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gaitstream.errors import SourceError
from gaitstream.video.masks import BLACK, one_plane
from gaitstream.video.reading import MAX_PIXELS, TOO_LARGE, Reading
from gaitstream.video.source import Source
from gaitstream.vision.frame import Plane

IMAGE_SUFFIXES = frozenset(
    {".png", ".bmp", ".jpg", ".jpeg", ".pgm", ".pbm", ".ppm", ".tif", ".tiff", ".gif", ".webp"}
)
PHOTOGRAPH_SHARE = 0.4
"""A picture with more mid-tones than this is no mask, however soft or noisy."""
_HOLDS = "{} holds {}."

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def natural_key(name: str) -> list[str | int]:
    """Order names as people do.

    >>> sorted(["10.png", "2.png"], key=natural_key)
    ['2.png', '10.png']
    """
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def is_image(path: Path) -> bool:
    """Tell by the name. Hidden files are what macOS and editors leave beside the real ones."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def read_masks(source: Source, reading: Reading | None = None) -> Iterator[Plane]:
    """Yield a mask of 0 and 255 for each image, in natural order.

    An unreadable image gives a blank mask, which keeps the timing of the others, and a
    SourceError after the last one.
    """
    reading = reading or Reading()
    paths = _images(source, reading)
    unreadable = []
    shape: tuple[int, ...] = (1, 1)
    for index, path in enumerate(paths, 1):
        reading.frames += 1
        reading.done = index / len(paths)
        image = _load(path)
        if image is None:
            unreadable.append(path.name)
            reading.damaged += 1
            yield np.zeros(shape, np.uint8)
        elif image.size > MAX_PIXELS:
            raise SourceError(source, TOO_LARGE)
        elif index == 1 and _is_photograph(image):
            raise SourceError(source, "photographs, not silhouettes. Make a video of them", _HOLDS)
        else:
            shape = image.shape
            yield (image > image.max() / 2).view(np.uint8) * np.uint8(255)
    if unreadable:
        lost = f"{len(unreadable)} of {len(paths)} images cannot be read, first {unreadable[0]}"
        raise SourceError(source, lost, "{} is damaged: {}.")


def _images(source: Source, reading: Reading) -> list[Path]:
    try:
        entries = list(source.path.iterdir())
    except OSError as error:
        raise SourceError(source, str(error.strerror)) from None
    paths = sorted(filter(is_image, entries), key=lambda path: natural_key(path.stem))
    reading.stray += len(entries) - len(paths)
    if not paths:
        hint = ". Name the videos or folders inside it" if entries else ""
        raise SourceError(source, f"no silhouette images{hint}", _HOLDS)
    return paths


def _load(path: Path) -> cv2.typing.MatLike | None:
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except (OSError, cv2.error):
        return None
    return image if image is None or image.ndim == 2 else one_plane(image)


def _is_photograph(image: cv2.typing.MatLike) -> bool:
    top = float(image.max())
    between = int(np.count_nonzero((image > 0.15 * top) & (image < 0.85 * top)))
    return top > BLACK and between > PHOTOGRAPH_SHARE * image.size
