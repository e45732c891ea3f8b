"""Fit the network that tells people from things: `python -m gaitstream.synthetic.figures`.

It sees generated masks only. People and things are spoilt in the same ways, so that a ragged edge
says nothing.
"""

from itertools import product

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from gaitstream.synthetic.body import Outfit, Person, draw, pose
from gaitstream.vision.figures import NETWORK, Figure, thumbnail_of
from gaitstream.vision.grid import Image

SIDE, HEIGHT = 128, 64
"""Pixels of the canvas, and of a body on it."""
MIDDLE, FLOOR = SIDE // 2, (SIDE + HEIGHT) // 2
BODIES, MASKS, EPOCHS, HIDDEN = 4000, 200_000, 16, 128
SHARES = (0.54, 0.21, 0.11, 0.09, 0.05)
"""Of each `Figure` among the masks."""


def random_body(rng: Generator) -> Image:
    """Return someone seen from any side, and from up to 45 degrees above."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    body = pose(Person.random(rng), Outfit.random(rng), rng.random(1))
    tilt_deg = rng.uniform(0, rng.choice([15, 45]))
    draw(mask, body, 0, (MIDDLE, FLOOR), HEIGHT, rng.uniform(0, 360), None, tilt_deg, 4)
    _, top, _, rows = cv2.boundingRect(mask)
    head = round(np.nonzero(mask[top + 3])[0].mean())
    if rng.random() < 0.2:  # Long hair, or a hood.
        cv2.ellipse(mask, (head, top + 8), (int(rng.integers(4, 7)), 8), 0, 0, 360, 255, -1)
    if rng.random() < 0.25:  # A loose coat or a dress.
        shoulder, hem, length = rng.uniform([0.08, 0.09, 0.55], [0.13, 0.16, 0.8])
        corners = np.array([(-shoulder, 0.2), (shoulder, 0.2), (hem, length), (-hem, length)])
        cv2.fillConvexPoly(mask, (corners * rows + np.array([head, top])).astype(np.int32), 255)
    return mask


def random_mask(figure: Figure, bodies: list[Image], rng: Generator) -> Image:
    """Return a spoilt mask of this kind, cropped to its edges. It may be empty."""
    mask = bodies[rng.integers(len(bodies))].copy()
    if figure == Figure.THING:
        mask = _thing(mask, rng)
        if rng.random() < 0.25:  # Glass, or paint of the scene's own colour.
            mask[_blotches(rng, int(rng.integers(10, 30))) > rng.uniform(0, 1.2)] = 0
        if rng.random() < 0.2:
            mask |= np.roll(_thing(0 * mask, rng), rng.integers(-28, 28, 2), (0, 1))
    elif figure == Figure.UPPER_BODY:
        mask[FLOOR - round(rng.uniform(0.27, 0.68) * HEIGHT) :] = 0
    elif figure == Figure.SEVERAL:
        for _ in range(rng.choice([1, 1, 1, 2])):
            shift = round(rng.normal(0, 7)), rng.choice([-1, 1]) * rng.integers(9, 28)
            mask |= np.roll(bodies[rng.integers(len(bodies))], shift, (0, 1))
    elif rng.random() < 0.15:  # Something comes along, or a shadow has stayed on.
        centre = MIDDLE + rng.uniform(-30, 30), FLOOR - rng.uniform(0, 22)
        cv2.ellipse(mask, (centre, rng.uniform(4, [32, 20]).tolist(), rng.normal(0, 20)), 255, -1)
    elif rng.random() < 0.1:  # The head is cut off, or was not found.
        mask[: cv2.boundingRect(mask)[1] + rng.integers(2, 9)] = 0
    turn_deg = rng.normal(0, rng.choice([3, 3, 10]))
    turn_deg += rng.choice([-90, 90]) if figure == Figure.SIDEWAYS else 0
    stretch = rng.uniform(0.9, 1.3)
    to_mask = cv2.getRotationMatrix2D((MIDDLE, MIDDLE), turn_deg, 1)
    to_mask[0] = (to_mask[0] - [0, 0, MIDDLE]) / stretch + [0, 0, MIDDLE]
    turned = cv2.warpAffine(mask, to_mask, (SIDE, SIDE), flags=cv2.WARP_INVERSE_MAP | 1)
    soft = cv2.GaussianBlur(turned, (0, 0), rng.uniform(0.5, 1.4))
    ragged = _blotches(rng, int(rng.integers(12, 40))) * rng.uniform(0, 55) + rng.uniform(-20, 60)
    mask = ((soft > 8) & (soft + ragged > 127)) * np.uint8(255)
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width]


def _blotches(rng: Generator, cells: int) -> Image:
    return cv2.resize(
        rng.standard_normal((cells, cells), np.float32), (SIDE, SIDE), interpolation=2
    )


def _thing(body: Image, rng: Generator) -> Image:
    """Return leaves, a turned shape such as a bottle, a vehicle, a boat, an arm or an animal."""
    mask, kind = np.zeros_like(body), rng.integers(9)
    reach = np.array([np.exp(rng.uniform(np.log(4), np.log(45))), rng.uniform(12, 32)])
    if kind == 0:
        rows, columns = np.ogrid[-MIDDLE:MIDDLE, -MIDDLE:MIDDLE]
        swell = 1 - (columns / reach[0]) ** 2 - (rows / reach[1]) ** 2
        swell += rng.uniform(0.2, 1) * _blotches(rng, int(rng.integers(6, 24)))
        mask[swell > 0] = 255
    elif kind == 1:
        knots = np.sort([0, *rng.random(rng.integers(3)), 1]).repeat(2)
        widths = rng.uniform(0.15, 1, len(knots) // 2).repeat(2) * rng.uniform(4, 18)
        if rng.random() < 0.5:
            knots = np.array([0, rng.uniform(0.03, 0.2), rng.uniform(0.2, 0.45), 1])
            widths = np.array([1, 1, 0, 0]) * rng.uniform(1.5, 4) + np.array(
                [0, 0, 1, 1]
            ) * rng.uniform(6, 14)
        half = np.interp(np.linspace(0, 1, HEIGHT), knots, widths)
        mask[FLOOR - HEIGHT : FLOOR] = 255 * (np.abs(np.arange(SIDE) - MIDDLE) < half[:, None])
    elif kind == 2:
        for _ in range(rng.integers(1, 4)):
            corners = MIDDLE + reach * (
                rng.normal(0, 0.3, 2) + rng.uniform(-1, 1, (rng.integers(3, 16), 2))
            )
            cv2.fillConvexPoly(mask, cv2.convexHull(corners.astype(np.int32)), 255)
    elif kind == 3:
        at = np.array([MIDDLE, FLOOR - HEIGHT], float)
        for _ in range(rng.integers(1, 4)):
            to = at + rng.normal([0, 22], [14, 10])
            cv2.line(
                mask,
                at.astype(int).tolist(),
                to.astype(int).tolist(),
                255,
                int(rng.integers(2, 18)),
            )
            at = to
    elif kind >= 7:
        for place in MIDDLE + rng.normal(0, 16, (rng.choice([1, 1, 2, 3]), 2)):
            _car(mask, place, rng)
    elif kind == 6:
        y, x = np.abs(np.indices(mask.shape) - MIDDLE) / [[[26]], [[rng.uniform(10, 40)]]]
        taper = 1 + rng.uniform(0, 0.5) * (MIDDLE - np.arange(SIDE)[:, None]) / 26
        power = rng.uniform(2, 6)
        mask[np.abs(x * taper) ** power + y**power < 1] = 255
    else:
        across, down = rng.integers([14, 4], [56, 14]).tolist()
        if kind == 4 and rng.random() < 0.4:  # Someone who sits in it.
            mask[:MIDDLE] = np.roll(body, rng.integers(-across, across), axis=1)[:MIDDLE]
        cv2.ellipse(mask, (MIDDLE, MIDDLE), (across, down), 0, 0, 360, 255, -1)
        for _ in range(rng.integers(6) if kind == 5 else 1):
            root = MIDDLE + int(rng.integers(-across, across))
            tip = root + int(rng.integers(-8, 8)), MIDDLE + int(rng.integers(-16, 28))
            cv2.line(mask, (root, MIDDLE), tip, 255, int(rng.integers(2, 9)))
    return mask


def _car(mask: Image, place: Image, rng: Generator) -> None:
    """Draw a car or a van from any side and height, with its shadow and perhaps without glass."""
    turn, tilt = rng.choice([0, np.pi / 2]) + rng.normal(0, 0.35), rng.uniform(0.05, 1.5)
    along, aside = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    axes = np.array([along * [1, np.sin(tilt)], aside * [1, np.sin(tilt)], [0, -np.cos(tilt)]])
    axes *= rng.uniform(7, 14)
    length, roof = rng.uniform([1.8, 1.3], [3, 2.6])

    def block(low: list[float], high: list[float], level: int) -> None:
        corners = np.array(list(product(*zip(low, high, strict=True)))) @ axes + place
        cv2.fillConvexPoly(mask, cv2.convexHull(corners.astype(np.int32)), level)

    if rng.random() < 0.5:
        x, y = rng.normal(0, 0.8, 2)
        block([x - length, y - 0.9, 0], [x + length, y + 0.9, 0], 255)
    for x, y in product((-0.6 * length, 0.6 * length), (-0.8, 0.8)):
        block([x - 0.3, y - 0.1, 0], [x + 0.3, y + 0.1, 0.5], 255)
    block([-length, -0.9, 0.3], [length, 0.9, 0.9], 255)
    block([-0.7 * length, -0.7, 0.9], [0.4 * length, 0.7, roof], 255)
    for _ in range(rng.integers(4)):  # A pane or a panel as grey as the road.
        low = rng.uniform([-length, -0.9, 0.6], [length, 0, roof])
        block(low.tolist(), (low + rng.uniform(0, [1.5, 1.8, 0.5])).tolist(), 0)


def examples(count: int, bodies: list[Image], rng: Generator) -> tuple[list[Image], list[int]]:
    figures = rng.choice(len(Figure), count, p=SHARES).tolist()
    pairs = ((random_mask(Figure(figure), bodies, rng), figure) for figure in figures)
    masks, figures = zip(*((mask, figure) for mask, figure in pairs if mask.size), strict=True)
    return list(masks), list(figures)


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    masks, figures = examples(MASKS, [random_body(rng) for _ in range(BODIES)], rng)
    inputs = np.array([thumbnail_of(mask) for mask in masks])
    network = MLPClassifier((HIDDEN,), alpha=0.01, random_state=0)
    for _ in range(EPOCHS):
        network.partial_fit(inputs, figures, classes=range(len(Figure)))
    NETWORK.save(network.coefs_, network.intercepts_)
    print(f"Wrote {NETWORK.file}")


if __name__ == "__main__":
    main()
