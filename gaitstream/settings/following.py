"""Keep a running process's settings in step with the config file."""

import stat
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Origin, Settings

FIXED = ("redis", "api", "log")
"""The sections that only a restart changes."""
SETTLE_S = 1.0
"""An editor may empty a file before it writes it, so a change must be this old to be believed."""
POLL_S = 0.1


class Following:
    """`current` is what the file last held that was usable. Any thread may call `refresh`.

    `check` raises SetupError for settings that this process could not work with.
    """

    def __init__(
        self, settings: Settings, path: Path, check: Callable[[Settings], object] = lambda _: None
    ) -> None:
        self.current, self.path = settings, path
        self.problems: list[str] = []
        self.refusal: str | None = None
        """The one of `problems` that `check` raised, which other processes may not share."""
        self._check = check
        self._seen: object = None
        self._fixed: list[object] | None = None
        self._lock = threading.Lock()
        self.refresh(at_once=True)  # Notes the sections that are fixed, as they are now.

    def refresh(self, *, at_once: bool = False) -> Settings:
        """Return the present settings: the same object until they change. Costs one `stat`."""
        with self._lock:
            try:
                status = self.path.stat()
            except OSError as error:
                if self.current.config_digest:
                    self._seen = None
                    self.problems = [f"Cannot read {self.path}: {error.strerror}. Put it back."]
                return self.current
            version = status.st_ino, status.st_ctime_ns
            settled = at_once or abs(time.time() - status.st_ctime) > SETTLE_S
            # A pipe, as from a secrets manager, can be read only once.
            if version != self._seen and settled and stat.S_ISREG(status.st_mode):
                self._seen = version
                self._read()
            return self.current

    def _read(self) -> None:
        loaded, self.refusal = None, None
        try:
            loaded = load_settings(self.path)
            if loaded.config_digest != self.current.config_digest:
                self._check(changed := _carried_over(self.current, loaded))
                self.current = changed
        except SetupError as error:
            self.problems = [f"The changed config file is not in use. Correct it: {error}"]
            self.refusal = self.problems[0] if loaded else None
            return
        fixed = [getattr(loaded, name) for name in FIXED]
        self._fixed = self._fixed or fixed
        self.problems = [
            f"`{name}` in {self.path} has changed. Restart gaitstream to use it."
            for name, before, now in zip(FIXED, self._fixed, fixed, strict=True)
            if before != now
        ]


def _carried_over(old: Settings, loaded: Settings) -> Settings:
    """Return `loaded` with the flags of `old`, and with what that had from the site's record."""
    sections: dict[str, Any] = {name: getattr(old, name) for name in FIXED}
    origins: dict[str, Origin] = dict(loaded.origins)
    for key, origin in old.origins.items():
        name, _, field = key.partition(".")
        section = sections.get(name) or getattr(loaded, name)
        if name in FIXED:
            origins[key] = origin
        elif origin == "flag" or (section and field not in section.model_fields_set):
            sections[name] = section.model_copy(update={field: getattr(getattr(old, name), field)})
            origins[key] = "site" if origin == "file" else origin
    return loaded.model_copy(update=sections).read_from(loaded.config_file, origins)
