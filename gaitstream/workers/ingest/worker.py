"""The ingest worker: sources in, sightings onto the queue."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import Heartbeat
from gaitstream.bus.queue import Producer
from gaitstream.errors import SetupError
from gaitstream.extraction.files import OnProgress
from gaitstream.home import default_config
from gaitstream.processes import INTERRUPTED
from gaitstream.settings.following import POLL_S, Following
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source
from gaitstream.workers.ingest.courier import Courier
from gaitstream.workers.ingest.files import FileQueuer
from gaitstream.workers.ingest.preview import Previews
from gaitstream.workers.ingest.readers import WIND_UP_S, Readers
from gaitstream.workers.roster import Part, Roster


def ingest(
    sources: Sequence[Source],
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    on_progress: OnProgress | None = None,
    part: Part | None = None,
) -> int:
    """Queue the walks of all sources, until `stop` or, with no live camera, the last file's end.

    `on_progress` is told the share of the files that is done. Return the exit status: 1 if a file
    was unreadable or damaged. The cameras follow the config file: see `Roster` for `part`.
    """
    files = [source for source in sources if source.kind != "live"]
    roster = Roster(sources, settings, part)
    config = Following(settings, settings.config_file or default_config(), roster.cameras)
    heartbeat = Heartbeat.of_worker(bus, "ingest", lambda: {"problem": config.refusal})
    with heartbeat.in_background(), Producer(bus, settings) as producer:
        queuer = FileQueuer(settings, bus, producer, stop)
        if files and len(files) == len(sources):
            status = queuer.queue(files, on_progress)
            return INTERRUPTED if stop.is_set() else status
        with Courier(bus, producer) as courier, _cameras(roster, config, bus, courier):
            status = queuer.queue(files, on_progress)
            stop.wait()
    return status


@contextmanager
def _cameras(roster: Roster, config: Following, bus: Bus, courier: Courier) -> Iterator[None]:
    previews, stop = Previews(bus), threading.Event()
    readers = Readers(courier, previews)

    def follow() -> None:
        applied = None
        while not stop.is_set():
            if (settings := config.refresh()) is not applied:
                with suppress(SetupError):  # Such as a password file that has just gone.
                    readers.read(roster.cameras(settings), settings)
                    applied = settings
            stop.wait(POLL_S)
        readers.close()

    threads = [
        threading.Thread(target=follow),
        threading.Thread(target=previews.run, args=(stop,), daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        with Heartbeat(bus, "camera", readers.facts).in_background():
            yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(2 * WIND_UP_S)
