"""What is wrong with a site, if anything, and what to do about it. Imports nothing heavy."""

from collections.abc import Iterator

from gaitstream.bus import preview
from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import local_prefix
from gaitstream.bus.snapshot import Snapshot, snapshot
from gaitstream.text import count

LATE_S = 60.0
"""A message that has waited this long shows that recognition is not keeping up."""
SINK_LATE_S = 10.0
"""A sink takes an event within a moment, so one that has waited this long is held up."""
FULL_SHARE = 0.95
"""Of `maxmemory`. Use hovers about the limit, since clients' buffers count too."""

CAMERA_STEPS = {
    "down": "Check its power, its network and its source in the config",
    "poor": "See what it sees with `gaitstream inspect`",
    "silent": "Start or restart the worker that reads it, or take it out of the config",
}
SINK_STEPS = {
    "history": "Check the state folder's disk, or restart the service",
    "mqtt": "Check the broker, or restart the service",
    "frigate": "Check that Frigate answers quickly, or restart the service",
}
WEBHOOK_STEP = "Check that the receiver answers quickly, or send it fewer types of event"


class Health(Snapshot):
    """Totals count from when Redis was last empty."""

    healthy: bool
    problems: list[str]
    """Each says what is wrong, then the next step."""


def check_health(bus: Bus) -> Health:
    state = snapshot(bus)
    problems = [
        *_disk_problems(bus),
        *_recognition_problems(state, bus.settings.queue_size),
        *_worker_problems(state),
        *_delivery_problems(state),
        *_camera_problems(state),
        *filter(None, [preview.refusal(bus)]),
        *_memory_problems(bus),
    ]
    return {"healthy": not problems, "problems": list(dict.fromkeys(problems)), **state}


def only_local(state: Snapshot, role: str) -> Health:
    """Return the snapshot with one question for its health: is this machine's worker alive?"""
    alive = any(worker["name"].startswith(local_prefix(role)) for worker in state["workers"])
    problem = f"No {role} worker is running on this machine. {_start(role)}"
    return {**state, "healthy": alive, "problems": [] if alive else [problem]}


def _start(role: str) -> str:
    return f"Start or restart `gaitstream run` or `gaitstream worker {role}`."


def _runs(state: Snapshot, role: str) -> bool:
    return any(worker["role"] == role for worker in state["workers"])


def _recognition_problems(state: Snapshot, queue_size: int) -> Iterator[str]:
    queue, model = state["queue"], state["model"]
    if model["version"] is None:
        damage = f" The last was damaged: {model['fault']}." if model["fault"] else ""
        fitting = "Wait for the delivery worker to fit one, or see its log."
        step = fitting if _runs(state, "deliver") else _start("deliver")
        yield f"No model is published.{damage} {step}"
    if not _runs(state, "recognize"):
        yield f"No recognition worker is running. {_start('recognize')}"
    more = "Add recognition workers, or restart those that there are."
    if queue["backlog"] >= queue_size:
        yield f"The queue is full: files wait, and live cameras drop walks. {more}"
    elif queue["oldest_s"] > LATE_S:
        yield f"The oldest message has waited {queue['oldest_s']:.0f} s. {more}"
    if held := state["set_aside"]["held"]:
        yield f"Messages set aside: {held}. Mend the cause, then run `gaitstream replay`."


def _worker_problems(state: Snapshot) -> Iterator[str]:
    # A site has one delivery worker, so its name would add nothing.
    sites = [p for each in state["workers"] if each["role"] == "deliver" for p in each["problems"]]
    for worker in state["workers"]:
        for problem in worker["problems"]:
            who = "" if problem in sites else f"{worker['name']}: "
            yield f"{who}{problem.rstrip('.')}."


def _delivery_problems(state: Snapshot) -> Iterator[str]:
    if not _runs(state, "deliver"):
        yield (
            "No delivery worker is running, so no history is kept and no sink is fed. "
            + _start("deliver")
        )
    failing = [problem for worker in state["workers"] for problem in worker["problems"]]
    for sink in state["subscribers"]:
        name = sink["name"]
        explained = any(problem.startswith(f"{name}: ") for problem in failing)
        if sink["fed"] and sink["waited_s"] > SINK_LATE_S and not explained:
            yield (
                f"{name} is {count(sink['behind'], 'event')} behind, and the oldest has waited "
                f"{sink['waited_s']:,.0f} s. {SINK_STEPS.get(name, WEBHOOK_STEP)}."
            )


def _camera_problems(state: Snapshot) -> Iterator[str]:
    for camera in state["cameras"]:
        if step := CAMERA_STEPS.get(camera["status"]):
            why = f": {camera['reason'].rstrip('.')}" if camera["reason"] else ""
            yield f"Camera {camera['name']} is {camera['status']}{why}. {step}."


def _disk_problems(bus: Bus) -> Iterator[str]:
    """First, since such a server refuses heartbeats too, and every worker then looks dead."""
    if bus.info("persistence").get("aof_last_write_status", "ok") != "ok":
        yield "Redis cannot write to its disk, so it refuses all work. Free some space there."


def _memory_problems(bus: Bus) -> Iterator[str]:
    memory = bus.info("memory")
    if limit := memory.get("maxmemory"):
        if memory["maxmemory_policy"].startswith("allkeys"):
            yield "Redis may evict the queue. Set its maxmemory-policy to noeviction."
        elif memory["used_memory"] >= FULL_SHARE * limit:
            yield "Redis is at its maxmemory, so ingest has to wait. Raise the limit."
