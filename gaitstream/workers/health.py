"""What is wrong with a site, if anything. Imports nothing heavy."""

from collections.abc import Iterator

from gaitstream.bus.connection import Bus
from gaitstream.bus.heartbeat import local_prefix
from gaitstream.bus.snapshot import Snapshot, snapshot

LATE_S = 60.0
"""A message that has waited this long shows that recognition is not keeping up."""


FULL_SHARE = 0.95
"""Of `maxmemory`. Use hovers about the limit, since clients' buffers count too."""


class Health(Snapshot):
    """Totals count from when Redis was last empty."""

    healthy: bool
    problems: list[str]


def check_health(bus: Bus) -> Health:
    state = snapshot(bus)
    problems = [*_problems(state, bus.settings.queue_size), *_memory_problems(bus)]
    return {"healthy": not problems, "problems": problems, **state}


def only_local(state: Snapshot, role: str) -> Health:
    """Return the snapshot with one question for its health: is this machine's worker alive?"""
    alive = any(worker["name"].startswith(local_prefix(role)) for worker in state["workers"])
    problems = [] if alive else [f"No {role} worker is running on this machine."]
    return {**state, "healthy": alive, "problems": problems}


def _problems(state: Snapshot, queue_size: int) -> Iterator[str]:
    queue, model = state["queue"], state["model"]
    if model["version"] is None:
        damage = f" The last was damaged: {model['fault']}." if model["fault"] else ""
        yield f"No model is published. Start `gaitstream worker deliver` or `run`.{damage}"
    if not any(worker["role"] == "recognize" for worker in state["workers"]):
        yield "No recognition worker is running."
    if queue["backlog"] >= queue_size:
        yield "The queue is full: files wait, and live cameras drop walks."
    elif queue["oldest_s"] > LATE_S:
        yield f"The oldest message has waited {queue['oldest_s']:.0f} s. Add recognition workers."
    if held := state["set_aside"]["held"]:
        yield f"Messages set aside: {held}. Mend the cause, then run `gaitstream replay`."
    for worker in state["workers"]:
        if worker["problem"]:
            yield f"{worker['name']}: {worker['problem'].rstrip('.')}."
    for camera in state["cameras"]:
        if camera["status"] not in ("starting", "up"):
            why = f": {camera['reason'].rstrip('.')}" if camera["reason"] else ""
            yield f"Camera {camera['name']} is {camera['status']}{why}."


def _memory_problems(bus: Bus) -> Iterator[str]:
    memory = bus.memory()
    if limit := memory.get("maxmemory"):
        if memory["maxmemory_policy"].startswith("allkeys"):
            yield "Redis may evict the queue. Set its maxmemory-policy to noeviction."
        elif memory["used_memory"] >= FULL_SHARE * limit:
            yield "Redis is at its maxmemory, so ingest has to wait. Raise the limit."
