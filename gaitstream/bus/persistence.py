"""The server's files on disk, which keep what was deleted until they are written afresh."""

import time
from contextlib import suppress
from typing import Any

from redis import RedisCluster, ResponseError
from redis.exceptions import NoPermissionError

from gaitstream.bus.connection import Bus
from gaitstream.errors import SetupError

POLL_S = 0.02
_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


def rewrite_files(bus: Bus) -> bool:
    """Have the server write its append-only file and its snapshot afresh, and wait until it has.

    Return False if it does not allow that, as a managed one may not.
    """
    node = bus.redis
    if isinstance(node, RedisCluster):
        node = bus.redis.get_redis_connection(bus.redis.get_node_from_key(bus.keys.events))
    try:
        state = _when_idle(node)  # A rewrite that is under way began before the erasure.
        if state["aof_enabled"]:
            node.bgrewriteaof()
            _check(_when_idle(node)["aof_last_bgrewrite_status"], "append-only file")
        if _takes_snapshots(node, state):
            node.bgsave()
            _check(_when_idle(node)["rdb_last_bgsave_status"], "snapshot")
    except ResponseError as error:
        # A command that is renamed away has no code of its own, but then the server lacks it.
        if isinstance(error, NoPermissionError) or not _has_commands(node):
            return False
        raise
    return True


def _has_commands(node: Any) -> bool:
    with suppress(ResponseError):
        listed = node.execute_command("COMMAND LIST")
        return {b"info", b"bgrewriteaof", b"bgsave"} <= set(listed)
    return False


def _takes_snapshots(node: Any, state: dict[str, Any]) -> bool:
    with suppress(ResponseError):
        return bool(state["rdb_saves"] or node.config_get("save")["save"])
    return True


def _when_idle(node: Any) -> dict[str, Any]:
    while True:
        state: dict[str, Any] = node.info("persistence")
        if not any(state[flag] for flag in _BUSY):
            return state
        time.sleep(POLL_S)


def _check(status: str, file: str) -> None:
    if status != "ok":
        raise SetupError(f"Redis could not rewrite its {file}. Is its disk full?")
