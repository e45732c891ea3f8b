"""Keep what a broker retains equal to what it should retain."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from gaitstream.gallery import deliveries
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.settings.root import Settings
from gaitstream.sinks.broker import Connection, RefusedError

DAYS_WITHOUT_HISTORY = 1.0


def retained_days(settings: Settings) -> float:
    """Return how long the broker may retain a walk, and its walker's name."""
    return settings.history.days or DAYS_WITHOUT_HISTORY


class Retained:
    """Publishes only what differs, so that a restart announces no old walk as new.

    Topics come in groups, one for each subject, such as a camera. The gallery notes them all, so
    that they can be deleted after any restart, even where the broker lets nothing be read.
    """

    def __init__(self, gallery: Gallery, connection: Connection) -> None:
        self.held: dict[str, str] = {}
        """What the broker is known to retain."""
        self.refused: dict[str, RefusedError] = {}
        """For each subject, why one of its topics could not be written."""
        self.outdated: set[str] = set()
        """The subjects among those of which the broker keeps an old message."""
        self._gallery, self._connection = gallery, connection
        self._noted: dict[str, set[str]] = {}
        for topic, subject in deliveries.retained_topics(gallery).items():
            self._noted.setdefault(subject, set()).add(topic)

    @property
    def subjects(self) -> set[str]:
        """Those that may have topics on the broker."""
        return {subject for subject, topics in self._noted.items() if topics}

    def read(self, filters: Sequence[str]) -> None:
        """Learn what a broker holds that has just been connected."""
        self.held = self._connection.read_retained(filters)

    def adopt(self, subject: str, topics: Iterable[str]) -> None:
        """Take on those of the topics that the broker holds, noted or not."""
        self._noted.setdefault(subject, set()).update(self.held.keys() & set(topics))

    def put(self, subject: str, wanted: Mapping[str, str], repeat: Iterable[str] = ()) -> None:
        """Make these the subject's only topics. Those in `repeat` are sent even if unchanged."""
        noted = self._noted.setdefault(subject, set())
        new, again = wanted.keys() - noted, set(repeat)
        # A full disk must not stop the messages. What they leave is found by reading the broker.
        with suppress(StorageError):
            if new:
                deliveries.note_topics(self._gallery, dict.fromkeys(new, subject))
        noted |= new
        self.refused.pop(subject, None)
        self.outdated.discard(subject)
        gone = set()
        # Announcements first, or Home Assistant would try to read the emptied states.
        stale = sorted(noted - wanted.keys(), key=lambda topic: not topic.endswith("/config"))
        for topic, payload in (dict.fromkeys(stale, "") | {**wanted}).items():
            if self.held.get(topic) == payload and topic not in again:
                continue
            try:
                self._connection.publish(topic, payload, retain=True)
            except RefusedError as error:
                self.refused[subject] = error
                if topic in new and topic not in self.held:
                    gone.add(topic)
                else:
                    self.outdated.add(subject)
                continue
            if payload:
                self.held[topic] = payload
            else:
                self.held.pop(topic, None)
                gone.add(topic)
        noted -= gone
        with suppress(StorageError):
            if gone:
                deliveries.drop_topics(self._gallery, gone)
