"""The state of cameras, queue and workers at one instant, as a JSON-able value."""

import json
from collections.abc import Iterator
from typing import Any

from typing_extensions import TypedDict

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import SILENT_S

SHOWN_ASIDE = 5
"""The newest set-aside messages, whose reasons are listed."""
STOPPED = "its ingest worker has stopped"


class CameraStatus(TypedDict):
    name: str
    status: str
    """starting, up, poor or down; or silent, when its ingest worker has died or stopped."""
    reason: str | None
    fps: float
    last_walk_at: str | None
    walks: int
    dropped: int
    """Frames that were dropped since processing fell behind."""
    delay_s: float
    seen_s: float
    """Seconds since its last heartbeat."""


class WorkerStatus(TypedDict):
    name: str
    role: str
    """run, ingest, recognize or deliver."""
    problem: str | None
    """All of `problems` in one line."""
    problems: list[str]
    """Each with its next step."""
    model: str | None
    processed: int | None
    seen_s: float


class QueueStatus(TypedDict):
    """produced = processed + dropped + set_aside + backlog, at every instant."""

    backlog: int
    """Messages that are queued or pending."""
    pending: int
    oldest_s: float
    produced: int
    processed: int
    dropped: int
    set_aside: int
    reclaimed: int


class AsideMessage(TypedDict):
    id: str
    track: str
    reason: str


class AsideStatus(TypedDict):
    held: int
    expired: int
    """Deleted without a replay: too old, too many, erased or discarded."""
    newest: list[AsideMessage]


class ModelStatus(TypedDict):
    version: str | None
    people: int
    fault: str | None


class WalksStatus(TypedDict):
    open: int
    ended: int
    swept: int
    unknown: int
    unknown_share: float | None
    missed: dict[str, int]
    """For each reason, people who passed and gave no usable gait."""


class EventsStatus(TypedDict):
    held: int
    missed: dict[str, int]
    """For each subscriber, events that were trimmed before it had finished with them."""


class SubscriberStatus(TypedDict):
    name: str
    """Its consumer group."""
    behind: int
    """Events that it has not finished with. Over 1,000, it may be too low."""
    waited_s: float
    """How long the oldest of them has waited."""
    fed: bool
    """It is a sink of the running delivery worker, and not a program that reads for itself."""


class Snapshot(TypedDict):
    """Totals count from when Redis was last empty."""

    redis: str
    cameras: list[CameraStatus]
    workers: list[WorkerStatus]
    queue: QueueStatus
    set_aside: AsideStatus
    model: ModelStatus
    walks: WalksStatus
    events: EventsStatus
    subscribers: list[SubscriberStatus]


def snapshot(bus: Bus) -> Snapshot:
    """Return the site's state. The queue's figures come from one atomic step, so they agree."""
    now_ms, queue, sizes, aside, model, totals, beats = _text(bus.script("snapshot", SHOWN_ASIDE))
    counts = {name: int(value) for name, value in _pairs(totals)}
    ended, unknown = counts.get("ended", 0), counts.get("unknown", 0)
    workers = [beat for beat in _beats(beats, "worker", now_ms) if beat[1] < SILENT_S]
    cameras = {beat[0]: _camera(*beat) for beat in _beats(beats, "camera", now_ms)}
    for _, _, facts in workers:
        for name in set(facts.get("cameras", ())) - cameras.keys():
            cameras[name] = _camera(name, SILENT_S, {})
    fed = {sink for _, _, facts in workers for sink in facts.get("sinks", ())}
    return Snapshot(
        redis=bus.address,
        cameras=[cameras[name] for name in sorted(cameras)],
        workers=[_worker(*beat) for beat in workers],
        queue=QueueStatus(
            backlog=queue[0],
            pending=queue[1],
            oldest_s=max(queue[2], 0) / 1000,
            produced=counts.get("produced", 0),
            processed=counts.get("processed", 0),
            dropped=counts.get("dropped", 0),
            set_aside=counts.get("set_aside", 0),
            reclaimed=counts.get("reclaimed", 0),
        ),
        set_aside=AsideStatus(
            held=sizes[1],
            expired=counts.get("aside_expired", 0),
            newest=[AsideMessage(id=id_, track=track, reason=why) for id_, track, why in aside],
        ),
        model=ModelStatus(version=model[0], people=int(model[1] or 0), fault=model[2]),
        walks=WalksStatus(
            open=sizes[0],
            ended=ended,
            swept=counts.get("swept", 0),
            unknown=unknown,
            unknown_share=unknown / ended if ended else None,
            missed=_labelled(counts, "misses:"),
        ),
        events=EventsStatus(held=sizes[2], missed=_labelled(counts, "missed:")),
        subscribers=[
            SubscriberStatus(name=name, behind=behind, waited_s=waited_s, fed=name in fed)
            for name, behind, waited_s in _lags(bus, "+")
        ],
    )


def unfinished(bus: Bus, up_to: str) -> dict[str, int]:
    """Map each subscriber to how many events it has yet to finish with, up to a position."""
    return {name: behind for name, behind, _ in _lags(bus, up_to)}


def _lags(bus: Bus, up_to: str) -> list[tuple[str, int, float]]:
    found = _text(bus.script("subscribers", up_to))
    return sorted((name, behind, max(waited_ms, 0) / 1000) for name, behind, waited_ms in found)


def _camera(name: str, seen_s: float, facts: dict[str, Any]) -> CameraStatus:
    if seen_s >= SILENT_S:
        facts |= {"status": "silent", "reason": STOPPED, "fps": 0.0}
    return CameraStatus(
        name=name,
        status=facts.get("status", "up"),
        reason=facts.get("reason"),
        fps=facts.get("fps", 0.0),
        last_walk_at=facts.get("last_walk_at"),
        walks=facts.get("walks", 0),
        dropped=facts.get("dropped", 0),
        delay_s=facts.get("delay_s", 0.0),
        seen_s=seen_s,
    )


def _worker(name: str, seen_s: float, facts: dict[str, Any]) -> WorkerStatus:
    problems = facts.get("problems") or ([facts["problem"]] if facts.get("problem") else [])
    return WorkerStatus(
        name=name,
        role=facts.get("role", ""),
        problem=" ".join(problems) or None,
        problems=problems,
        model=facts.get("model"),
        processed=facts.get("processed"),
        seen_s=seen_s,
    )


def _beats(beats: list[str], kind: str, now_ms: int) -> Iterator[tuple[str, float, Any]]:
    for key, beat in sorted(_pairs(beats)):
        if key.startswith(f"{kind}:"):
            at_ms, _, facts = beat.partition(" ")
            yield key.partition(":")[2], max(now_ms - int(at_ms), 0) / 1000, json.loads(facts)


def _labelled(counts: dict[str, int], prefix: str) -> dict[str, int]:
    return {key.partition(":")[2]: n for key, n in counts.items() if key.startswith(prefix)}


def _pairs(flat: list[str]) -> Iterator[tuple[str, str]]:
    return zip(flat[::2], flat[1::2], strict=True)


def _text(reply: Any) -> Any:
    if isinstance(reply, list):
        return [_text(part) for part in reply]
    return reply.decode(errors="replace") if isinstance(reply, bytes) else reply


def is_delivering(state: Snapshot) -> bool:
    """Say whether a delivery worker is tending the gallery."""
    return any(worker["role"] == "deliver" for worker in state["workers"])
