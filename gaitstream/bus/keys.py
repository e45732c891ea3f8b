"""The names of everything that gaitstream keeps in Redis."""

GROUP = "recognizers"
"""The one consumer group of the queue."""


class Keys:
    """Every key has the same hash tag, so a cluster keeps them in one slot.

    Only `erased` and the requests for live pictures expire, so a `volatile-*` eviction policy
    cannot remove any data.

    >>> Keys("gaitstream").cycles
    '{gaitstream}:cycles'
    """

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.cycles = self.named("cycles")
        """Stream: messages not yet settled. Its length is the backlog."""
        self.events = self.named("events")
        """Stream: the CloudEvent in `event`, and its sender's token in `origin`."""
        self.walks = self.named("walks")
        """Stream: the last sighting of each ended track, on its way to the gallery."""
        self.aside = self.named("aside")
        """Stream: messages that could not be processed, each with a `reason`."""
        self.model = self.named("model")
        """Hash: `gallery`, `generation`, `version`, `people` and `payload`."""
        self.open = self.named("open")
        """Sorted set: `origin/track` of each unfinished track, by when it was last heard of."""
        self.latest = self.named("latest")
        """Hash: the latest judged message of each unfinished track, for the sweep."""
        self.emitted = self.named("emitted")
        """Sorted set: a mark for each event, by time, which stops it being emitted again."""
        self.wakeup = self.named("wakeup")
        """List: wakes an idle worker."""
        self.counts = self.named("counts")
        """Hash: running totals."""
        self.health = self.named("health")
        """Hash: the latest heartbeat of each camera and worker."""
        self.cleaned = self.named("cleaned")
        """Stream: a copy of another without an erased person, until it takes that one's place."""
        self.erased = self.named("erased")
        """Hash: for each recent erasure, its time and the marks that find the name in a path."""

    def named(self, name: str) -> str:
        return f"{{{self._prefix}}}:{name}"

    def for_scripts(self) -> tuple[str, ...]:
        """Return the keys in the order that `lua/prelude.lua` names them."""
        streams = (self.cycles, self.events, self.walks, self.aside)
        tracks = (self.open, self.latest, self.emitted)
        return (
            *streams,
            *tracks,
            self.model,
            self.wakeup,
            self.counts,
            self.health,
            self.cleaned,
            self.erased,
        )
