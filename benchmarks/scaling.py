"""CPU time on a usual input and on one ten times the size: recordings, the Python API, a site.

The footage and the people are generated. `benchmarks.api` has the HTTP routes.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import click

import gaitstream as library
from benchmarks.gallery import WALKS_EACH, Row, fill_history
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.gallery import history, people, silhouettes
from gaitstream.gallery.store import Gallery
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support import made
from tests.support.command import gaitstream
from tests.support.traffic import walk_of

FPS = 25


def cpu_s(work: Callable[..., object], *arguments: object) -> float:
    """Return the CPU time of this process and of the children that ended meanwhile."""
    before = sum(os.times()[:4])
    work(*arguments)
    return sum(os.times()[:4]) - before


def site(folder: Path, scale: int) -> Iterator[Row]:
    """Twelve people, 10,000 events, 100 kept walks and five cameras, times `scale`."""
    config = folder / "site.yaml"
    cameras = (f"  c{n}:\n    source: rtsp://127.0.0.1/{n}\n" for n in range(5 * scale))
    config.write_text("cameras:\n" + "".join(cameras))
    with Gallery.open() as gallery:
        takes = product(range(12 * scale), range(WALKS_EACH))
        offers = [Offer(f"Person {who}", walk_of(who, take)) for who, take in takes]
        enrol(gallery, library.Settings(), offers)
        fill_history(gallery, 10_000 * scale)
        ids = list(people.names(gallery))
        with gallery.transaction():
            for number in range(100 * scale):
                who = number % len(ids)
                seen = made.sighting(shown=walk_of(who, WALKS_EACH), camera=f"c{number % 5}")
                silhouettes.keep_recent(gallery, seen)
                history.record(gallery, [made.event(gallery, near=[ids[who]], seen=seen)])
    for label, command in {
        "review": ("review",),
        "config set": ("config", "set", "cameras.c1.rotation", "90", "--config", config),
        "people keep-walk": ("people", "keep-walk", 1),
        "confirm": ("confirm", seen.track, "Person 1"),
        "confirm --not": ("confirm", seen.track[:8], "--not", "Person 2"),
        "people unlearn": ("people", "unlearn", "Person 1"),
        "people move-walk": ("people", "move-walk", 1, "Person 2"),
        "people merge": ("people", "merge", "Person 3", "Person 4", "--yes"),
        "history -n 5000": ("history", "-n", 5000),
    }.items():
        yield f"`{label}`", cpu_s(gaitstream, *command)


def recordings(folder: Path, scale: int, clips: list[Path]) -> Iterator[Row]:
    """Twenty files in Frigate's layout, times `scale`. One in ten has a walker."""
    recorder = folder / "recorder"
    for number in range(20 * scale):
        start = datetime(2020, 1, 1) + timedelta(minutes=number)
        path = recorder / f"{start:%Y-%m-%d/%H/door/%M.%S}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clips[number % 10 == 0], path)
    yield "`identify FOLDER`", cpu_s(gaitstream, "identify", recorder)
    yield "`run FOLDER --join`", cpu_s(gaitstream, "run", recorder, "--join")
    yield "The same again, with nothing new", cpu_s(gaitstream, "run", recorder, "--join")


def feeds(scale: int, scene: Scene, clip: Path) -> Iterator[Row]:
    """One passage of 360p, times `scale`."""
    identifier = library.Identifier.from_gallery()

    def feed(add: Callable[..., object], pictures: list[object]) -> None:
        one = library.Feed(identifier)
        for number, picture in enumerate(pictures * scale):
            add(one, picture, number / FPS)
        one.finish()

    list(identifier.identify(clip))  # Loads the libraries.
    yield (
        "`Identifier.identify`",
        cpu_s(lambda: [[*identifier.identify(clip)] for _ in range(scale)]),
    )
    yield "`Feed.add_frame`", cpu_s(feed, library.Feed.add_frame, list(scene.frames()))
    yield "`Feed.add_mask`", cpu_s(feed, library.Feed.add_mask, list(made.masks(1, 0)))


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Twice the size, not ten times.")
def main(quick: bool) -> None:
    large, results = 2 if quick else 10, []
    with tempfile.TemporaryDirectory() as name:
        scene = Scene((Passage(made.body(1)),))
        clips = [film(Path(name, "empty.mp4"), Scene(())), film(Path(name, "walk.mp4"), scene)]
        for scale in (1, large):
            (folder := Path(name, str(scale))).mkdir()
            os.environ["GAITSTREAM_HOME"] = str(folder / "home")
            parts = (
                site(folder, scale),
                recordings(folder, scale, clips),
                feeds(scale, scene, clips[1]),
            )
            results.append({label: took_s for part in parts for label, took_s in part})
    print(f"| Work | CPU s | At {large} times the size | Ratio |\n| --- | ---: | ---: | ---: |")
    for (label, small_s), large_s in zip(results[0].items(), results[1].values(), strict=True):
        print(f"| {label} | {small_s:.2f} | {large_s:.2f} | {large_s / small_s:.1f}x |")


if __name__ == "__main__":
    main()
