"""The recognition worker: messages in, events out. It holds a model and nothing else."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from gaitstream.bus.connection import Bus
from gaitstream.bus.consumer import Consumer, Message, Outcome
from gaitstream.bus.erased_names import ErasedNames
from gaitstream.bus.heartbeat import Facts, Heartbeat, worker_name
from gaitstream.bus.models import NamedModel, fetch_model, published_version
from gaitstream.bus.outage import Outage
from gaitstream.gait.packing import FormatError, NewerFormatError
from gaitstream.settings.root import Settings
from gaitstream.workers.verdicts import judge

log = logging.getLogger(__name__)

UPKEEP_S = 1.0
"""Between heartbeats, and between sweeps."""
MODEL_POLL_S = 0.1
"""How often a worker with no model looks for one."""
TRIES = 3
"""For a message that raises. More than one, since memory can run short for a moment."""

NO_MODEL = "no model is published"


def recognize(
    settings: Settings,
    bus: Bus,
    stop: threading.Event,
    *,
    drain: bool = False,
    on_turn: Callable[[], object] = lambda: None,
) -> None:
    """Work until `stop` is set or, with `drain`, until nothing is queued or pending.

    `on_turn` is called at each turn of the loop, with or without Redis, as a sign of life.
    """
    worker = Worker(settings, bus, stop)
    outage = Outage("Recognition", stop)
    while not stop.is_set():
        on_turn()
        with outage:
            if worker.step():
                continue
            if drain and not worker.consumer.backlog():
                break
            worker.wait()
    worker.heartbeat.leave()


class Worker:
    def __init__(self, settings: Settings, bus: Bus, stop: threading.Event) -> None:
        self.name = worker_name("recognize")
        self.heartbeat = Heartbeat(bus, "worker", lambda: {self.name: self._facts()})
        self.consumer = Consumer(bus, settings, self.name)
        self._bus = bus
        self._stop = stop
        self._model: NamedModel | None = None
        self._erased: ErasedNames
        self._too_new: str | None = None
        self._problem: str | None = None
        self._held: list[Message] = []
        """Kept through an outage or a change of model, so that none waits to be reclaimed."""
        self._processed = 0
        self._upkeep_due = 0.0

    def step(self) -> bool:
        """Settle one batch or drop an outdated model. Return False if there was nothing to do."""
        model = self._model = self._model or self._load()
        self._upkeep()
        if model is None:
            return False
        taken = self._held or self.consumer.take(model.version)
        if taken == []:
            return False
        if taken is not None:
            self._held = taken
            if self.consumer.settle(model.version, self._outcomes(model, taken)):
                self._processed += len(taken)
                self._held = []
                return True
        self._model = None
        return True

    def wait(self) -> None:
        if self._model is None:
            self._stop.wait(MODEL_POLL_S)
        else:
            self.consumer.wait()

    def _outcomes(self, model: NamedModel, messages: Sequence[Message]) -> list[Outcome]:
        with suppress(Exception):  # Whatever it was, it comes again below, from its own message.
            return _judge(model, messages, self._erased)
        return [outcome for message in messages for outcome in self._alone(model, message)]

    def _alone(self, model: NamedModel, message: Message) -> list[Outcome]:
        for _ in range(TRIES):
            try:
                return _judge(model, [message], self._erased)
            except FormatError as error:
                reason = (
                    f"{'newer' if isinstance(error, NewerFormatError) else 'malformed'}: {error}"
                )
                break
            except Exception as error:
                log.debug("Message %s failed", message.id.decode(), exc_info=True)
                reason = f"failed {TRIES} times: {type(error).__name__}: {error}"
        log.warning("Set message %s aside (%s)", message.id.decode(), reason.partition("\n")[0])
        self.consumer.set_aside(message, reason)
        return []

    def _load(self) -> NamedModel | None:
        version = published_version(self._bus)
        if version is not None and version == self._too_new:
            return None
        try:
            model = fetch_model(self._bus)
        except FormatError as error:
            self._too_new = version if isinstance(error, NewerFormatError) else None
            self._report(f"the model cannot be used: {error}", logging.ERROR)
            return None
        if model is not None:
            self._erased = ErasedNames(self._bus)  # Each erasure is followed by a new model.
            log.debug("Using model %s", model.version)
            self._problem, self._upkeep_due = None, 0.0
        elif self._problem is None:
            self._report(NO_MODEL, logging.INFO)
        return model

    def _report(self, problem: str, level: int) -> None:
        if problem != self._problem:
            log.log(level, "Recognition is waiting, with the work left queued: %s", problem)
        self._problem = problem

    def _upkeep(self) -> None:
        if time.monotonic() >= self._upkeep_due:
            self._upkeep_due = time.monotonic() + UPKEEP_S
            self.consumer.tidy()
            self.heartbeat.beat()

    def _facts(self) -> Facts:
        return {
            "role": "recognize",
            "problem": None if self._problem == NO_MODEL else self._problem,
            "model": self._model and self._model.version,
            "processed": self._processed,
        }


def _judge(model: NamedModel, messages: Sequence[Message], erased: ErasedNames) -> list[Outcome]:
    queued = [message.sighting() for message in messages]
    sightings = [
        replace(one, input=erased.redact(one.input, message.queued_ms))
        for message, one in zip(messages, queued, strict=True)
    ]
    outcomes = []
    for message, was, one, event in zip(
        messages, queued, sightings, judge(model, sightings), strict=True
    ):
        # An unknown walk from before an erasure may be that person's.
        doubtful = message.queued_ms <= erased.latest_ms and not (event and event.data.person_id)
        outcomes.append(
            Outcome.of(message, one.last, event, one.input == was.input and not doubtful)
        )
    return outcomes
