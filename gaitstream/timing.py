"""Doing something again: after a growing pause, or at a steady pace in the background."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Backoff:
    """Pauses that double.

    >>> backoff = Backoff(1, 3)
    >>> [backoff.next_s() for _ in range(4)]
    [1, 2, 3, 3]
    """

    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._longest_s = longest_s

    def next_s(self) -> float:
        pause_s, self._next_s = self._next_s, min(2 * self._next_s, self._longest_s)
        return pause_s

    def reset(self) -> None:
        self._next_s = self._first_s


@contextmanager
def repeating(step: Callable[[], object], every_s: float) -> Iterator[None]:
    """Call `step` in a thread, at once and then every `every_s`, for the length of the block."""
    done = threading.Event()

    def loop() -> None:
        step()
        while not done.wait(every_s):
            step()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(every_s)
