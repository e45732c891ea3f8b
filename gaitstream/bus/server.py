"""Which Redis `run` uses: the named one, a private server, or one in memory."""

import fcntl
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import redis

from gaitstream.bus.connection import BUS_ERRORS, OLDEST_MAJOR, Bus, open_bus
from gaitstream.bus.persistence import rewrite_files
from gaitstream.bus.url import MEMORY_URL_FILE, SOCKET, named_url, private_folder, socket_url
from gaitstream.errors import SetupError
from gaitstream.processes import Child, stop_all
from gaitstream.settings.root import Settings

START_S = 60.0
"""Time for a private server to read a long append-only file."""
START_POLL_S = 0.02
COMPACT_S = 3600.0
"""Between rewrites of the append-only file, which clear it of processed silhouettes."""

LOG_FILE = "redis.log"
SERVER_OPTIONS = {
    "port": "0",
    "unixsocket": SOCKET,
    "unixsocketperm": "600",
    "logfile": LOG_FILE,
    "loglevel": "warning",
    "save": "",
    "appendonly": "yes",
    # A snapshot would copy the bytes of deleted stream entries; commands do not.
    "aof-use-rdb-preamble": "no",
    "shutdown-on-sigterm": "force",
}
TIED_TO_STDIN = 'umask 077; exec 3<&0; (read _ <&3; kill -CONT $$; kill $$) & exec "$@"'
"""Runs a program, and ends it once standard input gives a line or closes."""


@dataclass(frozen=True)
class Broker:
    bus: Bus
    url: str | None
    """For the workers. None where they find the server through the state folder."""
    tend: Callable[[], None] = lambda: None
    """To be called often: keeps a private server running."""


@contextmanager
def open_broker(settings: Settings, *, live: bool) -> Iterator[Broker]:
    if url := named_url(settings.redis):
        with open_bus(url, settings.redis) as bus:
            yield Broker(bus, url)
    elif settings.redis.url is None and (program := server_program()):
        with closing(_PrivateServer(program, settings)) as server, server.connect() as bus:
            yield Broker(bus, None, server.tend)
    elif settings.redis.url is None and live:
        raise SetupError(
            "A live camera needs Redis 7 or later: `sudo apt install redis-server`, or on macOS "
            "`brew install redis`. Or pass `--redis memory` for a queue that a restart empties."
        )
    else:
        with _memory_server() as url, open_bus(url, settings.redis, private=True) as bus:
            yield Broker(bus, url)


def server_kind(settings: Settings) -> Literal["named", "private", "memory"]:
    """Say which server `open_broker` will use."""
    if named_url(settings.redis):
        return "named"
    return "private" if settings.redis.url is None and server_program() else "memory"


@contextmanager
def stored_bus(settings: Settings) -> Iterator[Bus | None]:
    """Reach the private server's data even if no `run` is up. Yields None if it has none."""
    if not any(private_folder().glob("appendonlydir/*")):
        yield None
        return
    program = server_program()
    if program is None:
        raise SetupError(f"{private_folder()} holds Redis data, but redis-server is not on PATH.")
    with closing(_PrivateServer(program, settings)) as server, server.connect() as bus:
        yield bus


def server_program() -> str | None:
    """Return the path of a server that is new enough. Ubuntu 22.04's, for one, is not."""
    for found in filter(None, map(shutil.which, ("redis-server", "valkey-server"))):
        banner = subprocess.run([found, "--version"], capture_output=True, check=False).stdout
        if (major := re.search(rb"v=(\d+)", banner)) and int(major[1]) >= OLDEST_MAJOR:
            return str(Path(found).absolute())
    return None


@contextmanager
def _memory_server() -> Iterator[str]:
    from gaitstream.bus.memory_server import MemoryServer  # fakeredis is slow to import.

    private_folder().mkdir(mode=0o700, exist_ok=True)
    note = private_folder() / MEMORY_URL_FILE
    with MemoryServer() as server:
        note.touch(mode=0o600)
        note.write_text(server.url)
        try:
            yield server.url
        finally:
            with suppress(FileNotFoundError):
                if note.read_text() == server.url:  # Else a later `run` has written its own.
                    note.unlink()


def _hangs(bus: Bus) -> bool:
    """Say whether the server leaves a command unanswered. One that is loading does answer."""
    try:
        bus.redis.ping()
    except BUS_ERRORS as error:
        return isinstance(error, redis.TimeoutError)
    return False


class _PrivateServer:
    """One server for each state folder, run by whoever holds the folder's lock.

    A second `run` uses the first one's server. When that ends, it starts the next on the same
    socket and the same data.
    """

    def __init__(self, program: str, settings: Settings) -> None:
        self._program = program
        self._settings = settings.redis
        self._folder = private_folder()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._lock = (self._folder / "lock").open("a")
        self._child: Child | None = None
        self._bus: Bus | None = None
        self._compact_due = time.monotonic() + COMPACT_S

    def connect(self) -> Bus:
        url, deadline = socket_url(), time.monotonic() + START_S
        while self._bus is None:
            self._start_if_free()
            try:
                self._bus = open_bus(url, self._settings, private=True)
            except SetupError:
                if self._child and self._child.status is not None:
                    raise SetupError(
                        f"The private Redis did not start: see {self._folder / LOG_FILE}. "
                        f"Deleting {self._folder} loses only queued walks and unread events."
                    ) from None
                if time.monotonic() > deadline:
                    raise
                time.sleep(START_POLL_S)
        return self._bus

    def tend(self) -> None:
        self._start_if_free()
        if self._child and self._bus:
            self._child.kill_if_frozen(heard=not _hangs(self._bus))
            self._child.revive()
            if time.monotonic() > self._compact_due:
                self._compact_due = time.monotonic() + COMPACT_S
                with suppress(*BUS_ERRORS):
                    self._bus.redis.bgrewriteaof()

    def close(self) -> None:
        with self._lock:
            try:
                if self._child and self._bus:
                    with suppress(SetupError, *BUS_ERRORS), self._bus:
                        rewrite_files(self._bus)
            finally:
                stop_all([self._child] if self._child else [])

    def _start_if_free(self) -> None:
        if self._child is not None:
            return
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        (self._folder / LOG_FILE).unlink(missing_ok=True)
        options = [part for key, value in SERVER_OPTIONS.items() for part in (f"--{key}", value)]
        command = ["/bin/sh", "-c", TIED_TO_STDIN, "sh", self._program, *options]
        # The server shares the lock, so the next cannot start until this one has really gone.
        self._child = Child("Redis", command, cwd=self._folder, pass_fds=[self._lock.fileno()])
