"""Keep `run` from ending before its sinks have the events."""

import time

from gaitstream.bus.connection import Bus
from gaitstream.bus.snapshot import snapshot, unfinished
from gaitstream.bus.subscriber import latest_position
from gaitstream.gallery import deliveries
from gaitstream.gallery.store import Gallery
from gaitstream.text import count
from gaitstream.workers.deliver import HISTORY

STALLED_S = 20.0
"""Give up after this long with no event delivered. A webhook may take 15 s over one."""


class Delivery:
    """Follows the sinks up to the event that is the newest when it is first asked."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        with Gallery.open() as gallery:
            self._sinks = [HISTORY, *sorted(deliveries.fed(gallery))]
        self._end: str | None = None
        self._left: dict[str, int] = {}
        self._moved_s = time.monotonic()

    @property
    def volatile(self) -> bool:
        """The queue is in memory, so what is not delivered is lost."""
        return self._bus.private and not self._bus.address.startswith("unix:")

    def settled(self) -> bool:
        """Say whether all is delivered, or what is left has stopped moving."""
        if (left := self._look()) != self._left:
            self._left, self._moved_s = left, time.monotonic()
        return not left or time.monotonic() - self._moved_s > STALLED_S

    def undelivered(self) -> list[str]:
        """Return a line for each sink that lacks events."""
        left = self._look()
        problems = [
            each for worker in snapshot(self._bus)["workers"] for each in worker["problems"]
        ]
        fate = "They are lost with the queue in memory." if self.volatile else "They wait in Redis."
        return [
            " ".join(
                [f"Not delivered to {name}: {count(number, 'event')}. {fate}"]
                + [each for each in problems if each.startswith(f"{name}: ")]
            )
            for name, number in left.items()
        ]

    def _look(self) -> dict[str, int]:
        self._end = self._end or latest_position(self._bus)
        behind = unfinished(self._bus, self._end)
        return {name: behind[name] for name in self._sinks if behind.get(name)}
