"""Slow results that several tests need, worked out once in a run, by whichever process is first.

They are kept in a folder that is new for each run, so none outlasts a change to the code.
"""

import fcntl
import os
import pickle
import shutil
import tempfile
from functools import partial
from hashlib import sha256
from pathlib import Path

FOLDER_VARIABLE = "TESTS_ONCE_FOLDER"


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # xdist's processes inherit it.
        os.environ[FOLDER_VARIABLE] = folder = tempfile.mkdtemp(prefix="gaitstream-tests-")
        config.add_cleanup(partial(shutil.rmtree, folder))


def once(key, make):
    """Return a copy of what `make()` gave. The `repr` of `key` must hold all that it depends on."""
    if FOLDER_VARIABLE not in os.environ:  # A benchmark.
        return make()
    path = Path(os.environ[FOLDER_VARIABLE], sha256(repr(key).encode()).hexdigest())
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            path.with_suffix(".draft").write_bytes(pickle.dumps(make()))
            path.with_suffix(".draft").rename(path)
    return pickle.loads(path.read_bytes())
