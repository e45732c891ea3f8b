"""One known walker, filmed in many ways, and a small gallery that should name them."""

import tempfile
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path

import av
import numpy as np

from gaitstream.extraction.files import extract_files
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.video.source import Source, source_from
from tests.support.once import once

SIZE = (320, 224)
PEOPLE = {
    name: Person.random(np.random.default_rng(seed))
    for seed, name in enumerate(("known", "second", "third"))
}
KNOWN = PEOPLE["known"]
SCENE = Scene((Passage(KNOWN, start_s=0.6),), SIZE, seed=1)
QUICK = {
    "libx264": {"preset": "veryfast", "crf": "23"},
    "libx265": {"preset": "ultrafast", "crf": "20", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "b": "1M"},
    "mjpeg": {"qmax": "4"},
    "mpeg4": {"qmax": "4"},
}


class Pictures(list):
    """All the frames of a scene. A slice of it is a plain list."""

    def __init__(self, scene):
        super().__init__(scene.frames())
        self.scene = scene


_pictures = lru_cache(maxsize=3)(Pictures)


def pictures(scene=SCENE):
    return _pictures(scene)


def write(path, images=None, **coding):
    """Encode BGR images, or else SCENE. A whole scene is encoded once in each way."""
    if (images is None or isinstance(images, Pictures)) and "prepare" not in coding:
        scene = SCENE if images is None else images.scene
        key = scene, path.suffix, {name: np.array(one).tolist() for name, one in coding.items()}
        path.write_bytes(once(key, lambda: _encode(path, pictures(scene), **coding).read_bytes()))
        return path
    return _encode(path, pictures() if images is None else images, **coding)


def _encode(
    path,
    images,
    *,
    times_s=None,
    fps=25,
    codec="libx264",
    pixels="yuv420p",
    keyframe_every=25,
    options=None,
    form=None,
    prepare=None,
    muxer=None,
):
    """`prepare(container, stream)` may add tags and other streams."""
    with av.open(str(path), "w", form, container_options=muxer) as container:
        stream = container.add_stream(codec, fps, QUICK.get(codec, {}) | (options or {}))
        codec_context = stream.codec_context
        codec_context.pix_fmt, codec_context.gop_size = pixels, keyframe_every
        codec_context.thread_count = 1
        codec_context.height, codec_context.width = images[0].shape[:2]
        if times_s is not None:
            codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(container, stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            if times_s is not None:
                frame.pts, frame.time_base = round(1000 * times_s[index]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def remux(original, path, keep):
    """Copy the packets for which `keep(index, packet)` is true. It may also change them."""
    with av.open(str(original)) as source, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(source.demux(video=0)):
            if packet.size and keep(index, packet):
                packet.stream = stream
                output.mux(packet)
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def extracted(source, settings=None):
    settings = settings or Settings()
    source = source if isinstance(source, Source) else source_from(str(source), settings)
    (result,) = extract_files([source], settings)
    return result


def finals(sightings):
    return [sighting for sighting in sightings if sighting.last]


def names(sightings):
    """Return the final verdict on each walk."""
    walks = [sighting.walk for sighting in finals(sightings)]
    return [verdict.person_id for verdict in recogniser().judge(walks)]


@cache
def recogniser():
    return fit_recogniser(once("known walks", _enrolled_walks), Settings().recognition)


def _enrolled_walks():
    walks = []
    with tempfile.TemporaryDirectory() as folder:
        for name, person in PEOPLE.items():
            for take in range(4):
                passage = Passage(
                    replace(person, period_s=person.period_s * (0.97 + 0.02 * take)),
                    start_s=0.2,
                    rightwards=take % 2 == 1,
                    height=0.52 + 0.05 * take,
                )
                clip = film(Path(folder, "take.mp4"), Scene((passage,), SIZE, seed=2 + take))
                walks += [EnrolledWalk(name, s.walk) for s in finals(extracted(clip).sightings)]
    return walks
