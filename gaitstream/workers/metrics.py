"""A snapshot in Prometheus's text format. The totals live in Redis, so one scrape covers a site."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from gaitstream.workers.health import Health

CONTENT_TYPE = CONTENT_TYPE_LATEST


def exposition(state: Health) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Site(state))
    return generate_latest(registry)


class _Site(Collector):
    def __init__(self, state: Health) -> None:
        self._state = state

    def collect(self) -> Iterator[Metric]:
        for name, meaning, value in _gauges(self._state):
            yield GaugeMetricFamily(f"gaitstream_{name}", meaning, value)
        for name, meaning, value in _counters(self._state):
            yield CounterMetricFamily(f"gaitstream_{name}", meaning, value)
        yield from _labelled(self._state)


def _gauges(state: Health) -> Iterator[tuple[str, str, float]]:
    queue = state["queue"]
    yield "healthy", "1 if `status` finds no problem.", state["healthy"]
    yield "backlog_messages", "Messages queued or pending.", queue["backlog"]
    yield "backlog_age_seconds", "How long the oldest message has waited.", queue["oldest_s"]
    yield "set_aside_messages", "Messages held for replay.", state["set_aside"]["held"]
    yield "open_walks", "Tracks with no final event yet.", state["walks"]["open"]
    yield "enrolled_people", "People in the published model.", state["model"]["people"]


def _counters(state: Health) -> Iterator[tuple[str, str, float]]:
    queue, walks = state["queue"], state["walks"]
    yield "messages_produced", "Messages offered to the queue.", queue["produced"]
    yield "messages_processed", "Messages judged.", queue["processed"]
    yield "messages_dropped", "Messages that will never be judged.", queue["dropped"]
    yield "messages_set_aside", "Messages that could not be processed.", queue["set_aside"]
    yield "messages_reclaimed", "Messages taken over from a silent worker.", queue["reclaimed"]
    yield "walks_ended", "Final events.", walks["ended"]
    yield "walks_unknown", "Final events with no name.", walks["unknown"]
    yield "walks_swept", "Tracks that the sweep had to end.", walks["swept"]


def _labelled(state: Health) -> Iterator[Metric]:
    roles = Counter(dict.fromkeys(("ingest", "recognize", "deliver"), 0))
    roles.update(worker["role"] for worker in state["workers"])
    yield _family(GaugeMetricFamily, "workers", "Live workers.", "role", roles)
    misses = state["walks"]["missed"]
    yield _family(CounterMetricFamily, "walks_missed", "No usable gait.", "reason", misses)
    missed = state["events"]["missed"]
    yield _family(CounterMetricFamily, "events_missed", "Trimmed unread.", "subscriber", missed)
    behind = {each["name"]: each["behind"] for each in state["subscribers"]}
    yield _family(GaugeMetricFamily, "subscriber_lag_events", "Unfinished.", "subscriber", behind)
    waited = {each["name"]: each["waited_s"] for each in state["subscribers"]}
    yield _family(
        GaugeMetricFamily, "subscriber_lag_seconds", "Oldest's age.", "subscriber", waited
    )
    cameras = {camera["name"]: camera for camera in state["cameras"]}
    up = {name: camera["status"] in ("up", "poor") for name, camera in cameras.items()}
    yield _family(GaugeMetricFamily, "camera_up", "1 if frames arrive.", "camera", up)
    fps = {name: camera["fps"] for name, camera in cameras.items()}
    yield _family(GaugeMetricFamily, "camera_fps", "Frames a second.", "camera", fps)
    dropped = {name: camera["dropped"] for name, camera in cameras.items()}
    yield _family(CounterMetricFamily, "camera_frames_dropped", "Late frames.", "camera", dropped)
    walked = {
        name: datetime.fromisoformat(camera["last_walk_at"]).timestamp()
        for name, camera in cameras.items()
        if camera["last_walk_at"]
    }
    yield _family(GaugeMetricFamily, "camera_last_walk_seconds", "Unix time.", "camera", walked)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    label: str,
    values: Mapping[str, float],
) -> Metric:
    family = kind(f"gaitstream_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
