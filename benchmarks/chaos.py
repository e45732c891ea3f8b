"""What is lost, doubled or changed while workers and servers are killed."""

import argparse
import time
from collections.abc import Callable
from typing import Any

from tests.support.chaos import (
    WALKERS,
    cluster_restart,
    measure,
    one_server,
    sentinel_failover,
    worker_cut_off,
)


def main(quick: bool) -> None:
    walks, small, kills, few = (600, 300, 5, 1) if quick else (10_000, 1000, 50, 3)
    trials: dict[str, tuple[int, Callable[..., Any], dict[str, int]]] = {
        f"{kills} workers and 3 servers killed": (
            walks,
            one_server,
            {"kills": kills, "restarts": 3},
        ),
        f"Sentinel: the master and {few} workers killed": (
            small,
            sentinel_failover,
            {"kills": few},
        ),
        f"Cluster: the slot's node and {few} workers killed": (
            small,
            cluster_restart,
            {"kills": few},
        ),
        "A worker cut off and let back": (small, worker_cut_off, {}),
    }
    undisturbed = measure(WALKERS, one_server, workers=1)
    print(
        "| 4 workers | Walks | Lost | Doubled | Other verdict | Set aside | Reclaimed | Seconds |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for label, (count, arrange, options) in trials.items():
        started = time.monotonic()
        result = measure(count, arrange, workers=4, **options)
        queue = result.state["queue"]
        cells = [count, result.lost, result.doubled, result.changed(undisturbed)]
        cells += [queue["set_aside"], queue["reclaimed"], round(time.monotonic() - started)]
        print(f"| {label} | {' | '.join(f'{cell:,}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
