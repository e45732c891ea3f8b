"""Heartbeats of cameras and workers. Their ages come from the server's clock alone."""

import json
import os
import secrets
import socket
from collections.abc import Mapping
from typing import Any, Literal

from gaitstream.bus.connection import Bus

Kind = Literal["camera", "worker"]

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


def beat(bus: Bus, kind: Kind, name: str, facts: Mapping[str, Any]) -> bool:
    """Record that a camera or worker is alive. `facts` is JSON, and holds no person's name.

    A camera gives `status` (up, down or poor), `reason`, `fps` and `last_walk_at` (ISO 8601).
    A worker gives its `role`, and a `problem` if it has one.
    Return whether the name is new to Redis.
    """
    return bool(bus.script("beat", f"{kind}:{name}", json.dumps(facts)))


def leave(bus: Bus, kind: Kind, name: str) -> None:
    """Record a clean stop, so that the silence after it is no fault."""
    bus.redis.hdel(bus.keys.health, f"{kind}:{name}")
