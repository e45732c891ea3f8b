"""Connect to Redis: one server, a Sentinel group or a Cluster, through the same client code."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

import redis
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.commands.core import Script
from redis.exceptions import AskError, ClusterDownError, RedisClusterException
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError

from gaitstream.bus.keys import Keys
from gaitstream.bus.url import (
    NO_SERVER,
    Address,
    memory_url,
    named_url,
    parse_address,
    private_urls,
)
from gaitstream.errors import SetupError
from gaitstream.settings.redis import RedisSettings
from gaitstream.settings.root import Settings

BLOCK_MS = 200
"""How long a blocking read waits, and so how soon a loop sees that it should stop."""
TIMEOUT_S = 5.0
"""A server that says nothing for this long is taken to be down. Well above BLOCK_MS."""
SENTINEL_TIMEOUT_S = 1.0
"""Short, since there are other sentinels to ask."""
OLDEST_MAJOR = 7
"""Valkey reports itself as Redis 7."""

BUS_ERRORS = (redis.RedisError, RedisClusterException)
"""What any command may raise while the server is down, full, loading or failing over."""

Entry = tuple[bytes, dict[bytes, bytes]]


@dataclass(frozen=True)
class Bus:
    """A client and the site's keys. Threads may share one."""

    redis: Any
    """A redis-py client that speaks RESP2 and returns bytes."""
    keys: Keys
    settings: RedisSettings
    address: str
    """The URL without its password."""
    private: bool = False
    """The server is one that `run` started."""
    origin: str = field(default_factory=lambda: secrets.token_hex(6))
    """Goes with all that is sent, so that `run` can tell its own events from others."""

    def script(self, name: str, *arguments: str | bytes | float) -> Any:
        """Run `lua/<name>.lua` as one atomic step."""
        return _script(name)(self.keys.for_scripts(), arguments, self.redis)

    def info(self, section: str) -> dict[str, Any]:
        """Return a section of the server's INFO, which fakeredis lacks and an ACL may forbid."""
        with suppress(redis.ResponseError):
            return dict(self.redis.info(section))
        return {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.redis.close()


def connect(settings: Settings) -> Bus:
    if bus := connect_if_any(settings):
        return bus
    raise SetupError(NO_SERVER)


def connect_if_any(settings: Settings) -> Bus | None:
    """Connect to the named server, which must answer, or else to any that `run` has started."""
    if url := named_url(settings.redis):
        return open_bus(url, settings.redis, private=url == memory_url())
    for url in private_urls():
        with suppress(SetupError):  # A server that was killed leaves its address behind.
            return open_bus(url, settings.redis, private=True)
    return None


def open_bus(url: str, settings: RedisSettings, *, private: bool = False) -> Bus:
    address, keys = parse_address(url), Keys(settings.prefix)
    try:
        client = _client(address, settings, private)
        client.eval("return 1", 1, keys.cycles)  # Shows that it accepts the site's scripts.
        too_old = _is_too_old(client)
    except BUS_ERRORS as error:
        raise _unreachable(address, error) from None
    if too_old:
        raise SetupError(f"Redis at {address.label} is too old. Use Redis 7 or later, or Valkey.")
    return Bus(client, keys, settings, address.label, private)


@contextmanager
def errors_as_one_line(bus: Bus) -> Iterator[None]:
    """For a command that does not wait for Redis: turn its failure into a SetupError."""
    try:
        yield
    except BUS_ERRORS as error:
        raise SetupError(f"Redis at {bus.address} failed: {_cause(error)}.") from None


def entries(reply: Any) -> list[Entry]:
    """Return the entries in a reply to XREAD or XREADGROUP on one stream.

    A pending entry that has since been deleted has no fields.
    """
    return [(id_, fields or {}) for id_, fields in reply[0][1]] if reply else []


def _client(address: Address, settings: RedisSettings, private: bool) -> Any:
    options: dict[str, Any] = {
        "protocol": 2,
        "socket_timeout": TIMEOUT_S,
        "socket_connect_timeout": TIMEOUT_S,
        # One retry replaces a connection that died while idle. Callers ride out real outages.
        "retry": Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        "password": settings.password.get_secret_value() if settings.password else None,
    }
    if private:
        del options["password"]
    options |= address.options
    if address.topology == "cluster":
        nodes = [ClusterNode(*node) for node in address.nodes]  # type: ignore[no-untyped-call]
        return redis.RedisCluster(startup_nodes=nodes, require_full_coverage=False, **options)
    if address.topology == "sentinel":
        secret = settings.sentinel_password
        asking = {key: value for key, value in options.items() if key.startswith("ssl")} | {
            "protocol": 2,
            "socket_timeout": SENTINEL_TIMEOUT_S,
            "socket_connect_timeout": SENTINEL_TIMEOUT_S,
            "password": secret.get_secret_value() if secret else None,
        }
        sentinel = redis.Sentinel(address.nodes, sentinel_kwargs=asking, **options)
        return sentinel.master_for(address.service)
    return redis.Redis(*(address.nodes[0] if address.nodes else ()), **options)


def _is_too_old(client: Any) -> bool:
    with suppress(redis.ResponseError):  # fakeredis has no INFO, and an ACL may forbid it.
        return int(str(client.info("server")["redis_version"]).partition(".")[0]) < OLDEST_MAJOR
    return False


def _unreachable(address: Address, error: Exception) -> SetupError:
    advice = "Check that it is running, and check redis.url"
    if isinstance(error, redis.AuthenticationError):
        advice = "Check its password"
    elif address.topology == "single" and isinstance(error, AskError | ClusterDownError):
        advice = "It is part of a cluster, so start the URL with redis+cluster://"
    return SetupError(f"Cannot reach Redis at {address.label}: {_cause(error)}. {advice}.")


def _cause(error: Exception) -> str:
    if isinstance(error, MasterNotFoundError):  # Its text lists every client, options and all.
        return "no sentinel knows of that master"
    return " ".join(str(error).split()).rstrip(".")


@cache
def _script(name: str) -> Script:
    folder = Path(__file__).with_name("lua")
    source = b"".join((folder / f"{part}.lua").read_bytes() for part in ("prelude", name))
    return redis.Redis().register_script(source)  # Never connects: each call names its client.
