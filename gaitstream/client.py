"""Follow gaitstream's events from Python. Importing this loads no video or learning library.

with Subscriber("door-log") as events:
    for event in events:
        print(event.type, event.data)
"""

import asyncio
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from pydantic import SecretStr

from gaitstream.bus.connection import BUS_ERRORS, connect
from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import OLDEST, Delivery, Subscription
from gaitstream.errors import GaitstreamError
from gaitstream.events import CameraEvent, ErasedEvent, Event, MissedEvent, RevisedEvent, WalkEvent
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings

__all__ = [
    "AsyncSubscriber",
    "CameraEvent",
    "ErasedEvent",
    "Event",
    "GaitstreamError",
    "MissedEvent",
    "RevisedEvent",
    "Subscriber",
    "WalkEvent",
]


class Subscriber:
    """An iterator over events, in order, that waits through Redis outages.

    With a `name` it resumes where that name stopped. An event counts as dealt with when the
    next is asked for, or when the `with` block ends without an exception.

    A new subscriber starts from now, or with `from_start` at the oldest event still in Redis.
    The server is `redis_url`, else the one that `settings` or the environment names, else the
    one that `gaitstream run` started. Iteration ends after `idle_s` with no event, if given.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        redis_url: str | None = None,
        from_start: bool = False,
        idle_s: float | None = None,
        settings: Settings | None = None,
    ) -> None:
        settings = settings or load_settings()
        if redis_url is not None:
            settings = settings.with_redis(url=SecretStr(redis_url))
        self._bus = connect(settings)
        group = None if name is None else f"client:{name}"
        self._subscription = Subscription(self._bus, group, OLDEST if from_start else None)
        self._idle_s = idle_s
        self._waiting: deque[Delivery] = deque()
        self._in_hand: str | None = None
        self._stopped = threading.Event()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        outage = Outage("The subscriber", self._stopped)
        asked = time.monotonic()
        while not self._stopped.is_set():
            with outage:
                self._acknowledge()
                if not self._waiting:
                    self._waiting.extend(self._subscription.read())
                if self._waiting:
                    self._in_hand, event = self._waiting.popleft()
                    return event
            if self._idle_s is not None and time.monotonic() - asked >= self._idle_s:
                break
        raise StopIteration

    def stop(self) -> None:
        """End the iteration once the read under way is over. Any thread may call this."""
        self._stopped.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self.stop()
        with self._bus, suppress(*BUS_ERRORS):  # At worst the last event comes again.
            if error_type is None:
                self._acknowledge()

    def _acknowledge(self) -> None:
        if self._in_hand is not None:
            self._subscription.acknowledge(self._in_hand)
            self._in_hand = None


class AsyncSubscriber:
    """`Subscriber` for asyncio: use `async with` and `async for`. Cancelling loses no event."""

    def __init__(
        self,
        name: str | None = None,
        *,
        redis_url: str | None = None,
        from_start: bool = False,
        idle_s: float | None = None,
        settings: Settings | None = None,
    ) -> None:
        self._thread = ThreadPoolExecutor(1, "gaitstream-subscriber")
        self._opening = self._thread.submit(
            Subscriber,
            name,
            redis_url=redis_url,
            from_start=from_start,
            idle_s=idle_s,
            settings=settings,
        )
        self._subscriber: Subscriber | None = None
        self._reading: asyncio.Future[Event | None] | None = None

    async def __aenter__(self) -> Self:
        self._subscriber = await asyncio.wrap_future(self._opening)
        return self

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if self._subscriber is None:
            raise RuntimeError("Use AsyncSubscriber in an `async with` block.")
        if self._reading is None:
            read = self._thread.submit(next, self._subscriber, None)
            self._reading = asyncio.wrap_future(read)
        # The read outlives a cancellation, and the next call picks it up.
        event = await asyncio.shield(self._reading)
        self._reading = None
        if event is None:
            raise StopAsyncIteration
        return event

    async def __aexit__(self, error_type: type | None, *_: object) -> None:
        subscriber = self._opening.result()
        subscriber.stop()
        if self._reading is not None:  # What that read brings, nobody has seen.
            error_type = asyncio.CancelledError
        closing = self._thread.submit(subscriber.__exit__, error_type)
        self._thread.shutdown(wait=False)
        await asyncio.wrap_future(closing)
