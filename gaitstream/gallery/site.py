"""A site is one state folder: it has one running service, and one set of settings.

The service is the `run` or `worker deliver` that holds the lock. It alone expires data, keeps the
history and feeds the sinks. Every other command is its client, and takes from the site each shared
setting that it was not given.
"""

import fcntl
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import SecretStr

from gaitstream.errors import SetupError
from gaitstream.gallery.store import FILE_NAME, Gallery
from gaitstream.home import default_config, state_folder, state_path
from gaitstream.settings.load import load_settings
from gaitstream.settings.redis import RedisSettings
from gaitstream.settings.root import Origin, Settings

SHARED_SECTIONS = ("history", "recognition", "redis")
SECRET_KEYS = {"redis": {"url", "password", "sentinel_password"}}
"""These are never recorded."""
LOCK_FILE = "service.lock"


class Service(NamedTuple):
    """What the running service tells its clients."""

    server: Literal["private", "memory", "named"]
    address: str | None
    """A named server's URL, without its password."""
    lasting: bool
    """It does not end by itself, as a `run` of files does."""


class ServiceLock:
    """The right to be the site's service. It ends with the `with` block, or the process."""

    def __init__(self, service: Service) -> None:
        self.held = False
        self._service = service
        self._file = (state_folder() / LOCK_FILE).open("a")

    def try_acquire(self) -> bool:
        if not self.held:
            with suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.held = True
                self._file.truncate(0)
                print(json.dumps(self._service), file=self._file, flush=True)
        return self.held

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def running_service() -> Service | None:
    with suppress(FileNotFoundError, ValueError), (state_folder() / LOCK_FILE).open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return Service(*json.load(file))
    return None


def has_gallery() -> bool:
    """Look without making a state folder, which a worker on another machine does not need."""
    with suppress(OSError):
        return (state_path() / FILE_NAME).exists()
    return False


def record(gallery: Gallery, settings: Settings) -> None:
    """Make these the site's settings. Only the service calls this."""
    shared = {
        key: (value, settings.origins.get(key, "file")) for key, value in _given(settings).items()
    }
    gallery.remember(site_settings=json.dumps(shared))
    if settings.config_file:
        gallery.remember(config_file=json.dumps(str(settings.config_file)))


def config_file(gallery: Gallery) -> Path | None:
    """Return the config file that a service last ran with."""
    stored = gallery.recall("config_file")
    return Path(json.loads(stored)) if stored else None


def file_to_edit(settings: Settings) -> Path:
    """Return the given config file, else the one that the site last ran with, else a new one."""
    if settings.config_file is None and has_gallery():
        with Gallery.open() as gallery:
            if (last := config_file(gallery)) and last.exists():
                return last
    return settings.config_file or state_folder() / default_config().name


def configured(gallery: Gallery) -> Settings | None:
    """Return what that file holds now, passwords and all, if it can be read."""
    with suppress(SetupError):
        if path := config_file(gallery):
            return load_settings(path)
    return None


def inherit(settings: Settings, *, overrule: bool = False) -> Settings:
    """Fill in the site's settings. With `overrule`, they also replace those that were given."""
    if not has_gallery():
        return settings
    with suppress(SetupError), Gallery.open() as gallery:  # Whoever needs it reports a bad file.
        service, given = running_service(), _given(settings)
        own_file = settings.config_file is not None and settings.config_file == config_file(gallery)
        origins = dict(settings.origins)
        sections: dict[str, Any] = {}
        for key, (value, origin) in _recorded(gallery).items():
            # A flag lasts for one run, and a key that has left the site's own file is unset.
            lapsed = not service and (origin == "flag" or (origin == "file" and own_file))
            section, _, name = key.partition(".")
            known = name in type(getattr(settings, section)).model_fields
            if known and not lapsed and (overrule or key not in given):
                part = sections.get(section) or getattr(settings, section)
                sections[section] = part.model_copy(update={name: value})
                other_file = origin == "file" and settings.config_file and not own_file
                origins[key] = "site" if other_file else origin
        settings = settings.model_copy(update=sections).read_from(settings.config_file, origins)
        if service and service.address and settings.redis.url is None:
            settings = with_server(gallery, settings, service.address)
    return settings


def as_client(settings: Settings) -> tuple[Settings, list[str]]:
    """Return the settings with the running service's shared ones, and the keys that changed."""
    defaults = Settings().model_dump(include=set(SHARED_SECTIONS), exclude=SECRET_KEYS)
    reset = {name: getattr(settings, name).model_copy(update=defaults[name]) for name in defaults}
    client = inherit(settings.model_copy(update=reset), overrule=True)
    theirs = _given(client)
    return client, [key for key, value in _given(settings).items() if theirs[key] != value]


def with_server(gallery: Gallery, settings: Settings, address: str) -> Settings:
    """Point the settings at the site's Redis, with any passwords that its config file has."""
    site = configured(gallery)
    secrets = {key: getattr(site.redis, key) for key in SECRET_KEYS["redis"]} if site else {}
    url = secrets.get("url")
    if not url or address.partition("://")[2] not in url.get_secret_value():
        secrets["url"] = SecretStr(address)
    return settings.with_redis(**{key: value for key, value in secrets.items() if value})


def _given(settings: Settings) -> dict[str, Any]:
    sections = settings.model_dump(
        mode="json", include=set(SHARED_SECTIONS), exclude=SECRET_KEYS, exclude_unset=True
    )
    return {f"{name}.{key}": value for name in sections for key, value in sections[name].items()}


def _recorded(gallery: Gallery) -> dict[str, tuple[Any, Origin]]:
    if stored := gallery.recall("site_settings"):
        return dict(json.loads(stored))
    # With no service yet, or after a restore or an upgrade, only these few are known.
    kept = {"days": "history_days", "silhouette_hours": "silhouette_hours"}
    values = {f"history.{key}": gallery.recall(column) for key, column in kept.items()}
    if (prefix := gallery.recall("redis_prefix")) != RedisSettings.model_fields["prefix"].default:
        values["redis.prefix"] = prefix
    return {key: (value, "file") for key, value in values.items() if value is not None}
