"""Things that happen to a camera's picture. Each returns a function of a picture and its time."""

import cv2
import numpy as np

from tests.vision.filming import grey, lit


def ramp(time_s, start_s, over_s):
    return float(np.clip((time_s - start_s) / over_s, 0, 1))


def lights(at_s, over_s=1e-6, level=0.4):
    """One lamp changes, so the left of the room changes more than the right."""

    def fault(image, time_s):
        rows, columns = image.shape[:2]
        after = np.tile(np.linspace(level, (1 + level) / 2, columns), (rows, 1))
        return lit(image, 1 + (after - 1) * ramp(time_s, at_s, over_s))

    return fault


def infrared(at_s, over_s=1e-6):
    """Colour goes, and the camera's own lamp lights the middle most."""

    def fault(image, time_s):
        y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in image.shape[:2]), indexing="ij")
        share = ramp(time_s, at_s, over_s)
        night = lit(grey(image), 1 - 0.3 * (x**2 + y**2))
        return cv2.addWeighted(image, 1 - share, night, share, 0)

    return fault


def exposure_drift(image, time_s):
    return lit(image, 0.85 + 0.2 * np.sin(time_s))


def shake(share=0.006):
    """Jolts of this share of the picture's width, on top of a slow drift and roll."""

    def fault(image, time_s):
        rows, columns = image.shape[:2]
        jolt = np.random.default_rng(round(time_s * 1000)).uniform(-1, 1, 2)
        motion = cv2.getRotationMatrix2D((columns / 2, rows / 2), 0.3 * np.sin(time_s), 1)
        motion[:, 2] += share * columns * (jolt + 0.3 * time_s)
        return cv2.warpAffine(image, motion, (columns, rows), borderMode=cv2.BORDER_REPLICATE)

    return fault


def wall_shadow(scene):
    def fault(image, time_s):
        body = scene.truth(time_s) / np.float32(255)
        rows = len(body)
        shadow = cv2.GaussianBlur(np.roll(body, rows // 12, axis=1), (0, 0), rows / 45)
        shadow[round(0.7 * rows) :] = 0
        return lit(image, 1 - 0.4 * shadow * (1 - body))

    return fault


def floor_shadow(scene, depth=0.4):
    def fault(image, time_s):
        body = scene.truth(time_s) / np.float32(255)
        floor = scene.passages[0].floor * len(body) - 2
        cast = np.array([[1, 1.2, -1.2 * floor], [0, -0.12, 1.12 * floor]])
        shadow = cv2.GaussianBlur(cv2.warpAffine(body, cast, scene.size), (0, 0), 1.2)
        return lit(image, 1 - depth * shadow * (1 - body))

    return fault


def chair(places):
    """`places` gives the chair's left edge at each time, or None."""

    def fault(image, time_s):
        if (left := places(time_s)) is not None:
            cv2.rectangle(image, (left, 120), (left + 26, 160), (40, 60, 90), cv2.FILLED)
            cv2.rectangle(image, (left, 95), (left + 5, 120), (40, 60, 90), cv2.FILLED)
        return image

    return fault
