"""Single pictures of walkers in awkward light, with the truth, to fit the outline network on.

The ranges are meant to be wider than real footage. Colours are Y, U and V.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from gaitstream.synthetic.body import Capsule, Material, Outfit, Person, draw, pose
from gaitstream.vision.background.blobs import blobs_of
from gaitstream.vision.background.change import Limits
from gaitstream.vision.boxes import grown, shared
from gaitstream.vision.filters import NEUTRAL, smooth
from gaitstream.vision.frame import Box
from gaitstream.vision.grid import Grid, Image, warp
from gaitstream.vision.sampling import sampled

SIDE = 160
"""Pixels each way."""
MIDDLE = SIDE / 2
WHOLE = (0, 0, SIDE, SIDE)
HEIGHTS = ((30, 64), (64, 125), (170, 330))
"""Pixels: far away, usual, and so near that the picture ends above the feet."""


@dataclass(frozen=True, slots=True, eq=False)
class Still:
    """A frame's planes, the empty scene as a background model would know it, and the truth."""

    seen: list[Image]
    expected: list[Image]
    cover: Image
    """The share of each pixel that is a person."""
    box: Box


def random_still(rng: Generator) -> Still:
    """Draw a scene, one or two people, their shadows and a camera's faults."""
    height = rng.uniform(*HEIGHTS[rng.choice(3, p=[0.1, 0.8, 0.1])])
    shiny = rng.random() < 0.15
    headroom = rng.uniform(10, 80) if height > SIDE else max(MIDDLE - height / 2, 0)
    floor = height + (min(headroom, rng.uniform(6, 20)) if shiny else headroom)
    horizon = min(round(floor - rng.uniform(0.02, 0.35) * height), SIDE)
    scene = _scene(rng, horizon)
    level = float(scene[SIDE // 2, SIDE // 2, 0])
    person, cover = _person(rng, (MIDDLE, floor), height, level)
    nobody = rng.random() < 0.05
    light = _wall_light(rng, cover, horizon, height) * _floor_light(rng, cover, floor, height)
    if rng.random() < 0.12:
        feet_xy = (MIDDLE + rng.uniform(-0.35, 0.35) * height, floor - rng.uniform(0, 0.2) * height)
        other, other_cover = _person(rng, feet_xy, height * rng.uniform(0.6, 1), level)
        person, cover = person + other * (1 - cover[..., None]), cover + other_cover * (1 - cover)
    if rng.random() < 0.08:
        thing, thing_cover = _thing(rng, floor, height, level)
        person, cover = (
            thing + person * (1 - thing_cover[..., None]),
            np.maximum(cover, thing_cover),
        )
    if nobody:  # A shadow, a patch of light or rain has made the blob.
        person, cover = 0 * person, 0 * cover
    if rng.random() < 0.4:
        motion = rng.uniform(0.3, 1)
        person, cover = _blur(person, motion, 0.1), _blur(cover, motion, 0.1)
    if rng.random() < (0.5 if nobody else 0.12):  # Headlights, a lamp or a cloud.
        patch = np.tanh(_between(rng, 0.5, 4) * _blotches(rng, *rng.uniform(40, 150, 2)))
        light *= np.exp(rng.uniform(0.05, 0.4) * (patch + rng.uniform(-1, 1)))
    ground = _lit(rng, scene, light)
    if shiny:
        ground += _reflection(rng, person, cover, ground, floor)
    picture = ground * (1 - cover[..., None]) + person
    if rng.random() < 0.2:
        _occlude(rng, picture, scene, cover, floor, height)
    planes, grain = 3 if rng.random() < 0.4 else 1, _between(rng, 0.3, 3)
    if rng.random() < (0.5 if nobody else 0.1):
        planes, grain, dim = 1, rng.uniform(1.5, 7), rng.uniform(0.3, 0.7)
        picture[..., 0] = dim * picture[..., 0] + _rain(rng) * (rng.random() < 0.7)
        scene[..., 0] = dim * scene[..., 0] + grain / 2 * _blotches(rng, 2, 2)
    view = np.s_[0:SIDE, 0:SIDE] if nobody else _view(rng, cover)
    seen = _planes(_filmed(rng, picture, grain)[view])[:planes]
    expected = _planes(_remembered(rng, scene)[view])[:planes]
    cover = cover[view].copy()
    half = round(rng.uniform(12, 50))
    anywhere = grown((SIDE // 2,) * 4, half / 2, half)
    box = anywhere if nobody else _blob_box(rng, seen, expected, cover)
    return Still(seen, expected, cover, box)


def _between(rng: Generator, low: float, high: float) -> float:
    """Draw a value of which each doubling is equally likely."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _blotches(rng: Generator, width: float, height: float) -> Image:
    noise = rng.standard_normal((int(SIDE / height) + 2, int(SIDE / width) + 2), np.float32)
    return cv2.resize(noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _blur(image: Image, across: float, down: float = 0) -> Image:
    return cv2.GaussianBlur(image, (0, 0), across, sigmaY=down)


def _moved(image: Image, right: float, down: float, tilt: float = 0) -> Image:
    return warp(image, np.array([[1, 0, -right], [tilt, 1, -down]], float), (SIDE, SIDE))


def _colour(rng: Generator, luma: float, spread: float = 7) -> list[float]:
    return [min(max(luma, 8), 250), *rng.normal(NEUTRAL, spread, 2)]


def _scene(rng: Generator, horizon: int) -> Image:
    level = rng.uniform(55, 225)
    scene = np.full((SIDE, SIDE, 3), _colour(rng, level), np.float32)
    if rng.random() < 0.55:
        scene[horizon:] = _colour(rng, level * rng.uniform(0.4, 1.1))
        scene[horizon - rng.integers(5) : horizon, :, 0] *= rng.uniform(0.7, 1.3)
    for _ in range(rng.choice([0, 0, 0, 3, 30, 30, 120])):
        start = rng.integers(0, SIDE, 2)
        ends = start.tolist(), (start + rng.integers(-50, 50, 2) // rng.integers(1, 4)).tolist()
        colour = _colour(rng, rng.normal(level, 50))
        if rng.random() < 0.5:
            cv2.rectangle(scene, *ends, colour, cv2.FILLED)
        else:
            cv2.line(scene, *ends, colour, int(rng.integers(1, 4)))
    scene[..., 0] *= 1 + rng.uniform(0, 0.1) * _blotches(rng, 60, 60)
    scene[..., 0] += _between(rng, 0.3, 5) * _blotches(rng, rng.uniform(2, 8), rng.uniform(1.5, 3))
    return _moved(_blur(scene, 0.6), 0, 0, rng.uniform(-0.05, 0.05))


def _cloth(rng: Generator, level: float) -> float:
    """Draw a grey that is dark, or close to the scene's `level`, or anything."""
    greys = [rng.uniform(12, 60), rng.normal(level, 22), rng.uniform(30, 250)]
    return float(rng.choice(greys, p=[0.35, 0.35, 0.3]))


def _body(rng: Generator) -> list[Capsule]:
    """Pose someone in loose clothes and real shoes, with the face in front of the hair."""
    bare = Person.random(rng)
    girth, foot, ankle, shoe = rng.uniform([0.95, 1, 1, 1], [1.15, 1.35, 1.3, 1.7])
    dressed = replace(bare, girth=bare.girth * girth, foot=bare.foot * foot)
    dressed = replace(dressed, ankle=bare.ankle * ankle, shoe=bare.shoe * shoe)
    body = pose(dressed, Outfit.random(rng), rng.random(1))
    hair = next(index for index, part in enumerate(body) if part.material == Material.HAIR)
    skull, forwards = body[hair - 1], np.array([rng.uniform(0.015, 0.03), -0.015, 0])
    face = replace(skull, start=skull.start + forwards, start_radius=rng.uniform(0.03, 0.04))
    return [*body[: hair + 1], face, *body[hair + 1 :]]


def _person(
    rng: Generator, feet_xy: tuple[float, float], height: float, level: float
) -> tuple[Image, Image]:
    """Return a person's colours, already multiplied by their cover, and the cover."""
    body = _body(rng)
    view_deg = rng.normal(rng.choice([90, 270]), 10) if rng.random() < 0.7 else rng.uniform(0, 360)
    colours = np.array(
        [[*_colour(rng, _cloth(rng, level), rng.choice([2, 12])), 255] for _ in Material]
    )
    alike = rng.random() < 0.12
    colours[Material.SKIN, :3] = level * rng.uniform(0.55, 1.3), 116, 143
    for material in (Material.HAIR, Material.SHOES):
        if rng.random() < 0.5:
            colours[material, 0] = rng.uniform(15, 75)
    if alike:  # As against the light.
        colours[:] = colours[0]
    double = np.zeros((2 * SIDE, 2 * SIDE, 4), np.uint8)
    place, tilt_deg = (2 * feet_xy[0], 2 * feet_xy[1]), rng.uniform(0, rng.choice([15, 15, 40]))
    for parts in (body[:5], body[5:-3], body[-3:]):  # One leg and one arm catch other light.
        lit = (colours * [rng.uniform(0.85, 1.15), 1, 1, 1]).clip(1, 255).astype(np.uint8)
        draw(double, parts, 0, place, 2 * height, view_deg, lit, tilt_deg)
    image = cv2.resize(double, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    if rng.random() < 0.6:  # Real clothes and hair have no such smooth edges.
        size, sway = rng.uniform(3, 12), rng.uniform(0.003, 0.012) * height
        y, x = (at + sway * _blotches(rng, size, size) for at in np.indices((SIDE, SIDE), "f"))
        image = np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR), np.float32)
    person, cover = image[..., :3].copy(), image[..., 3] / 255
    if rng.random() < 0.9:
        person[..., 0] *= _folds(rng, cover)
    if rng.random() < 0.1:  # Checks or stripes.
        weave = np.tanh(3 * _blotches(rng, *rng.choice([2, 4, 50], 2)))
        person[..., 0] *= 1 + rng.uniform(0.2, 0.7) * weave
    if rng.random() < 0.4:  # Soles, socks and laces.
        feet = np.clip((np.arange(SIDE) - feet_xy[1]) / (0.05 * height) + 2.2, 0, 1)[:, None]
        person[..., 0] *= (1 + rng.uniform(0.2, 0.5) * feet * _blotches(rng, 5, 2)).clip(0.3, 2)
    if rng.random() < 0.35:
        centre = np.add(feet_xy, [rng.uniform(-8, 8), -height * rng.uniform(0.5, 0.8)])
        reach = (0, rng.uniform(8, 20)) if rng.random() < 0.7 else (12, 0)
        ends = (centre - reach).astype(int).tolist(), (centre + reach).astype(int).tolist()
        stripe = cv2.line(np.zeros_like(cover), *ends, 1, int(rng.integers(2, 9)))
        person[..., 0] += stripe * (cover * _cloth(rng, level) - person[..., 0])
    return person, cover


def _folds(rng: Generator, cover: Image) -> Image:
    """Return the shading of a rounded body in creased cloth."""
    rounded = _blur(cover, 2)
    down, across = np.gradient(rounded)
    shading = 1 + rng.normal() * across + rng.uniform(0, 0.6) * down
    shading += rng.normal(0, 3) * np.gradient(_blur(cover, 5, 2), axis=1)  # Light from one side.
    shading -= rng.uniform(0, 0.5) * (1 - rounded)
    shading += _between(rng, 0.02, 0.2) * _blotches(rng, rng.uniform(6, 14), rng.uniform(10, 25))
    shading += _between(rng, 0.01, 0.14) * _blotches(rng, rng.uniform(2, 4), rng.uniform(2, 7))
    return np.asarray(shading.clip(0.3, 2))


def _wall_light(rng: Generator, cover: Image, horizon: int, height: float) -> Image:
    light = np.ones_like(cover)
    for _ in range(rng.choice(3, p=[0.5, 0.25, 0.25])):
        shadow = _moved(cover, rng.uniform(-0.3, 0.3) * height, rng.uniform(-0.08, 0.12) * height)
        softness = _between(rng, 0.8, 2) if rng.random() < 0.1 else _between(rng, 2.5, 9)
        depth = rng.uniform(0.15, 0.55) * min(softness / 3, 1)
        light[:horizon] *= 1 - depth * _blur(shadow, softness)[:horizon]
    return np.maximum(light, 0.5)


def _floor_light(rng: Generator, cover: Image, floor: float, height: float) -> Image:
    light = np.ones_like(cover)
    for _ in range(rng.integers(3)):
        lean, squash = rng.normal(0, 0.8), rng.choice([-1, 1]) * _between(rng, 0.06, 0.3)
        root = floor - rng.uniform(0, 0.05) * height
        cast = np.array([[1, lean, -lean * floor], [0, squash, root - squash * floor]])
        shadow = cv2.warpAffine(_blur(cover, 0.5, 2), cast, (SIDE, SIDE))
        softness = _between(rng, 0.5, 3)
        depth = rng.uniform(0.4, 0.7) if rng.random() < 0.2 else rng.uniform(0.1, 0.5)
        light *= 1 - depth * _blur(shadow, 1.5 * softness, softness)
    if rng.random() < 0.18:  # Sunlight.
        lean, squash = rng.normal(0, 0.9), rng.choice([-1, 1]) * _between(rng, 0.1, 0.6)
        root = floor - rng.uniform(0, 0.03) * height
        cast = np.array([[1, lean, -lean * floor], [0, squash, root - squash * floor]])
        shadow = _blur(cv2.warpAffine(cover, cast, (SIDE, SIDE)), rng.uniform(0.4, 1.2))
        light = 1 - rng.uniform(0.3, 0.65) * shadow
    if rng.random() < 0.6:
        feet = cover * (np.arange(SIDE) > floor - 0.08 * height)[:, None]
        under = _moved(feet, rng.normal(0, 3), rng.uniform(0, 0.04) * height)
        under = _blur(under, rng.uniform(2, 8), rng.uniform(1, 2.5))
        light *= 1 - (rng.uniform(0.2, 1.1) * under).clip(0, 0.6)
    return light


def _reflection(rng: Generator, person: Image, cover: Image, ground: Image, floor: float) -> Image:
    """Return what a polished floor adds to the `ground` below a person."""
    mirror = np.array([[1, 0, 0], [0, -1, 2 * floor - rng.uniform(0, 4)]])
    contrast = (
        warp(person, mirror, (SIDE, SIDE)) - ground * warp(cover, mirror, (SIDE, SIDE))[..., None]
    )
    depth = (np.arange(SIDE, dtype=np.float32) - floor)[:, None, None]
    strength = rng.uniform(0.12, 0.62) * np.exp(-depth.clip(0) / _between(rng, 25, 300))
    blurred = _blur(contrast, _between(rng, 0.2, 3), _between(rng, 0.2, 4))
    return np.asarray(strength * (depth > -0.05 * floor) * blurred)


def _thing(rng: Generator, floor: float, height: float, level: float) -> tuple[Image, Image]:
    """Return something that is carried, pushed or led, as `_person` returns a person."""
    cover = np.zeros((SIDE, SIDE), np.uint8)
    centre = np.array([MIDDLE, floor]) + height * rng.uniform([-0.6, -0.5], [0.6, -0.15])
    reach = height * rng.uniform(0.05, [0.25, 0.15])
    if rng.random() < 0.5:
        cv2.ellipse(cover, (centre.tolist(), (2 * reach).tolist(), rng.normal(0, 15)), 255, -1)
    else:
        start, end = np.array([centre - reach, centre + reach], int).tolist()
        cv2.rectangle(cover, start, end, 255, -1)
    for _ in range(rng.integers(5)):
        x = centre[0] + rng.uniform(-1, 1) * reach[0]
        start, end = np.array([(x, centre[1]), (x + rng.normal(0, 4), floor)], int).tolist()
        cv2.line(cover, start, end, 255, int(rng.integers(1, 5)), cv2.LINE_AA)
    share = cover / np.float32(255)
    thing = share[..., None] * np.array(_colour(rng, _cloth(rng, level)), np.float32)
    thing[..., 0] *= _folds(rng, share)
    return thing, share


def _occlude(
    rng: Generator, picture: Image, scene: Image, cover: Image, floor: float, height: float
) -> None:
    """Stand something in front. The truth keeps what is behind a post, and not a wall."""
    if rng.random() < 0.7:
        left = max(round(MIDDLE + rng.uniform(-0.3, 0.2) * height), 0)
        top = 0 if rng.random() < 0.7 else max(round(floor - rng.uniform(0.3, 0.7) * height), 0)
        where = np.s_[top:, left : left + round(rng.uniform(0.03, 0.13) * min(height, 125))]
    else:
        where = np.s_[round(floor - rng.uniform(0.1, 0.45) * height) :, 0:SIDE]
        cover[where] = 0
    if rng.random() < 0.8:
        scene[where] = _colour(rng, rng.normal(scene[0, 0, 0], 40))
    picture[where] = scene[where]


def _rain(rng: Generator) -> Image:
    """Return the light that drops and insects near an infrared lamp add."""
    lit, slant = np.zeros((SIDE, SIDE), np.uint8), rng.normal(0, 0.3)
    for x, y in rng.integers(-10, SIDE, (rng.integers(2, 30), 2)).tolist():
        length, glow = int(rng.integers(4, 40)), int(rng.integers(20, 150))
        cv2.line(
            lit, (x, y), (x + round(slant * length), y + length), glow, int(rng.choice([1, 1, 2]))
        )
    if rng.random() < 0.3:
        cv2.circle(lit, rng.integers(0, SIDE, 2).tolist(), int(rng.integers(2, 12)), 200, -1)
    return _blur(lit, _between(rng, 0.5, 1.5))


def _lit(rng: Generator, scene: Image, light: Image) -> Image:
    """Return the scene in shadow, with texture that no model foresees, such as grass."""
    picture = scene.copy()
    texture = _blur(_blotches(rng, rng.uniform(1, 2), 1), 0.4) * _between(rng, 0.3, 9)
    picture[..., 0] += texture * (1 + rng.uniform(0, 0.3) * _blotches(rng, 30, 12))
    if rng.random() < 0.25:
        streaks = (_blotches(rng, rng.uniform(3, 25), 2) - 1.8).clip(0)
        picture[..., 0] += rng.uniform(-40, 40) * streaks
    picture[..., 0] *= light
    cast = rng.normal(NEUTRAL, 4, 2).astype(np.float32)
    picture[..., 1:] = cast + (picture[..., 1:] - cast) * light[..., None]
    return picture


def _filmed(rng: Generator, picture: Image, grain: float) -> Image:
    """Add sharpening or blur, sensor noise and compression."""
    if rng.random() < 0.5:
        picture = picture + rng.uniform(0, 1.2) * (picture - _blur(picture, 1))
    else:
        picture = _blur(picture, rng.uniform(0.2, 1))
    noise = grain * rng.standard_normal((SIDE, SIDE), np.float32)
    luma = (picture[..., 0] + noise).clip(0, 255).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", luma, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(65, 99))])[1]
    picture[..., 0] = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)
    for plane in (1, 2):
        picture[..., plane] += _between(rng, 0.2, 1.5) * _blotches(rng, 5, 5)
    return picture


def _remembered(rng: Generator, scene: Image) -> Image:
    """Return the scene slightly misplaced, blurred and wrongly lit."""
    scene = _blur(_moved(scene, *rng.normal(0, [0.3, 0.3, 0.002])), rng.uniform(0.2, 0.8))
    scene[..., 0] *= 1 + _between(rng, 0.003, 0.04) * _blotches(rng, rng.uniform(20, 60), 70)
    if rng.random() < 0.3:  # Some of an earlier shadow was learnt.
        stains = (_blotches(rng, rng.uniform(10, 40), rng.uniform(10, 50)) - 0.5).clip(0, 1)
        scene[..., 0] *= 1 - rng.uniform(0.04, 0.18) * stains
    return scene


def _planes(picture: Image) -> list[Image]:
    luma, *chroma = cv2.split(picture.clip(0, 255).round().astype(np.uint8))
    return [luma, *(cv2.pyrDown(plane) for plane in chroma)]


def _view(rng: Generator, cover: Image) -> tuple[slice, slice]:
    """Return the part that is in the picture, whose edge may be near the person or cut them."""
    x, y, width, rows = cv2.boundingRect((cover > 0.5).view(np.uint8))
    inwards = rng.uniform(-8, [0.3 * width, 2, 0.3 * width, 2]) * [1, 1, -1, -1]
    edges = np.where(rng.random(4) < 0.1, inwards + np.array([x, y, x + width, y + rows]), WHOLE)
    left, top, right, bottom = edges.clip(0, SIDE).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def _blob_box(rng: Generator, seen: list[Image], expected: list[Image], cover: Image) -> Box:
    """Return the box that the small image gives: with some shadow, or without a faint foot."""
    x, y, width, rows = cv2.boundingRect((cover > 0.5).view(np.uint8))
    true = (x, y, x + width, y + rows)
    if rng.random() < 0.4:  # As a track expects it.
        left, top, right, bottom = (
            np.rint(true + rng.normal(0, 0.03 * rows, 4)).astype(int).tolist()
        )
        return left, top, right, bottom
    grid = Grid.over((0, 0, cover.shape[1], len(cover)), int(rng.integers(1, 3)))
    now, before = sampled(grid, seen), sampled(grid, expected)
    variance = np.full_like(now[0], 2.2 * np.median(smooth(now[0] - before[0]) ** 2))
    blobs = blobs_of(Limits(before[0], variance).judge(now, before).solid, grid)
    found = max((blob.box for blob in blobs), key=lambda box: shared(box, true), default=true)
    return found if shared(found, true) > 0.5 * width * rows else true
