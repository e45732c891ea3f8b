"""Generated footage, encoded as a security camera would, and kept between runs."""

import hashlib
import inspect
import math
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import av
import numpy as np

from benchmarks.views import VIEWS
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film, write_video

FPS = 25
SIZES = {"480p": (854, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
H264_KBIT_S = {"480p": 1000, "720p": 2000, "1080p": 4000, "4K": 12000}
H265_SHARE = 0.6
"""Of H.264's bit rate, as cameras are usually set."""
ENCODERS = {
    "H.264": ("libx264", {"preset": "veryfast", "x264-params": "bframes=0:scenecut=0:ref=1"}),
    "H.265": (
        "libx265",
        {"preset": "ultrafast", "x265-params": "bframes=0:scenecut=0:open-gop=0:log-level=none"},
    ),
}
"""A keyframe each second and no B-frames. x264's `ultrafast` would be unduly cheap to decode."""
LAP_S = 5
"""A clip repeats after this long, which is how long one walker takes to cross."""
PEOPLE = [Person.random(np.random.default_rng(seed)) for seed in range(5)]
WALKER = PEOPLE[0]


def lap(size: str, walkers: int) -> Scene:
    """Return a scene that loops without a seam, with 0, 1 or 5 walkers in view on average."""
    passages: list[Passage] = []
    if walkers == 1:
        span = 16 / 9 / (LAP_S * Passage(WALKER).speed - 0.7)  # 0.7 heights of it are offstage.
        passages = [Passage(WALKER, start_s=0, height=min(span, 0.8))]
    if walkers == 5:
        passages = [
            Passage(PEOPLE[lane], start_s=1.5 * lane - back * LAP_S, height=0.29, floor=floor)
            for lane, floor in enumerate((0.34, 0.66, 0.98))
            for back in range(3)
        ]
    return Scene(tuple(passages), SIZES[size], FPS, seconds=LAP_S if walkers else 2)


def clip(size: str, codec: str, walkers: int, seconds: float, view: str = "plain") -> Path:
    """Return a file of whole laps, `seconds` long or a little more."""
    part = _encoded(size, codec, walkers, view)
    with av.open(str(part)) as video:
        laps = math.ceil(seconds * FPS / video.streams.video[0].frames)
    return _joined(f"{part.stem}x{laps}", [part] * laps)


def corridor(size: str, empty_s: int) -> Path:
    """Return `empty_s` of an empty view, then one walker."""
    parts = [_encoded(size, "H.264", 0)] * (empty_s // 2) + [_encoded(size, "H.264", 1)]
    return _joined(f"{size}-corridor-{empty_s}", parts)


def enrolment_folder() -> Path:
    """Return a folder for `enroll --from`, with four walks of each of PEOPLE."""
    folder = _folder() / "people"
    for (index, person), take in product(enumerate(PEOPLE), range(4)):
        path = folder / f"person{index}" / f"{take}.mp4"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            paced = replace(person, period_s=person.period_s * (0.97 + 0.02 * take))
            passage = Passage(paced, rightwards=take % 2 == 1, height=0.55 + 0.05 * take)
            film(_folder() / "take.part.mp4", Scene((passage,), seed=take)).rename(path)
    return folder


def _encoded(size: str, codec: str, walkers: int, view: str = "plain") -> Path:
    variant = "" if view == "plain" else f"-{_digest(inspect.getsource(VIEWS[view]))}"
    path = _folder() / f"{size}-{codec}-{walkers}{variant}.mp4"
    if not path.exists():
        encoder, options = ENCODERS[codec]
        rate = f"{H264_KBIT_S[size] * (1 if codec == 'H.264' else H265_SHARE):.0f}k"
        options = options | {"b": rate, "maxrate": rate, "bufsize": rate}
        partial = path.with_suffix(".part.mp4")
        frames = VIEWS[view](lap(size, walkers))
        write_video(partial, frames, FPS, codec=encoder, options=options)
        partial.rename(path)
    return path


def _joined(name: str, parts: Sequence[Path]) -> Path:
    path = _folder() / f"{name}.mp4"
    with av.open(str(path), "w") as output:
        offset = 0
        for part in parts:
            with av.open(str(part)) as source:
                video = source.streams.video[0]
                if not offset:
                    stream = output.add_stream_from_template(video)
                for packet in source.demux(video):
                    if packet.pts is not None:
                        packet.pts = packet.dts = packet.pts + offset
                        packet.stream = stream
                        output.mux(packet)
                offset += video.duration or 0
    return path


def _folder() -> Path:
    """Return the cache, under a name that changes with the recipe."""
    recipe = repr((ENCODERS, H264_KBIT_S, H265_SHARE, WALKER)) + inspect.getsource(lap)
    folder = Path(tempfile.gettempdir(), f"gaitstream-footage-{_digest(recipe)}")
    folder.mkdir(exist_ok=True)
    return folder


def _digest(recipe: str) -> str:
    return hashlib.sha256(recipe.encode()).hexdigest()[:8]
