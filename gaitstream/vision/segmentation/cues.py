"""Measurements that tell a body from noise and shadow, for each pixel of a walker's box.

A body has sharp edges all round it, stands upright, and keeps its own colours. A shadow fades out,
lies flat, and only dims the scene. Windows are in pixels, for a body about 80 high. The factors
only spread each cue over a byte. Any change here needs the trees rebuilt:
`python -m gaitstream.synthetic.outline_trees`.
"""

import cv2
import numpy as np

from gaitstream.vision.filters import (
    close,
    enlarged,
    largest,
    mean,
    smallest,
    smooth,
    steepness,
    tint,
)
from gaitstream.vision.grid import Image, Samples
from gaitstream.vision.segmentation.trees import Cues

BLACK = 12.0
"""Grey levels added to the scene before dividing by it, which steadies ratios in the dark."""
COLOURLESS = 1.0
"""Levels of U and V. Colour that varies less across a box is noise on a grey picture."""
STREAK = 31
"""Pixels. No part of a walker is this wide, but a shadow on the floor is."""


class Evidence:
    """One box of one frame, against the empty scene. `rows` are those that the blob spans."""

    def __init__(self, seen: Samples, expected: Samples, rows: slice) -> None:
        self._luma, self._scene = seen[0], np.abs(expected[0]) + BLACK
        self._raw = seen[0] - expected[0]
        self._difference = difference = smooth(self._raw)
        detail = difference - mean(difference, 7, 7)
        sizes = np.sort(np.abs(detail[::3, ::3]), axis=None)
        # Most of a box is empty, so the lower quartile measures noise and not the walker.
        self._noise = noise = float(np.hypot(3.2 * sizes[len(sizes) // 4], 1))
        size = np.abs(difference)
        # A shadow's edge is a ramp, which leaves no detail.
        new_edges = steepness(detail) - 0.25 * steepness(expected[0]) - noise
        edge = cv2.convertScaleAbs(_positive(new_edges) / (noise + 0.012 * self._scene), None, 48)
        upright_edge = mean(edge, 5, 3)
        size_u8 = cv2.convertScaleAbs(size)
        colour = _colour(seen, expected)
        height = np.arange(len(size), dtype=np.float32)[:, None] - rows.start
        height = np.broadcast_to(height * (180 / max(rows.stop - rows.start, 1)) - 100, size.shape)
        self.local: Cues = _stack(
            _signed(difference, 4 / noise),
            _signed(difference / self._scene, 100),
            _signed(detail * np.sign(difference), 4 / noise),
            _signed(height, 1),
            cv2.convertScaleAbs(self._luma),
            colour,
            mean(colour, 7, 7),
            upright_edge,
            mean(edge, 15, 7),
            close(upright_edge, 3, 13),
            close(upright_edge, 1, 31),
            _share(largest(smallest(size_u8, 1, STREAK), 1, STREAK), size_u8, noise),
            _share(size_u8, largest(size_u8, 5, 5), noise),
            _share(size_u8, largest(size_u8, 3, 25), noise),
        )
        """What each pixel and its surroundings show by themselves."""

    def given(self, log_odds: Image) -> Cues:
        """Return the local cues, and those that rest on a first guess at the body."""
        log_odds = log_odds.reshape(self._raw.shape)
        body = cv2.convertScaleAbs(np.tanh(log_odds / 2), None, 127.5, 127.5)
        near, around, wide = smooth(body), mean(body, 5, 5), mean(body, 11, 15)
        columns = body[: len(body) * 3 // 5 + 1].sum(axis=0, dtype=np.float32) ** 2
        across = np.arange(len(columns), dtype=np.float32)
        off_trunk = np.abs(across - columns @ across / (columns.sum() + 1))
        return _stack(
            *self.local,
            _signed(log_odds, 12),
            around,
            mean(body, 25, 5),
            wide,
            mean(body, 3, 35),
            _shifted(near, 4),
            _shifted(near, -4),
            _shifted(wide, -13),
            close(near, 1, 17),
            close(near, 19, 1),
            close(near, 9, 7),
            _signed(np.broadcast_to(off_trunk, body.shape), 2),
            *self._against_shade(body),
        )

    def _against_shade(self, body: Image) -> list[Image]:
        """Compare each pixel with the shade beside the body, and with the body's own luma."""
        outside = ((255 - largest(body, 3, 3)) * np.float32(1 / 255)) ** 2
        outside = outside * outside + 1e-4
        shade = mean(outside * self._difference / self._scene, 11, 15) / mean(outside, 11, 15)
        rest = self._raw - shade * self._scene
        size = cv2.convertScaleAbs(self._difference - shade * self._scene)
        inside = body.astype(np.float32) ** 2 + 1
        from_body = self._luma - mean(inside * self._luma, 9, 21) / mean(inside, 9, 21)
        return [
            _signed(shade, 200),
            _signed(rest / self._scene, 100),
            cv2.convertScaleAbs(rest, None, 6 / self._noise),
            mean(cv2.convertScaleAbs(size, None, 50 / self._noise), 7, 5),
            _share(cv2.convertScaleAbs(rest), largest(size, 5, 5), self._noise),
            cv2.convertScaleAbs(from_body, None, 4 / self._noise),
        ]


def _colour(seen: Samples, expected: Samples) -> Image:
    """Return the change of colour. It is 0 throughout for grey video, however that is encoded."""
    if all(cv2.meanStdDev(plane)[1].item() < COLOURLESS for plane in seen[1:]):
        return np.zeros(seen[0].shape, np.uint8)
    return enlarged(cv2.convertScaleAbs(tint(seen, expected), None, 8), seen[0].shape)


def _stack(*cues: Image) -> Cues:
    return np.concatenate([cue.ravel() for cue in cues]).reshape(len(cues), -1)


def _positive(image: Image) -> Image:
    return cv2.threshold(image, 0, 0, cv2.THRESH_TOZERO)[1]


def _signed(image: Image, factor: float) -> Image:
    return cv2.addWeighted(image, factor, image, 0, 128, dtype=cv2.CV_8U)


def _share(part: Image, whole: Image, noise: float) -> Image:
    return cv2.divide(part, cv2.convertScaleAbs(whole, None, 1, noise), None, 200)


def _shifted(image: Image, rows: int) -> Image:
    """Return what lies `rows` below each pixel."""
    padded = cv2.copyMakeBorder(image, abs(rows), abs(rows), 0, 0, cv2.BORDER_CONSTANT)
    return padded[abs(rows) + rows :][: len(image)]
