"""Where the server is: the forms of URL, and the private server in the state folder."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from gaitstream.errors import SetupError
from gaitstream.home import state_folder, state_path
from gaitstream.settings.redis import MEMORY, RedisSettings

SOCKET = "redis.sock"
MEMORY_URL_FILE = "memory.url"
MAX_SOCKET_PATH_BYTES = 100
"""A socket's address holds 104 bytes on macOS and 108 on Linux."""
TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
NO_SERVER = (
    "No Redis to use: start `gaitstream run` with this state folder, "
    "or name a server in GAITSTREAM_REDIS_URL."
)

Topology = Literal["single", "sentinel", "cluster"]
_URL = re.compile(r"(rediss?|unix)(?:\+(sentinel|cluster))?://(.*)", re.IGNORECASE | re.DOTALL)
_TOPOLOGIES: dict[str, Topology] = {"": "single", "sentinel": "sentinel", "cluster": "cluster"}


@dataclass(frozen=True)
class Address:
    label: str
    """The URL without its password, for messages."""
    topology: Topology
    nodes: list[tuple[str, int]]
    service: str
    """The master's name, for Sentinel."""
    options: dict[str, Any] = field(repr=False)
    """Keyword arguments for redis-py."""


def parse_address(url: str) -> Address:
    """Read a URL. A password may hold `@ # / :` without escaping them.

    >>> address = parse_address("redis+sentinel://:p@ss/w#rd@one,two:26380/site")
    >>> address.label, address.nodes
    ('redis+sentinel://one,two:26380/site', [('one', 26379), ('two', 26380)])
    >>> address.options["password"]
    'p@ss/w#rd'
    """
    match = _URL.fullmatch(url.strip())
    if match is None:
        raise SetupError(
            "redis.url should start with redis://, rediss://, unix://, redis+sentinel:// or "
            "redis+cluster://, as in redis://localhost:6379."
        )
    scheme, variant, rest = match[1].lower(), (match[2] or "").lower(), match[3]
    login, _, rest = ("", "", rest) if rest.startswith("/") else rest.rpartition("@")
    place, _, query = rest.partition("?")
    options = _login(login) | _query(query, tls=scheme == "rediss")
    label = f"{url.strip().partition('://')[0]}://{place}"
    if scheme == "unix":
        return Address(label, "single", [], "", options | {"unix_socket_path": unquote(place)})
    hosts, *path = place.rstrip("/").split("/")
    service = unquote(path.pop(0)) if variant == "sentinel" and path else ""
    if variant == "sentinel" and not service:
        raise SetupError("redis.url should name the master: redis+sentinel://HOST:26379/MASTER.")
    if path:
        options["db"] = _database("/".join(path))
    if variant == "cluster" and options.pop("db", 0):
        raise SetupError("redis.url: a cluster has only database 0. Use redis.prefix instead.")
    nodes = [_node(host, 26379 if service else 6379) for host in hosts.split(",")]
    if len(nodes) > 1 and not variant:
        raise SetupError("redis.url: several hosts need redis+sentinel:// or redis+cluster://.")
    return Address(label, _TOPOLOGIES[variant], nodes, service, options)


def _login(login: str) -> dict[str, Any]:
    username, colon, password = login.partition(":")
    given = {"username": unquote(username), "password": unquote(password)}
    if username and not colon:
        given = {"password": unquote(username)}  # As redis-cli reads it.
    return {key: value for key, value in given.items() if value}


def _query(query: str, *, tls: bool) -> dict[str, Any]:
    options: dict[str, Any] = {"ssl": True} if tls else {}
    for key, value in parse_qsl(query):
        if key not in ("db", "username", "password", *(TLS_OPTIONS if tls else ())):
            raise SetupError(
                "redis.url takes the options db, username and password, and with rediss:// "
                f"also {', '.join(TLS_OPTIONS)}."
            )
        if key in TLS_OPTIONS and not Path(value).is_file():
            raise SetupError(f"redis.url: {key} names {value}, which is not a file.")
        options[key] = _database(value) if key == "db" else value
    return options


def _database(text: str) -> int:
    if not text.isdecimal():
        raise SetupError("redis.url should end with a database number, such as /0, or with none.")
    return int(text)


def _node(text: str, default_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        return parts.hostname or "localhost", parts.port or default_port
    except ValueError:
        raise SetupError("redis.url has a host or port that is not valid.") from None


def named_url(settings: RedisSettings) -> str | None:
    """Return the URL of the server that the settings name, if they name one."""
    url = settings.url.get_secret_value() if settings.url else None
    return None if url == MEMORY else url


def private_folder() -> Path:
    """Return the folder of the private server's socket and append-only file."""
    return state_folder() / "redis"


def private_urls() -> list[str]:
    """Return where a `run` with this state folder has put a server. It may since have died."""
    urls = [socket_url()] if (private_folder() / SOCKET).exists() else []
    return [*urls, *filter(None, [memory_url()])]


def memory_url() -> str | None:
    """Return the URL of the server that a `run` with this state folder keeps in memory."""
    with suppress(OSError):
        return (state_path() / "redis" / MEMORY_URL_FILE).read_text()
    return None


def socket_url() -> str:
    """Return the private server's URL, through a short link if the path is too long."""
    folder = private_folder()
    if len(os.fsencode(folder / SOCKET)) > MAX_SOCKET_PATH_BYTES:
        folder = _short_link(folder)
    return f"unix://{quote(str(folder / SOCKET))}"


def _short_link(folder: Path) -> Path:
    links = Path(f"/tmp/gaitstream-{os.getuid()}")  # TMPDIR may itself be too long.
    links.mkdir(mode=0o700, exist_ok=True)
    status = links.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise SetupError(
            f"{folder} is too long for a socket, and {links} is not yours alone. "
            "Set GAITSTREAM_HOME to a shorter path."
        )
    link = links / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link
