"""`run`: the whole pipeline on one machine, each worker in a process of its own."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from math import ceil

from gaitstream.bus.aside import count_own
from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.bus.heartbeat import Heartbeat, forget_cameras
from gaitstream.bus.queue import has_open_tracks
from gaitstream.bus.server import Broker
from gaitstream.bus.subscriber import Subscription
from gaitstream.enrolment.models import EMPTY_GALLERY
from gaitstream.errors import GaitstreamError, SetupError
from gaitstream.events import Event
from gaitstream.gallery import people, site
from gaitstream.gallery.site import ServiceLock
from gaitstream.gallery.store import Gallery
from gaitstream.home import default_config
from gaitstream.processes import INTERRUPTED, Child, cores, ending, stop_all
from gaitstream.settings.following import Following
from gaitstream.settings.root import Settings
from gaitstream.supervisor import service
from gaitstream.supervisor.child import start_worker
from gaitstream.supervisor.claims import claim_cameras
from gaitstream.supervisor.delivery import Delivery
from gaitstream.supervisor.follower import Follower
from gaitstream.video.source import Source, all_cameras, sources_from
from gaitstream.workers.deliver import sink_pumps
from gaitstream.workers.roster import Part, Roster
from gaitstream.workers.startup import start_service

log = logging.getLogger(__name__)

TICK_S = 0.1
CAMERAS_PER_PROCESS = 16
"""Busy cameras that threads can serve before they queue for the interpreter."""
WIND_DOWN_S = 5.0
"""How long a stopping `run` waits for the final events of walks that were under way."""
HOPELESS_CRASHES = 5
"""With only files to read, a worker that fails this often in a row ends the run."""


def run(
    arguments: Sequence[str],
    settings: Settings,
    on_event: Callable[[Event], None],
    stop: threading.Event,
    *,
    workers: int = 1,
    serve: bool = False,
    on_progress: Callable[[float], None] = lambda _: None,
    on_finished: Callable[[], None] = lambda: None,
) -> int:
    """Supervise until `stop` is set, and return the exit status.

    With files only, pass on just their events, call `on_finished` after the last, and return then
    unless `serve` keeps the dashboard up. `on_event` is called from another thread.
    """
    empty = serve and not arguments and not all_cameras(settings)  # The dashboard will add cameras.
    sources = [] if empty else sources_from(arguments, settings)
    live = empty or any(source.kind == "live" for source in sources)
    with Gallery.open() as gallery:
        if not people.names(gallery):
            if not live:
                raise SetupError(EMPTY_GALLERY)
            how = "in the dashboard" if serve else "with `gaitstream enroll`"
            log.warning("The gallery is empty, so all are unknown until you enrol someone %s", how)
    with claim_cameras(sources), ExitStack() as cleanup:
        lock = cleanup.enter_context(service.lock_for(settings, lasting=live or serve))
        if not service.wait_for_turn(lock, stop, joiner=settings):
            return 0 if live else INTERRUPTED
        shared = settings if lock.held else service.client_settings(settings)
        broker = cleanup.enter_context(service.broker_for(lock, shared, live=live))
        pipeline = _Pipeline(broker, shared, stop, on_progress, arguments, sources)
        cleanup.callback(pipeline.stop_outputs)
        if live and lock.held and (serve or not arguments):
            pipeline.take_on_added_cameras(cleanup)
        pipeline.serve_site_when_free(lock, settings)
        events = Subscription(broker.bus, own_only=not live)
        with Follower(events, on_event) as follower:
            try:
                pipeline.start(workers, serve)
                finished = pipeline.watch(lambda: follower.error or pipeline.finished())
            finally:
                pipeline.stop_inputs()
        if not live and not finished:
            return INTERRUPTED
        if events.overtaken:
            log.error("The output fell a whole stream behind, so it may lack some events")
        status = max(pipeline.status(), int(events.overtaken))
        on_finished()
        status = max(status, pipeline.deliver())
        if serve and not live:
            pipeline.watch(lambda: False)
        return status


class _Pipeline:
    def __init__(
        self,
        broker: Broker,
        settings: Settings,
        stop: threading.Event,
        on_progress: Callable[[float], None],
        arguments: Sequence[str],
        sources: Sequence[Source],
    ) -> None:
        self._broker, self._bus = broker, broker.bus
        self._settings = settings.with_redis(url=broker.url)
        self._stop, self._on_progress = stop, on_progress
        self._sources = sources
        self._arguments = arguments or [source.camera for source in sources]
        """By name, since Frigate may list other cameras by the time that a child restarts."""
        self._shares = [index for index, source in enumerate(sources) if source.kind == "live"]
        self._live = bool(self._shares or not sources)
        self._config: Following | None = None
        self._files: list[Child] = []
        """Never started again, since that would report their walks twice."""
        self._cameras: list[Child] = []
        self._recognisers: list[Child] = []
        self._outputs: list[Child] = []
        self._heartbeat = Heartbeat.of_worker(self._bus, "run")
        self._successor: tuple[ServiceLock, Settings] | None = None

    def take_on_added_cameras(self, cleanup: ExitStack) -> None:
        """Have the workers read cameras that are added to the config file, and claim those."""

        def claim(changed: Settings) -> None:
            added = Roster((), self._settings, Part()).cameras(changed)
            cleanup.enter_context(claim_cameras(added))

        path = self._settings.config_file or default_config()
        self._config = Following(self._settings, path, claim)

    def serve_site_when_free(self, lock: ServiceLock, own: Settings) -> None:
        """Become the site's service, with `own` settings: now, or once the present one ends."""
        self._successor = lock, own
        if not lock.try_acquire():
            return
        self._successor = None
        with Gallery.open() as gallery:
            site.record(gallery, own)
        own = own.with_redis(url=self._broker.url, prefix=self._bus.settings.prefix)
        # New sinks get their place, and the workers their model, before there can be any event.
        start_service(own, self._bus, self._stop, self._broker.tend)
        with suppress(*BUS_ERRORS):
            sink_pumps(own, self._bus)
            if self._bus.private:  # Those of a run that was killed would be silent for a day.
                forget_cameras(self._bus)
        job = (
            own,
            self._bus.origin,
            self._arguments,
            self._shares,
            Part() if self._config else None,
        )
        self._outputs.append(start_worker("deliver", *job))

    def start(self, workers: int, serve: bool) -> None:
        job, arguments, cameras = (self._settings, self._bus.origin), self._arguments, self._shares
        files = [index for index, source in enumerate(self._sources) if source.kind != "live"]
        if files:
            self._files.append(start_worker("ingest", *job, arguments, files))
        shares = min(ceil(len(cameras) / CAMERAS_PER_PROCESS), cores()) or int(self._live)
        for first in range(shares):
            part = Part(first, shares) if self._config else None
            self._cameras.append(
                start_worker("ingest", *job, arguments, cameras[first::shares], part)
            )
        for _ in range(workers):
            self._recognisers.append(start_worker("recognize", *job))
        if serve:
            self._outputs.append(start_worker("serve", *job))

    def watch(self, done: Callable[[], object]) -> bool:
        """Keep everything running. Return True once `done()`, and False once stopped."""
        while not self._stop.wait(TICK_S):
            self._broker.tend()
            if self._config:
                self._config.refresh()
            if self._successor:
                self.serve_site_when_free(*self._successor)
            for child in (*self._cameras, *self._recognisers, *self._outputs):
                self._tend(child)
            for child in self._files:
                child.kill_if_frozen(heard=bool(printed := child.output()))
                if shares := printed.split():
                    self._on_progress(float(shares[-1]))
            with suppress(*BUS_ERRORS):  # The workers report an outage.
                self._heartbeat.beat_if_due()
                if done():
                    return True
        return False

    def finished(self) -> bool:
        """Return whether there are only files, and their last event is in the stream."""
        reading = any(child.status is None for child in self._files)
        if reading or self._live or has_open_tracks(self._bus):
            return False
        self._heartbeat.beat()
        return True

    def deliver(self) -> int:
        """Wait for the sinks, and return the exit status that they have earned.

        Live cameras end with a request to stop, so only a queue in memory is waited for then.
        """
        delivery = Delivery(self._bus)
        if not self._live:
            if not self.watch(delivery.settled):
                return self._report(delivery) and INTERRUPTED
        elif delivery.volatile and not self._successor:
            deadline = time.monotonic() + WIND_DOWN_S
            while not delivery.settled() and time.monotonic() < deadline:
                time.sleep(TICK_S)
        else:
            return 0
        return self._report(delivery)

    def _report(self, delivery: Delivery) -> int:
        with suppress(*BUS_ERRORS):
            for line in (lines := delivery.undelivered()):
                log.error("%s", line)
            return int(bool(lines))
        return 1

    def status(self) -> int:
        """Return the exit status that the files have earned."""
        status = (self._files[0].status or 0) if self._files else 0
        if status < 0:
            log.error("The ingest worker %s, so some walks are missing", ending(status))
        if self._live:
            return int(status not in (0, INTERRUPTED))
        if emptied := self._heartbeat.redis_was_emptied:
            log.error("Redis lost its data during the run, so some walks may be missing")
        aside = 0
        with suppress(*BUS_ERRORS):
            aside = count_own(self._bus)
        if aside:
            log.error("%d messages were set aside. `gaitstream status` gives the reasons", aside)
        return status if status > 0 else int(status < 0 or emptied or aside > 0)

    def stop_inputs(self) -> None:
        """End the tracks that are in view, and give their final events a moment."""
        stop_all([*self._files, *self._cameras])
        deadline = time.monotonic() + WIND_DOWN_S
        with suppress(*BUS_ERRORS):
            while has_open_tracks(self._bus) and time.monotonic() < deadline:
                time.sleep(TICK_S)

    def stop_outputs(self) -> None:
        stop_all([*self._recognisers, *self._outputs])
        self._heartbeat.leave()

    def _tend(self, child: Child) -> None:
        if child.status == SetupError.exit_status and not child.crashes:
            raise SetupError(f"{child.name} could not start, so the others were stopped.")
        child.kill_if_frozen(heard=bool(child.output()))
        child.revive()
        failing = (child.status or 0) > 0  # As against being killed from outside.
        if failing and not self._live and child.crashes >= HOPELESS_CRASHES:
            raise GaitstreamError(f"{child.name} keeps dying, so the others were stopped.")
