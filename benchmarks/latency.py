"""How soon a live walker is named, and how soon a camera's loss and return are noticed."""

import signal
import statistics
import time

import click

from benchmarks.footage import FPS, LAP_S, corridor, lap
from benchmarks.rig import Run, camera_server, watching
from tests.support.needs import wait_for
from tests.support.rtsp import Publisher, RtspServer

EMPTY_S = 4
ROUND_S = EMPTY_S + LAP_S
OUTAGES_S = (7.0, 8.0, 9.0)
"""Long enough for the back-off to be at its longest, and out of step with it."""


def wholly_in_view_s() -> float:
    """Return when, in a lap, the walker is first clear of the edge that they enter by."""
    scene = lap("480p", 1)
    masks = ((index / FPS, scene.truth(index / FPS)) for index in range(LAP_S * FPS))
    return next(time_s for time_s, mask in masks if mask.any() and not mask[:, -1].any())


def naming_s(run: Run, camera: Publisher, walks: int) -> list[float]:
    """Return the delay of each `walk.identified` in that many walks."""
    wait_for(lambda: run.changes("up"))
    first = int((time.time() - camera.began) // ROUND_S) + 1
    began_s = camera.began + first * ROUND_S
    time.sleep(began_s + walks * ROUND_S + 1 - time.time())
    since_s = [at_s - began_s - EMPTY_S for at_s, _ in run.walks("identified")]
    return [since % ROUND_S - wholly_in_view_s() for since in since_s if since > 0]


def outage_s(run: Run, server: RtspServer, down_s: float) -> tuple[float, float]:
    """Freeze the server, then replace it. Return how long the loss and the return went unseen."""
    frozen_s = time.time()
    server.process.send_signal(signal.SIGSTOP)
    lost_s = wait_for(lambda: [at_s for at_s in run.changes("down") if at_s > frozen_s])[0]
    server.kill()
    time.sleep(down_s)
    back_s = time.time()
    server.start()
    read_s = wait_for(lambda: [at_s for at_s in run.changes("up") if at_s > back_s])[0]
    return lost_s - frozen_s, read_s - back_s


@click.command()
@click.option("--quick", is_flag=True, help="Two walks and one outage.")
def main(quick: bool) -> None:
    """Print delays in seconds, from the camera's packet to the line that `run` prints."""
    walks = 2 if quick else 6
    with camera_server() as server:
        camera = server.publish(corridor("1080p", EMPTY_S))
        with watching({"door": camera.url}) as run:
            named_s = naming_s(run, camera, walks)
            outages = [
                outage_s(run, server, down_s) for down_s in OUTAGES_S[: 1 if quick else None]
            ]
    rows = {
        f"Wholly in view to `walk.identified` ({walks} walks)": named_s,
        "Camera freezes to `down`": [lost_s for lost_s, _ in outages],
        "Camera returns to `up`": [back_s for _, back_s in outages],
    }
    print("One live 1080p camera with a generated walker.\n")
    print("| Delay | Times seen | Median, s | Longest, s |\n| --- | ---: | ---: | ---: |")
    for name, delays_s in rows.items():
        figures = (
            f"{statistics.median(delays_s):.2f} | {max(delays_s):.2f}" if delays_s else "- | -"
        )
        print(f"| {name} | {len(delays_s)} | {figures} |")


if __name__ == "__main__":
    main()
