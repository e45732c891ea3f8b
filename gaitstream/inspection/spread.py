"""A bounded sample of a stream."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Spread(Generic[T]):
    """Keeps evenly spaced items from a stream of unknown length.

    >>> spread = Spread[int](3)
    >>> for number in range(100):
    ...     if spread.wants_next():
    ...         spread.add(number)
    >>> spread.items
    [0, 32, 64, 96]
    """

    def __init__(self, least: int) -> None:
        self._least, self._step, self._offered = least, 1, 0
        self.items: list[T] = []

    def wants_next(self) -> bool:
        self._offered += 1
        return (self._offered - 1) % self._step == 0

    def add(self, item: T) -> None:
        self.items.append(item)
        if len(self.items) > 2 * self._least:
            self.items, self._step = self.items[::2], 2 * self._step
