"""The silhouettes of ended walks, on their way from recognition to the gallery."""

import logging
from collections.abc import Iterator

from gaitstream.bus.connection import Bus
from gaitstream.bus.messages import decode_sighting
from gaitstream.gait.sighting import Sighting

log = logging.getLogger(__name__)

BATCH = 100


def take_ended_walks(bus: Bus) -> Iterator[list[tuple[Sighting, str | None]]]:
    """Yield batches of sightings with their person's id. Asking for the next deletes the last."""
    while found := bus.redis.xrange(bus.keys.walks, count=BATCH):
        batch = []
        for _, fields in found:
            try:
                person_id = fields.get(b"person_id", b"").decode() or None
                batch.append((decode_sighting(fields[b"sighting"]), person_id))
            except (KeyError, ValueError) as error:
                log.warning("Cannot keep a walk's silhouettes: %s", error)
        yield batch
        bus.redis.xdel(bus.keys.walks, *(id_ for id_, _ in found))
        if len(found) < BATCH:
            return
