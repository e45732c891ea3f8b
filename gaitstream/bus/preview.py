"""Live pictures for the dashboard. They go by pub/sub, so Redis never stores one."""

import json
import logging
import struct
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from redis import ResponseError

from gaitstream.bus.connection import Bus

log = logging.getLogger(__name__)

RENEW_S = 1.0
WANTED_MS = 3000
"""Pictures stop this long after the last viewer has gone."""
REFUSAL_MS = 60_000
"""How long a refused channel counts as a problem. A site where nobody watches needs none."""

_LENGTH = struct.Struct("<I")


@dataclass(frozen=True, slots=True)
class Preview:
    jpeg: bytes
    width: int
    height: int
    tracks: list[tuple[str, tuple[int, int, int, int]]]
    """Each track's id, as in its events, and its box in the pixels of this picture."""


def watch(bus: Bus, camera: str) -> Generator[Preview | None, None, None]:
    """Ask a camera for pictures and yield them, or None after each second without one."""
    renewed_s = -RENEW_S
    with _noting_refusal(bus), closing(bus.redis.pubsub()) as channel:
        channel.subscribe(_name(bus, camera))
        while True:
            if time.monotonic() - renewed_s >= RENEW_S:
                renewed_s = time.monotonic()
                bus.redis.set(_name(bus, camera), 1, px=WANTED_MS)
            payload, message = None, channel.get_message(timeout=RENEW_S)
            while message:  # A slow viewer gets the latest picture, not a backlog.
                payload = message["data"] if message["type"] == "message" else payload
                message = channel.get_message()
            yield _decode(payload) if payload else None


def watched(bus: Bus, cameras: Sequence[str]) -> set[str]:
    """Return the cameras that have a viewer."""
    marks = bus.redis.mget([_name(bus, camera) for camera in cameras])
    return {camera for camera, mark in zip(cameras, marks, strict=True) if mark}


def publish(bus: Bus, camera: str, preview: Preview) -> None:
    header = json.dumps([preview.width, preview.height, preview.tracks]).encode()
    with _noting_refusal(bus):
        bus.redis.publish(_name(bus, camera), _LENGTH.pack(len(header)) + header + preview.jpeg)


def refusal(bus: Bus) -> str | None:
    """Return the problem, if Redis has lately refused to carry pictures."""
    return _refusal_text(bus) if bus.redis.exists(bus.keys.named("preview-refused")) else None


@contextmanager
def _noting_refusal(bus: Bus) -> Iterator[None]:
    try:
        yield
    except ResponseError as error:
        key = bus.keys.named("preview-refused")
        if "channel" in str(error) and not bus.redis.set(key, 1, px=REFUSAL_MS, get=True):
            log.warning("%s", _refusal_text(bus))
        raise


def _refusal_text(bus: Bus) -> str:
    return (
        "Redis refuses to carry live pictures. "
        f"Give gaitstream's Redis user the channels &{_name(bus, '*')} in its ACL."
    )


def _name(bus: Bus, camera: str) -> str:
    """Name both the channel and the key that says someone listens to it."""
    return bus.keys.named(f"preview:{camera}")


def _decode(payload: bytes) -> Preview | None:
    try:
        end = _LENGTH.size + _LENGTH.unpack_from(payload)[0]
        width, height, tracks = json.loads(payload[_LENGTH.size : end])
        boxes = [(str(track), (int(a), int(b), int(c), int(d))) for track, (a, b, c, d) in tracks]
        return Preview(payload[end:], int(width), int(height), boxes)
    except (struct.error, ValueError, TypeError, OverflowError):
        return None
