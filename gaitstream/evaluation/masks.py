"""Score foreground masks against labelled ones: `python -m gaitstream.evaluation.masks FOLDER`.

FOLDER holds `NAME.mp4` and `NAME-masks.npz`, whose array `masks` has one picture for each frame.
"""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import numpy as np

from gaitstream.errors import InputError, report
from gaitstream.extraction.extractor import Extractor
from gaitstream.extraction.tally import Tally
from gaitstream.settings.root import Settings
from gaitstream.video.reader import Video
from gaitstream.video.source import source_from
from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.background.model import BackgroundModel, Movement
from gaitstream.vision.background.mog2 import Mog2Model
from gaitstream.vision.frame import Box, Frame, Mask, Plane
from gaitstream.vision.segmentation.segmenters import segmenter_for

FOREGROUND, UNLABELLED = 255, 170
LABELS_SUFFIX = "-masks.npz"
MODELS = ("walker", "mog2", "mog2, raw")
"""The two settings of `vision.background`, and MOG2's own mask before it is cleaned."""


def mask_errors(video: Path, labels: Plane) -> dict[str, float]:
    """Return one less the F-measure, over all labelled pixels of the clip, for each model."""
    wrong, marked = np.zeros((2, len(MODELS)))
    for label, masks in zip(labels, _masks(video), strict=False):
        if label.shape != masks[0].shape:
            raise InputError(f"The labels of {video} are not of the video's size.")
        truth, found = label == FOREGROUND, np.array(masks) & (label != UNLABELLED)
        wrong += [np.count_nonzero(mask ^ truth) for mask in found]
        marked += [np.count_nonzero(mask) + np.count_nonzero(truth) for mask in found]
    return dict(zip(MODELS, (wrong / np.maximum(marked, 1)).tolist(), strict=True))


def folder_errors(folder: Path) -> dict[str, dict[str, float]]:
    """Return the errors of each labelled clip, and their mean under "mean"."""
    clips = {}
    for path in sorted(folder.glob(f"*{LABELS_SUFFIX}")):
        name = path.name.removesuffix(LABELS_SUFFIX)
        with np.load(path) as arrays:
            clips[name] = mask_errors(folder / f"{name}.mp4", arrays["masks"])
    if not clips:
        raise InputError(f"{folder} holds no NAME{LABELS_SUFFIX}.")
    means = {model: float(np.mean([clip[model] for clip in clips.values()])) for model in MODELS}
    return {**clips, "mean": means}


def _masks(path: Path) -> Iterator[list[Mask]]:
    """Run the models over every frame, with the tracker protecting people as it does in ingest."""
    settings, tally = Settings(), Tally()
    source, walker, mog2 = source_from(str(path), settings), _Remembering(), Mog2Model()
    with Video(source, settings.ingest, tally.reading, threading.Event()) as video:
        extractor = Extractor(source, tally, video.utc, walker)
        if opening := video.opening():
            walker.prime(opening)
            mog2.prime(opening)
        for frame in video.frames():
            extractor.update(frame)
            baseline = whole_mask(mog2, frame, mog2.update(frame))
            yield [whole_mask(walker, frame, walker.movement), baseline, mog2.mask(frame) > 0]


class _Remembering(AdaptiveModel):
    movement = Movement()

    def update(self, frame: Frame, protect: Sequence[Box] = ()) -> Movement:
        self.movement = super().update(frame, protect)
        return self.movement


def whole_mask(background: BackgroundModel, frame: Frame, movement: Movement) -> Mask:
    """Cut out every blob, and put the outlines back into a picture of the frame's size."""
    mask = np.zeros(frame.luma.shape, np.bool_)
    for blob in movement.blobs:
        cutout = segmenter_for(background)(frame, blob.box)
        left, top, right, bottom = cutout.region
        scaled = cv2.resize(cutout.mask * np.uint8(255), (right - left, bottom - top))
        mask[top:bottom, left:right] |= scaled > 127
    return mask


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Print each model's mask error (1 - F-measure) on the labelled clips in FOLDER."""
    try:
        clips = folder_errors(folder)
    except InputError as error:
        report(error)
        raise SystemExit(error.exit_status) from None
    click.echo(f"| Clip | {' | '.join(MODELS)} |\n|{' --- |' * (len(MODELS) + 1)}")
    for name, errors in clips.items():
        click.echo(f"| {name} | {' | '.join(f'{error:.3f}' for error in errors.values())} |")


if __name__ == "__main__":
    main()
