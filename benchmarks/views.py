"""What the camera sees in each of the benchmark's harder clips. Each loops without a seam."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from gaitstream.synthetic.scene import Image, Scene


def half(scene: Scene) -> Iterator[Image]:
    """The walker is half as high as the picture, and so is wholly in view for longer."""
    return _further(scene).frames()


def night(scene: Scene) -> Iterator[Image]:
    """Dim and grey, with heavy grain."""
    rng, (width, height) = np.random.default_rng(0), scene.size
    for image in scene.frames():
        grain = cv2.resize(rng.normal(0, 7, (height // 2, width // 2)).astype("f"), scene.size)
        dim = 0.35 * cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) + grain
        yield cv2.cvtColor(dim.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def leaves(scene: Scene) -> Iterator[Image]:
    """Foliage sways in the top quarter of the picture, above any walker."""
    scene = _further(scene) if scene.passages else scene
    rng, (width, height) = np.random.default_rng(0), (scene.size[0], scene.size[1] // 4)

    def field(across: int):
        knots = rng.standard_normal((across // 7, across), np.float32)
        return cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)

    foliage = ((40, 90, 50) + field(160)[..., None] * (15, 35, 20)).clip(0, 255).astype(np.uint8)
    (y, x), phase, reach = np.indices((height, width), np.float32), 2 * field(21), width / 200
    for index, image in enumerate(scene.frames()):
        turn = 2 * np.pi * index / scene.fps / scene.duration_s
        sway = reach * (np.sin(turn + phase) + 0.5 * np.sin(3 * turn + 2 * phase))
        image[:height] = cv2.remap(
            foliage, x + sway, y + sway / 2, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        yield image


def _further(scene: Scene) -> Scene:
    [passage] = scene.passages
    scene = replace(scene, passages=(replace(passage, height=0.5),))
    return replace(scene, seconds=math.ceil(scene.leaves_s(scene.passages[0])))


VIEWS: dict[str, Callable[[Scene], Iterator[Image]]] = {
    "plain": Scene.frames,
    "half height": half,
    "night": night,
    "leaves": leaves,
}
