"""What a camera does to everyone's silhouettes, learnt from the walks that pass it.

A new room, height or angle moves all walks the same way. Taking that shift off lets people who were
enrolled elsewhere be named here.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitstream.recognition.bands import AXES, BANDS, WEIGHTS, shipped_prior
from gaitstream.recognition.probe import Probe
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates, squared_distances

MEMORY = 300
"""Walks. Older ones fade, so that the statistics follow the seasons and a camera that is moved."""
GALLERY_DOUBT, CAMERA_DOUBT = 1.5, 3.0
"""The shift is trusted by half with this many other people enrolled, or this many walks seen."""


@dataclass(frozen=True, slots=True, eq=False)
class CameraStatistics:
    """The running mean of the walks that pass one camera in one direction."""

    mean: Floats
    """Shape (bands, AXES)."""
    walks: int

    def merged(self, newer: "CameraStatistics") -> "CameraStatistics":
        walks = min(self.walks + newer.walks, max(MEMORY, newer.walks))
        return CameraStatistics(self.mean + (newer.mean - self.mean) * (newer.walks / walks), walks)

    def to_bytes(self) -> bytes:
        values = np.append(self.mean, self.walks).astype("<f4")
        return shipped_prior().fingerprint.encode() + values.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self | None:
        """Return None if the bytes are damaged, or come from a release with other features."""
        mark = shipped_prior().fingerprint.encode()
        if not data.startswith(mark) or len(data) != len(mark) + 4 * (len(BANDS) * AXES + 1):
            return None
        values = np.frombuffer(data, "<f4", offset=len(mark))
        sound = (abs(values) <= MEMORY).all() and values[-1] >= 1
        return cls(values[:-1].reshape(len(BANDS), AXES), int(values[-1])) if sound else None


def adapted(probe: Probe, camera: CameraStatistics, templates: Templates) -> Probe:
    """Add a reading of the probe as it would look in the conditions of the enrolled walks.

    The probe as it was stays too, so statistics that are out of date cost no names.
    """
    apart = WEIGHTS @ squared_distances(camera.mean[:, None], templates.points)[:, 0]
    nearest = np.lexsort((apart, templates.owners))[templates.firsts]
    others = len(nearest) - 1
    trust = others / (others + GALLERY_DOUBT) * camera.walks / (camera.walks + CAMERA_DOUBT)
    shift = trust * (templates.points[:, nearest].mean(axis=1) - camera.mean)
    return replace(probe, adapted=probe.points + shift)
