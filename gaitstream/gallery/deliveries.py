"""What the sinks must not lose with Redis: the erasures that each is owed, and MQTT's topics."""

from collections.abc import Collection, Iterable, Mapping

from gaitstream.gallery.store import Gallery


def register(gallery: Gallery, sinks: Iterable[str]) -> None:
    """From now on, owe these sinks every erasure. Writes only if one is new."""
    known = {name for (name,) in gallery.db.execute("SELECT name FROM sinks")}
    new = [(name,) for name in sinks if name not in known]
    gallery.db.executemany("INSERT OR IGNORE INTO sinks VALUES (?, 0)", new)


def fed(gallery: Gallery) -> set[str]:
    """Return the sinks that the service feeds, or did when it last ran."""
    return {name for (name,) in gallery.db.execute("SELECT name FROM sinks WHERE fed")}


def set_fed(gallery: Gallery, sinks: Collection[str]) -> None:
    """Others are still owed their erasures, since they keep their places and may come back."""
    if fed(gallery) != set(sinks):
        with gallery.transaction():
            register(gallery, sinks)
            gallery.db.execute("UPDATE sinks SET fed = 0")
            names = [(name,) for name in sinks]
            gallery.db.executemany("UPDATE sinks SET fed = 1 WHERE name = ?", names)


def owed(gallery: Gallery, sink: str) -> dict[str, int]:
    """Map the id of each person whose erasure the sink has yet to get to when they were erased."""
    query = """SELECT person_id, time FROM sink_erasures JOIN erasures USING (person_id)
        WHERE sink = ? AND NOT sent ORDER BY time"""
    return dict(gallery.db.execute(query, (sink,)))


def mark_sent(gallery: Gallery, sink: str, person_id: str) -> None:
    query = "UPDATE sink_erasures SET sent = 1 WHERE sink = ? AND person_id = ?"
    gallery.db.execute(query, (sink, person_id))


def is_listed(gallery: Gallery, sink: str, person_id: str) -> bool:
    """Say whether the sink gets this person's erasure from here, or has had it."""
    query = "SELECT 1 FROM sink_erasures WHERE sink = ? AND person_id = ?"
    return bool(gallery.value(query, sink, person_id))


def is_erased(gallery: Gallery, person_id: str) -> bool:
    return bool(gallery.value("SELECT 1 FROM erasures WHERE person_id = ?", person_id))


def retained_topics(gallery: Gallery) -> dict[str, str]:
    """Map each topic that the broker may retain to its subject: a camera, or a person's id."""
    return dict(gallery.db.execute("SELECT topic, subject FROM retained_topics"))


def note_topics(gallery: Gallery, subjects: Mapping[str, str]) -> None:
    with gallery.transaction():
        gallery.db.executemany("REPLACE INTO retained_topics VALUES (?, ?)", subjects.items())


def drop_topics(gallery: Gallery, topics: Iterable[str]) -> None:
    with gallery.transaction():
        query = "DELETE FROM retained_topics WHERE topic = ?"
        gallery.db.executemany(query, [(topic,) for topic in topics])
