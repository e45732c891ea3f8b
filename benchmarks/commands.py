"""Each command from start to exit, on a small and a large input. The footage is generated.

`benchmarks.gallery` has the commands whose cost grows with the history, and `benchmarks.startup`
those that do little but start.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.footage import clip
from benchmarks.gallery import REPEATS, seconds
from tests.support.command import gaitstream


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Leave out the large inputs.")
def main(quick: bool) -> None:
    numpy_s = seconds(partial(subprocess.run, [sys.executable, "-c", "import numpy"]), REPEATS)
    print("| Command | Seconds | Against importing numpy |\n| --- | --- | --- |")

    def row(label: str, *command: object) -> None:
        took_s = seconds(partial(gaitstream, *command))
        print(f"| {label} | {took_s:.2f} | {took_s / numpy_s:.1f}x |", flush=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["GAITSTREAM_HOME"] = str(folder / "home")
        row("`demo`", "demo", "--keep", folder)
        row("`enroll --from`, 16 clips of 360p", "enroll", "--from", folder / "people")
        row("`evaluate`, those 16 clips", "evaluate", folder / "people", "--out", folder / "report")
        inputs = {"one clip of 360p": [folder / "visit-1.mp4"]}
        if not quick:
            large = clip("1080p", "H.264", 1, 20)
            inputs |= {"one 20 s clip of 1080p": [large], "eight such clips": [large] * 8}
        for size, clips in inputs.items():
            row(f"`identify`, {size}", "identify", *clips)
            row(f"`run`, {size}", "run", *clips)
            if len(clips) == 1:
                row(f"`inspect`, {size}", "inspect", *clips, "--sheet", folder / "sheet.png")
    print(f"\nImporting numpy takes {numpy_s:.3f} s.")


if __name__ == "__main__":
    main()
