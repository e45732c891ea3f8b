"""The empty scene in full detail, and where and how brightly the camera now sees it."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitstream.vision.grid import STILL, Affine, Grid, Image, Samples, moved


class Backdrop:
    """Stays put while the camera shakes, because each resampling would blur it a little more."""

    def __init__(self, planes: Sequence[Image]) -> None:
        self.planes: Sequence[Image] = [plane.astype(np.float32) for plane in planes]
        self.pose: Affine = STILL
        """Locates the frame's pixels in the planes."""
        self.gain = 1.0
        self.offset = 0.0

    def view(self, grid: Grid) -> Samples:
        """Return what the camera would see at the grid's points if nobody were there."""
        samples = grid.sample(self.planes, self.pose)
        samples[0] = self.exposed(samples[0])
        return samples

    def exposed(self, luma: Image) -> Image:
        """Return stored luma at the present exposure."""
        return np.minimum(luma * self.gain + self.offset, 255)

    def settle_exposure(self) -> None:
        """Store the planes at the present exposure."""
        luma = self.planes[0]
        cv2.addWeighted(luma, self.gain, luma, 0, self.offset, luma)
        self.gain, self.offset = 1.0, 0.0

    def settle_pose(self) -> None:
        """Store the planes as the camera now stands."""
        self.planes, self.pose = moved(self.planes, self.pose), STILL

    def learn(self, planes: Sequence[Image], rate: float, where: Image) -> None:
        """Move `rate` of the way to a frame's planes. `where` is a mask of any resolution."""
        back = STILL if self.pose is STILL else np.linalg.inv(self.pose).astype(np.float64)
        for plane, stored in zip(moved(planes, back), self.planes, strict=True):
            if where.shape != plane.shape:
                where = cv2.resize(where, plane.shape[::-1], interpolation=cv2.INTER_NEAREST)
            cv2.accumulateWeighted(plane, stored, rate, where)


def median_of(planes: Sequence[Image]) -> Image:
    """Return each pixel's median, the brighter of two, at a twentieth of `np.median`'s cost.

    >>> median_of([np.full((1, 1), level, np.uint8) for level in (9, 1, 200, 5, 7)]).item()
    7
    """
    rest = list(planes)
    for _ in range(len(rest) - len(rest) // 2):
        brightest = rest.pop()
        for index, plane in enumerate(rest):
            rest[index], brightest = np.minimum(plane, brightest), np.maximum(plane, brightest)
    return brightest
