"""Run the real command, as a user would."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "gaitstream"]


def gaitstream(*args, status=0, env=None, **options):
    """Run to the end, and check the exit status and that nothing crashed."""
    result = subprocess.run(
        [*COMMAND, *map(str, args)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


@contextmanager
def running(*args, env=None, **options):
    """Keep a command running in the background."""
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen([*COMMAND, *map(str, args)], env=environment, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def ended(stdout):
    """Return the `data` of each final event in the output of `--json`."""
    events = map(json.loads, stdout.splitlines())
    return [event["data"] for event in events if event["type"] == "gaitstream.walk.ended"]
