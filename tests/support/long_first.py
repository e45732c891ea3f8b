"""Have each xdist process begin with tests that are marked `long`, so that none is left to last."""

import pytest

LONG_TIMEOUT_S = 900


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    long = [item for item in items if item.get_closest_marker("long")]
    for item in long:
        item.add_marker(pytest.mark.timeout(LONG_TIMEOUT_S))
    if not hasattr(config, "workerinput"):
        return
    rest = [item for item in items if not item.get_closest_marker("long")]
    # `--dist worksteal` gives each process an equal stretch, and an idle one takes another's end.
    processes, total = config.workerinput["workercount"], len(items)
    items.clear()
    for number in range(processes):
        first = long[number::processes]
        others = max((total - len(items)) // (processes - number) - len(first), 0)
        items += first + rest[:others]
        del rest[:others]
