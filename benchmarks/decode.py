"""CPU time from a video file to its events, beside decoding alone and OpenCV's MOG2."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import av
import click
import cv2
import numpy as np

from benchmarks.footage import ENCODERS, FPS, SIZES, clip, enrolment_folder
from gaitstream.bus.models import NamedModel
from gaitstream.extraction.files import extract_files
from gaitstream.extraction.pipeline import extract
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.video.source import source_from
from gaitstream.workers.verdicts import judge


class Clip(NamedTuple):
    size: str
    codec: str
    walkers: int
    seconds: int
    view: str = "plain"


USUAL = [
    Clip("1080p", "H.264", 0, 120),
    Clip("1080p", "H.264", 0, 12),
    Clip("1080p", "H.264", 0, 120, "night"),
    Clip("1080p", "H.264", 0, 120, "leaves"),
    Clip("1080p", "H.264", 1, 30),
    Clip("1080p", "H.264", 1, 10),
    Clip("1080p", "H.264", 1, 12, "half height"),
    Clip("1080p", "H.264", 1, 20, "night"),
    Clip("1080p", "H.264", 1, 20, "leaves"),
    Clip("1080p", "H.264", 5, 30),
    Clip("480p", "H.264", 1, 30),
    Clip("480p", "H.264", 5, 30),
]
OTHERS = [
    Clip(size, codec, walkers, 10 if size == "4K" else 20)
    for size, codec, walkers in product(SIZES, ENCODERS, (0, 1, 5))
    if (size, codec) not in {each[:2] for each in USUAL}
]
MOG2_FRAMES = 25
"""Its cost is steady, and at 4K a whole clip would take a minute."""
ROUNDS = 2
"""The usual clips take the least of this many runs."""


def decoded(path: Path, keyframes_only: bool = False) -> Iterator[av.VideoFrame]:
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        for packet in container.demux(stream):
            if packet.is_keyframe or not keyframes_only:
                yield from packet.decode()


def decode_alone(path: Path, keyframes_only: bool = False) -> int:
    return sum(1 for _ in decoded(path, keyframes_only))


def mog2(path: Path, width: int | None = None) -> None:
    model = cv2.createBackgroundSubtractorMOG2()
    for frame in islice(decoded(path), MOG2_FRAMES):
        height = width and frame.height * width // frame.width
        model.apply(frame.to_ndarray(width=width, height=height, format="bgr24", threads=1))


def enrolled() -> NamedModel:
    settings = Settings()
    paths = sorted(enrolment_folder().glob("*/*.mp4"))
    results = extract_files([source_from(str(path), settings) for path in paths], settings)
    walks = [
        EnrolledWalk(result.source.path.parent.name, sighting.walk)
        for result in results
        for sighting in result.sightings
        if sighting.last
    ]
    names = {walk.person_id: walk.person_id for walk in walks}
    return NamedModel("benchmark", 1, names, fit_recogniser(walks, settings.recognition))


def to_events(path: Path, model: NamedModel) -> int:
    """Extract, judge every sighting and write its event. Return the number of walks."""
    settings, walks = Settings(), 0
    for sighting in extract(source_from(str(path), settings), settings):
        for event in filter(None, judge(model, [sighting])):
            event.model_dump_json()
        walks += sighting.last
    return walks


def cpu_ms(work: Callable[[], int | None]) -> tuple[float, int | None]:
    began = time.process_time()
    result = work()
    return 1000 * (time.process_time() - began), result


def row(wanted: Clip, rounds: int, model: NamedModel) -> str:
    path = clip(*wanted)
    runs = [
        (cpu_ms(partial(decode_alone, path)), cpu_ms(partial(to_events, path, model)))
        for _ in range(rounds)
    ]
    (_, frames), (_, walks) = runs[0]
    assert frames
    alone, ours = np.min([[first[0], second[0]] for first, second in runs], axis=0) / frames
    keys = cpu_ms(partial(decode_alone, path, True))[0] / frames
    full, small = (cpu_ms(partial(mog2, path, width))[0] / MOG2_FRAMES for width in (None, 640))
    mbit_s = path.stat().st_size * 8e-6 / (frames / FPS)
    return (
        f"| {wanted.size} {wanted.codec}, {wanted.view} | {frames / FPS:.0f} | {mbit_s:.1f} "
        f"| {wanted.walkers} | {walks} | {alone:.2f} | {keys:.2f} "
        f"| {full:.1f} | {small:.1f} | **{ours:.2f}** | **{ours / alone:.2f}** |"
    )


@click.command()
@click.option("--quick", is_flag=True, help="Only H.264 at 1080p and 480p.")
def main(quick: bool) -> None:
    """Print CPU ms for each frame. The first run also has to encode the footage."""
    cv2.setNumThreads(1)
    model = enrolled()
    to_events(clip("480p", "H.264", 1, 1), model)  # Loads what is imported on first use.
    print("CPU ms a frame, on generated footage with a keyframe each second.\n")
    print(
        "| Video | Seconds | Mbit/s | Walkers in view | Walks found | Decoding alone "
        "| Keyframes only | MOG2 | MOG2 at 640 wide | gaitstream | Times decoding alone |"
    )
    print("| --- " + "| ---: " * 10 + "|")
    for wanted in USUAL if quick else USUAL + OTHERS:
        print(row(wanted, ROUNDS if wanted in USUAL else 1, model), flush=True)


if __name__ == "__main__":
    main()
