"""A snapshot as lines for a terminal."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from gaitstream.bus.snapshot import CameraStatus, SubscriberStatus, WorkerStatus
from gaitstream.cli.tables import table_text
from gaitstream.workers.health import Health


def status_lines(state: Health) -> Iterator[str]:
    yield table_text(None, _totals(state))
    cameras, workers = _cameras(state["cameras"]), _workers(state["workers"])
    for rows in (cameras, workers, _subscribers(state["subscribers"])):
        if len(rows) > 1:
            yield ""
            yield table_text(None, rows)
    yield ""
    yield from state["problems"] or ["Healthy."]


def _totals(state: Health) -> Iterator[tuple[str, str]]:
    model, queue, walks = state["model"], state["queue"], state["walks"]
    yield "Redis", state["redis"]
    yield (
        "Model",
        f"{model['version']}, {model['people']:,} enrolled" if model["version"] else "none",
    )
    waited = f" (the oldest for {queue['oldest_s']:.1f} s)" if queue["backlog"] else ""
    totals = f"{queue['processed']:,} processed, {queue['dropped']:,} dropped"
    yield "Queue", f"{queue['backlog']:,} waiting{waited}, {totals}"
    share = "" if walks["unknown_share"] is None else f", {walks['unknown_share']:.0%} unknown"
    misses = f", {sum(walks['missed'].values()):,} missed" if walks["missed"] else ""
    yield "Walks", f"{walks['ended']:,} ended{share}{misses}, {walks['open']:,} under way"
    yield "Set aside", f"{state['set_aside']['held']:,}"
    for message in state["set_aside"]["newest"]:
        yield "", f"{message['id']} {message['reason']}"
    for subscriber, missed in state["events"]["missed"].items():
        yield "Missed", f"{missed:,} events were trimmed before {subscriber} read them"


def _cameras(cameras: Sequence[CameraStatus]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Camera", "Status", "Frames/s", "Last walk")]
    for camera in cameras:
        at = camera["last_walk_at"]
        last = f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M:%S}" if at else "none"
        rows.append((camera["name"], camera["status"], f"{camera['fps']:.1f}", last))
    return rows


def _subscribers(subscribers: Sequence[SubscriberStatus]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Subscriber", "Behind", "Oldest")]
    for each in subscribers:
        waited = f"{each['waited_s']:,.0f} s" if each["behind"] else ""
        rows.append((each["name"], f"{each['behind']:,}", waited))
    return rows


def _workers(workers: Sequence[WorkerStatus]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Worker", "Seen", "Messages", "Model")]
    for worker in workers:
        processed = "" if worker["processed"] is None else f"{worker['processed']:,}"
        rows.append(
            (worker["name"], f"{worker['seen_s']:.0f} s ago", processed, worker["model"] or "")
        )
    return rows
