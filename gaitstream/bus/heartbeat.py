"""Heartbeats of cameras and workers. Their ages come from the server's clock alone."""

import json
import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Literal, Self

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.timing import repeating

Kind = Literal["camera", "worker"]
Facts = Mapping[str, Any]

BEAT_S = 2.0
"""How often to beat."""
SILENT_S = 15.0
"""Whatever has not beaten for this long is taken to be dead."""


def local_prefix(role: str) -> str:
    """Return how the names of this machine's workers of one role start."""
    return f"{role}@{socket.gethostname()}:"


def worker_name(role: str) -> str:
    """Return a name that is unique even where every container has the same host name and pid."""
    return f"{local_prefix(role)}{os.getpid()}-{secrets.token_hex(2)}"


def forget_cameras(bus: Bus) -> None:
    """Drop every camera's heartbeat. Those that still run are back with their next."""
    for name, _ in bus.redis.hscan_iter(bus.keys.health, "camera:*"):
        bus.redis.hdel(bus.keys.health, name)


class Heartbeat:
    """Records that cameras or workers are alive.

    `facts` maps each one's name to JSON that holds no person's name. A camera gives `status`,
    `reason`, `fps` and `last_walk_at`; a worker gives its `role`, and a `problem` or several
    `problems`. The delivery worker adds its `sinks`, and the `cameras` that should be running.
    """

    def __init__(self, bus: Bus, kind: Kind, facts: Callable[[], Mapping[str, Facts]]) -> None:
        self.redis_was_emptied = False
        self._bus, self._kind, self._facts = bus, kind, facts
        self._known: set[str] = set()
        self._due_s = 0.0

    @classmethod
    def of_worker(cls, bus: Bus, role: str, facts: Callable[[], Facts] = dict) -> Self:
        name = worker_name(role)
        return cls(bus, "worker", lambda: {name: {"role": role, **facts()}})

    def beat(self) -> None:
        present = self._facts()
        for name in self._known - present.keys():  # Such as a camera that was removed.
            self._forget(name)
        for name, facts in present.items():
            new = self._bus.script("beat", f"{self._kind}:{name}", json.dumps(facts))
            self.redis_was_emptied |= bool(new) and name in self._known
            self._known.add(name)
        self._due_s = time.monotonic() + BEAT_S

    def beat_if_due(self) -> None:
        if time.monotonic() >= self._due_s:
            self.beat()

    def leave(self) -> None:
        """Record a clean stop, so that the silence after it is no fault."""
        with suppress(*BUS_ERRORS):
            for name in self._known.copy():
                self._forget(name)

    def _forget(self, name: str) -> None:
        self._bus.redis.hdel(self._bus.keys.health, f"{self._kind}:{name}")
        self._known.discard(name)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Beat from a thread for the length of the block, then leave."""

        def try_beat() -> None:
            with suppress(*BUS_ERRORS):  # The worker itself reports an outage.
                self.beat()

        try:
            with repeating(try_beat, BEAT_S):
                yield
        finally:
            self.leave()
