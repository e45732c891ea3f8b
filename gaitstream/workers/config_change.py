"""Notice that the config file no longer says what a worker is running with."""

from functools import lru_cache
from pathlib import Path

from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings


def config_problems(settings: Settings) -> list[str]:
    """Return the problem, if there is one. Costs one `stat` while the file stays as it is."""
    if (path := settings.config_file) is None:
        return []
    try:
        status = path.stat()
    except OSError as error:
        return [f"Cannot read the config file {path}: {error.strerror}. Put it back for a restart."]
    return _compare(path, settings.config_digest, (status.st_ino, status.st_ctime_ns))


@lru_cache(1)
def _compare(path: Path, digest: str | None, _version: object) -> list[str]:
    try:
        if load_settings(path).config_digest == digest:
            return []
    except SetupError as error:
        return [f"The config file has changed. Correct it before a restart: {error}"]
    return [f"{path} has changed since it was read. Restart gaitstream to use it."]
