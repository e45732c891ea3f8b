"""CPU time of the commands that do little but start, against that of importing numpy."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from gaitstream.gallery.store import Gallery
from tests.support import made
from tests.support.command import COMMAND, running
from tests.support.needs import wait_for
from tests.support.redis_server import RedisServer


def cpu_s(*command: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="The least of 3 runs, not of 15.")
def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name, RedisServer(Path(name, "redis")) as server:
        # With one thread, as the commands load it.
        os.environ |= {"GAITSTREAM_HOME": name, "OPENBLAS_NUM_THREADS": "1"}
        os.environ["GAITSTREAM_REDIS_URL"] = server.url
        with Gallery.open() as gallery:
            made.enrolled(gallery, "Ada", 1)
        names = ("--help", "people list", "history", "review", "status")
        commands = {each: (*COMMAND, *each.split()) for each in names}
        commands["numpy"] = (sys.executable, "-c", "import numpy")
        with running("worker", "deliver"), running("worker", "recognize"):
            wait_for(lambda: not subprocess.run(commands["status"], capture_output=True).returncode)
            rounds = [
                {each: cpu_s(*command) for each, command in commands.items()}
                for _ in range(3 if quick else 15)
            ]
    least = {each: min(times[each] for times in rounds) for each in commands}
    print("| Command | CPU, against importing numpy |\n| --- | ---: |")
    for each in names:
        print(f"| `{each}` | {least[each] / least['numpy']:.1f}x |")


if __name__ == "__main__":
    main()
