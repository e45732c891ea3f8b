"""Hand the events of a `run` to its caller."""

import threading
from collections.abc import Callable
from typing import Self

from gaitstream.bus.outage import Outage
from gaitstream.bus.subscriber import Subscription
from gaitstream.events import Event


class Follower:
    """Reads from now on, in a thread, so that a slow reader does not hold up supervision.

    On leaving, it passes on what is left in the stream, and raises whatever `on_event` raised.
    """

    def __init__(self, subscription: Subscription, on_event: Callable[[Event], None]) -> None:
        self.error: Exception | None = None
        self._subscription, self._on_event = subscription, on_event
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        if self.error and kind is None:
            raise self.error

    def _follow(self) -> None:
        outage = Outage("Printing", self._closing)
        try:
            while True:
                closing, found = self._closing.is_set(), []
                with outage:
                    found = self._subscription.read(wait=not closing)
                for delivery in found:
                    self._on_event(delivery.event)
                if closing and not found:
                    return
        except Exception as error:
            self.error = error
