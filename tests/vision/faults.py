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


def dim_until(at_s, lamp=1.0):
    """The scene is dim until a lamp comes on. `lamp` may say how well it lights each pixel."""
    return lambda image, time_s: lit(image, 0.35 + 0.65 * lamp * (time_s >= at_s))


def pool_of_light(size):
    y, x = np.indices(size[::-1]) / size[1]
    return np.exp(-((x - size[0] / size[1] / 2) ** 2 + (y - 0.6) ** 2) / 0.15)


def headlights(image, time_s):
    """A beam sweeps across a dim scene."""
    across = np.arange(image.shape[1]) / image.shape[1] - 0.6 * (time_s - 1.5)
    return lit(image, np.tile(0.5 + 0.5 * np.exp(-((across / 0.15) ** 2)), (len(image), 1)))


def rain_at_night(image, time_s):
    """Grey, dim and grainy, with drops and an insect that the camera's own lamp lights."""
    rng, (rows, columns) = np.random.default_rng(round(time_s * 1000)), image.shape[:2]
    glow = np.zeros((rows, columns), np.uint8)
    for x, y, length, level in rng.integers(
        (0, 0, 8, 40), (columns, rows, 35, 150), (30, 4)
    ).tolist():
        cv2.line(glow, (x, y), (x - length // 6, y + length), level)
    cv2.circle(glow, (round(700 * time_s % 900), round(70 + 40 * np.sin(9 * time_s))), 9, 190, -1)
    night = 0.4 * grey(image)[..., 0] + cv2.blur(glow, (2, 2)) + rng.normal(0, 4, glow.shape)
    return np.dstack([night.clip(0, 255).astype(np.uint8)] * 3)


def sun(scene):
    """Grey video with a sharp, dark shadow that falls towards the camera."""

    def fault(image, time_s):
        body = scene.truth(time_s) / np.float32(255)
        floor = scene.passages[0].floor * len(body) - 1
        cast = np.array([[1, 0.6, -0.6 * floor], [0, -0.25, 1.25 * floor]])
        return grey(lit(image, 1 - 0.5 * cv2.warpAffine(body, cast, scene.size) * (1 - body)))

    return fault


def polished_floor(scene):
    def fault(image, time_s):
        floor = round(scene.passages[0].floor * len(image))
        rows = min(floor, len(image) - floor)
        above = np.s_[floor - 1 : floor - 1 - rows : -1]
        strength = (scene.truth(time_s)[above] / 255 * np.linspace(0.5, 0.2, rows)[:, None])[
            ..., None
        ]
        below = image[floor : floor + rows]
        below[:] = below * (1 - strength) + image[above] * strength
        return image

    return fault


def in_front(*regions):
    """Something stands in front of the path. Each region is an index into the picture."""

    def fault(image, _):
        for region in regions:
            image[region] = (150, 135, 120)
        return image

    return fault


def comes_along(scene, *shapes):
    """Filled polygons that keep up with the walker, in body heights ahead and up from the floor."""

    def fault(image, time_s):
        passage, truth = scene.passages[0], scene.truth(time_s)
        height, floor = passage.height * len(image), passage.floor * len(image)
        if (head := np.nonzero(truth[: round(floor - 0.8 * height)])[1]).size:
            way = 1 if passage.rightwards else -1
            for shape in shapes:
                corners = np.multiply(shape, (way * height, -height)) + np.array(
                    [head.mean(), floor]
                )
                cv2.fillPoly(image, [corners.astype(np.int32)], (50, 60, 80))
        return image

    return fault


def rolled(degrees):
    def fault(image, _):
        rows, columns = image.shape[:2]
        turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
        return cv2.warpAffine(image, turn, (columns, rows), borderMode=cv2.BORDER_REPLICATE)

    return fault
