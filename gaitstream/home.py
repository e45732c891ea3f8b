"""The state folder."""

import os
from pathlib import Path

from platformdirs import user_data_path

from gaitstream.errors import SetupError


def state_path() -> Path:
    """Return `GAITSTREAM_HOME` or the platform's user data folder, which may not exist."""
    named = os.environ.get("GAITSTREAM_HOME")
    return Path(named).expanduser().absolute() if named else user_data_path("gaitstream")


def state_folder() -> Path:
    """Return that folder, made if need be, and readable by its owner only."""
    home = state_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = home.stat()
        # A mounted volume may belong to another user, who has then chosen its mode.
        if status.st_mode & 0o077 and status.st_uid == os.getuid():
            home.chmod(0o700)
    except OSError as error:
        raise SetupError(
            f"Cannot use {home} as the state folder: {error.strerror}. "
            "Set GAITSTREAM_HOME to a folder of your own."
        ) from error
    return home


def default_config() -> Path:
    """Return the config file of a site that names none. The first change to it makes it."""
    return state_path() / "config.yaml"
