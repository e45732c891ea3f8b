"""What an operator can do with messages that were set aside."""

from gaitstream.bus.connection import Bus
from gaitstream.errors import InputError


def replay(bus: Bus) -> int:
    """Queue them all again, and return how many. One that fails again is not taken twice."""
    newest = bus.redis.xrevrange(bus.keys.aside, count=1)
    replayed = 0
    while newest:
        outcome = bus.script("replay", newest[0][0], bus.settings.queue_size)
        if outcome == b"none":
            break
        if outcome == b"full":
            raise InputError(f"The queue is full after {replayed} messages. Replay the rest later.")
        replayed += 1
    return replayed


def discard(bus: Bus) -> int:
    """Delete them all, and return how many."""
    return int(bus.script("discard"))


def count_own(bus: Bus) -> int:
    """Return how many of them were sent under this origin."""
    return int(bus.script("own_aside", bus.origin))
