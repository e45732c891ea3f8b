"""Many live 1080p cameras at once, each with a walker in view a fifth of the time."""

import time

import click

from benchmarks.footage import LAP_S, corridor
from benchmarks.rig import camera_server, watching
from gaitstream.processes import cores
from tests.support.needs import wait_for

EMPTY_S = 4 * LAP_S
ROUND_S = EMPTY_S + LAP_S
FEEDS = 10
"""Cameras share this many feeds, evenly out of step, which spares the rig's own CPU."""
SETTLE_S = 6
"""For the start-up to pass, and at the end for the last events to come."""


@click.command()
@click.option("--cameras", default=30, show_default=True)
@click.option("--quick", is_flag=True, help="Five cameras for one round.")
def main(cameras: int, quick: bool) -> None:
    """Print what `gaitstream run` costs and misses. The rig shares its cores."""
    cameras, seconds = (5, ROUND_S) if quick else (cameras, 3 * ROUND_S)
    path, count = corridor("1080p", EMPTY_S), min(FEEDS, cameras)
    with camera_server() as server:
        feeds = [server.publish(path, f"f{n}", offset_s=n * ROUND_S / count) for n in range(count)]
        feed_of = {f"camera{n}": feeds[n % count] for n in range(cameras)}
        with watching({name: feed.url for name, feed in feed_of.items()}) as run:
            wait_for(lambda: len(run.changes("up")) >= cameras)
            time.sleep(SETTLE_S)
            began_s, before = time.time(), run.usage()
            time.sleep(seconds)
            after = run.usage()
            time.sleep(LAP_S + SETTLE_S)
            dropped = run.dropped_frames()
    due = {
        (name, turn)
        for name, feed in feed_of.items()
        for turn in range(round((time.time() - feed.began) / ROUND_S))
        if began_s <= feed.began + turn * ROUND_S + EMPTY_S < began_s + seconds
    }
    found = []
    for _, event in run.walks():
        since_s = event.data.started_at.timestamp() - feed_of[event.data.camera].began - EMPTY_S
        if (walk := (event.data.camera, round(since_s / ROUND_S))) in due:
            found.append(walk)
    print(f"Live 1080p H.264 at 25 fps and 4 Mbit/s over RTSP, {seconds} s on {cores()} cores.\n")
    print("| Cameras | Walks | Missed | Doubled | Frames dropped | Cores used | MB a camera |")
    print("| ---: " * 7 + "|")
    print(
        f"| {cameras} | {len(due)} | {len(due - set(found))} | {len(found) - len(set(found))} "
        f"| {dropped} | {(after.cpu_s - before.cpu_s) / seconds:.2f} "
        f"| {after.memory_mb / cameras:.0f} |"
    )


if __name__ == "__main__":
    main()
