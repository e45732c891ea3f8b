"""Generated footage with a fault in it, and what the background model makes of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitstream.evaluation.masks import whole_mask
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.frame import Frame

SIZE = (320, 180)
FPS = 12.5


def walk(seconds=None, size=SIZE, fps=FPS, **passage):
    return Scene((Passage(Person(), **passage),), size, fps, seconds)


def empty(seconds, size=SIZE, fps=FPS):
    return Scene((), size, fps, seconds)


def frame_of(image, time_s):
    luma, v, u = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
    return Frame(time_s, luma, (cv2.pyrDown(u), cv2.pyrDown(v)))


def grey(image):
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def lit(image, light):
    """`light` is a factor for the whole picture, or one for each pixel."""
    return (image * np.asarray(light, np.float32)[..., None]).clip(0, 255).astype(np.uint8)


def pictures(scene, fault=lambda image, time_s: image):
    """Yield each frame's time and its picture with the fault applied."""
    for index, image in enumerate(scene.frames()):
        yield index / scene.fps, fault(image, index / scene.fps)


@dataclass
class Shot:
    time_s: float
    movement: object
    mask: np.ndarray


def watch(scene, fault=lambda image, time_s: image, protect=lambda time_s: (), opening_s=4):
    """Prime as a file's reader does, and return what was found in each frame."""
    frames = [frame_of(image, time_s) for time_s, image in pictures(scene, fault)]
    opening = [frame for frame in frames if frame.time_s <= opening_s]
    model = AdaptiveModel()
    model.prime(opening[:: max(len(opening) // 8, 1)])
    shots = []
    for frame in frames:
        movement = model.update(frame, protect(frame.time_s))
        shots.append(Shot(frame.time_s, movement, whole_mask(model, frame, movement)))
    return shots


def box_of(mask):
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return x, y, x + width, y + height


def overlaps(shots, truth):
    """Return intersection over union for each frame with the walker wholly in view."""
    scores = []
    for shot in shots:
        true = truth(shot.time_s) > 127
        if true.any() and not true[:, [0, -1]].any():
            scores.append((shot.mask & true).sum() / (shot.mask | true).sum())
    assert len(scores) >= 5
    return np.array(scores)


def moving_times(shots):
    return [shot.time_s for shot in shots if shot.movement.blobs or shot.movement.disturbed]
