"""Write pictures as a video file."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from gaitstream.synthetic.scene import Scene

QUICK_H264 = {"preset": "ultrafast", "crf": "23"}


def write_video(
    path: Path,
    frames: Iterable[NDArray[np.uint8]],
    fps: float = 25.0,
    *,
    codec: str = "libx264",
    pixel_format: str = "yuv420p",
    keyframe_s: float = 1.0,
    options: Mapping[str, str] | None = None,
) -> Path:
    """Encode BGR `frames`. The path's suffix chooses the container."""
    if options is None:
        options = QUICK_H264 if codec == "libx264" else {}
    with av.open(str(path), "w") as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = cast(av.VideoStream, container.add_stream(codec, rate, dict(options)))
        stream.codec_context.pix_fmt = pixel_format
        stream.codec_context.gop_size = round(keyframe_s * fps)
        for index, image in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


def film(path: Path, scene: Scene) -> Path:
    """Write `scene` as H.264."""
    return write_video(path, scene.frames(), scene.fps)
