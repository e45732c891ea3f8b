"""Memory, open files and threads over an hour of looped live video."""

import time

import click

from benchmarks.footage import LAP_S, corridor
from benchmarks.rig import camera_server, watching
from tests.support.needs import wait_for

EMPTY_S = 10
STAGES = 6
"""The camera is cut off once in each, since a leak is likeliest in reconnecting."""


@click.command()
@click.option("--speed", default=24.0, show_default=True, help="1 is real time.")
@click.option("--quick", is_flag=True, help="Six minutes of video.")
def main(speed: float, quick: bool) -> None:
    """Print what `gaitstream run` and all its children hold as the hour goes by."""
    stage_min = 1 if quick else 60 // STAGES
    print(f"One live 480p camera, fed at {speed:g} times real time, with a walker each")
    print(f"{EMPTY_S + LAP_S} s and a reconnection each {stage_min} minutes.\n")
    print("| Minutes of video | Walks | Memory, MB | Open files | Threads |")
    print("| ---: " * 5 + "|")
    with camera_server() as server:
        camera = server.publish(corridor("480p", EMPTY_S), speed=speed)
        with watching({"door": camera.url}) as run:
            for stage in range(1, STAGES + 1):
                wait_for(lambda stage=stage: len(run.changes("up")) >= stage)
                time.sleep(60 * stage_min / speed)
                usage = run.usage()
                print(
                    f"| {stage * stage_min} | {len(run.walks())} | {usage.memory_mb:.0f} "
                    f"| {usage.open_files} | {usage.threads} |",
                    flush=True,
                )
                server.kill()
                server.start()


if __name__ == "__main__":
    main()
