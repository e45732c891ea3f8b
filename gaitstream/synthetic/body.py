"""A generated walker: tapered capsules, posed in 3D and projected.

Lengths are shares of body height and angles are degrees. Axes: x forwards, y up, z to the side.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.synthetic.traits import Traits, trait

Floats = NDArray[np.float64]
Bag = Literal["hand", "hip", "back"]

SUBPIXEL_BITS = 4
"""OpenCV draws at sixteenths of a pixel."""


@dataclass(frozen=True)
class Person(Traits):
    """A build and a way of walking. The defaults are the average person."""

    hip_y: float = trait(0.51, 0.018)
    shoulder_y: float = trait(0.815, 0.008)
    shoulder_z: float = trait(0.098, 0.008)
    head_radius: float = trait(0.052, 0.003)
    head_x: float = trait(0.022, 0.011, restless=2.5)
    head_length: float = trait(0.008, 0.005)
    nod: float = trait(0, 8, restless=4)
    neck: float = trait(0.033, 0.003)
    hair: float = trait(0.0, 0.04)
    girth: float = trait(1.0, 0.11)
    belly: float = trait(1.0, 0.08)
    chest: float = trait(1.0, 0.08)
    seat: float = trait(0.005, 0.007)
    calf: float = trait(1.0, 0.1)
    ankle: float = trait(0.027, 0.004)
    shoe: float = trait(0.014, 0.002)
    step_width: float = trait(0.04, 0.009)
    toe_out: float = trait(0.012, 0.012)
    foot: float = trait(0.115, 0.007)
    hip_mean: float = trait(9, 3.5)
    hip_swing: float = trait(21, 2.6, restless=1.5)
    knee_stance: float = trait(14, 6)
    knee_swing: float = trait(57, 6)
    knee_phase: float = trait(0.72, 0.015)
    push_off: float = trait(16, 6)
    toe_lift: float = trait(0, 4)
    arm_swing: float = trait(14, 6, restless=2)
    arm_mean: float = trait(-3, 4)
    arm_out: float = trait(0.018, 0.008)
    elbow: float = trait(18, 7, restless=1.5)
    lean: float = trait(2, 2.6, restless=1.5)
    period_s: float = trait(1.08, 0.07)


@dataclass(frozen=True)
class Outfit:
    """What a person wears and carries on one walk."""

    coat: float = 0.0
    """Thickness; 0 is no coat."""
    hem: float = 0.12
    """How far the coat hangs below the hip."""
    hood: bool = False
    bag: Bag | None = None
    pockets: bool = False

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Draw a coat for 35% of walks, a bag for 30% and hands in pockets for 10%."""
        bags: tuple[Bag, ...] = ("hand", "hip", "back")
        return cls(
            coat=rng.uniform(0.006, 0.03) if rng.random() < 0.35 else 0.0,
            hem=rng.uniform(0, 0.3),
            hood=rng.random() < 0.25,
            bag=bags[rng.integers(len(bags))] if rng.random() < 0.3 else None,
            pockets=rng.random() < 0.1,
        )


PLAIN = Outfit()
COAT = Outfit(coat=0.018)
BAG = Outfit(bag="hip")


class Material(IntEnum):
    """What covers a capsule, so that a scene can colour it."""

    TROUSERS = 0
    SHOES = 1
    SKIN = 2
    HAIR = 3
    TOP = 4
    BAG = 5


@dataclass(frozen=True)
class Capsule:
    """Two spheres and the cone between them. `start` and `end` have shape (poses, 3)."""

    start: Floats
    end: Floats
    start_radius: float
    end_radius: float
    material: Material


def pose(person: Person, outfit: Outfit, phases: Floats) -> list[Capsule]:
    """Return the body at each phase (in cycles), with its lowest point on the ground."""
    pelvis = np.tile([0.0, person.hip_y, 0.0], (len(phases), 1))
    legs = [*_leg(person, pelvis, phases, 1), *_leg(person, pelvis, phases + 0.5, -1)]
    soles = [(leg.start[:, 1] - leg.start_radius, leg.end[:, 1] - leg.end_radius) for leg in legs]
    drop = np.outer(np.min(soles, axis=(0, 1)), [0, 1, 0])
    neck = pelvis - hanging(-person.lean, person.shoulder_y - person.hip_y)
    body = [
        *legs,
        *_head(person, outfit, neck),
        *_trunk(person, outfit, pelvis, neck, legs),
        *_arm(person, outfit, neck, phases, 1),
        *_arm(person, outfit, neck, phases + 0.5, -1),
    ]
    return [replace(part, start=part.start - drop, end=part.end - drop) for part in body]


def stride(person: Person) -> float:
    """Return the distance covered in one cycle: two steps, each the ankles' widest spread."""
    phases = np.linspace(0, 1, 24, endpoint=False)
    ankle_x = _leg(person, np.zeros((len(phases), 3)), phases, 1)[-1].start[:, 0]
    return 2 * float(np.max(ankle_x - np.roll(ankle_x, len(phases) // 2)))


def draw(
    image: NDArray[np.uint8],
    body: list[Capsule],
    index: int,
    feet_xy: tuple[float, float],
    height_px: float,
    view_deg: float,
    colours: NDArray[np.uint8] | None = None,
    tilt_deg: float = 0.0,
    distance: float = np.inf,
) -> None:
    """Draw pose `index`, in white or in a colour for each material.

    At `view_deg` 0 the walker faces the camera, at 90 left, at 180 away and at 270 right.
    `tilt_deg` is how far the camera looks down, from `distance` body heights away.
    """
    view, tilt = np.radians(view_deg), np.radians(tilt_deg)
    nearer = np.array([np.cos(view), 0, np.sin(view)])
    down = nearer * np.sin(tilt) - [0, np.cos(tilt), 0]
    scale = 1 << SUBPIXEL_BITS
    project = np.array([[-np.sin(view), 0, np.cos(view)], down]).T * height_px
    middle = np.array([0, 0.5, 0])
    points = np.array([(part.start[index], part.end[index]) for part in body]) - middle
    zoom = 1 / (1 - points @ (nearer * np.cos(tilt) + [0, np.sin(tilt), 0]) / distance)
    ends = (points @ project * zoom[..., None] + middle @ project + feet_xy) * scale
    radii = np.array([(part.start_radius, part.end_radius) for part in body]) * zoom * height_px
    radii = np.maximum(radii - 0.5, 0) * scale  # OpenCV's fill takes in the outline too.
    along = ends[:, 1] - ends[:, 0]
    across = along[:, ::-1] * [1, -1] / (np.hypot(*along.T)[:, None] + 1e-9)
    offsets = radii[:, :, None] * across[:, None]
    cones = np.concatenate([ends + offsets, (ends - offsets)[:, ::-1]], axis=1).astype(np.int32)
    spheres = zip(ends.astype(int).tolist(), radii.astype(int).tolist(), strict=True)
    for part, cone, (centres, sizes) in zip(body, cones, spheres, strict=True):
        colour = 255 if colours is None else colours[part.material].tolist()
        cv2.fillConvexPoly(image, cone, colour, shift=SUBPIXEL_BITS)
        for centre, size in zip(centres, sizes, strict=True):
            cv2.circle(image, centre, size, colour, cv2.FILLED, shift=SUBPIXEL_BITS)


def silhouettes(
    person: Person,
    outfit: Outfit = PLAIN,
    *,
    seconds: float = 3.0,
    fps: float = 25.0,
    view_deg: float = 90.0,
    height_px: int = 128,
    phase: float = 0.0,
) -> NDArray[np.uint8]:
    """Return masks of 0 and 255, shape (frames, side, side), of a person walking on the spot."""
    phases = phase + np.arange(round(seconds * fps)) / fps / person.period_s
    body = pose(person, outfit, phases)
    side = round(1.2 * height_px)
    masks = np.zeros((len(phases), side, side), np.uint8)
    for index, mask in enumerate(masks):
        draw(mask, body, index, (side / 2, 1.1 * height_px), height_px, view_deg)
    return masks


def hanging(angle_deg: Floats | float, length: float) -> Floats:
    """Return a limb that hangs straight down at 0 degrees and swings forwards."""
    angle = np.radians(angle_deg)
    return np.stack([length * np.sin(angle), -length * np.cos(angle), 0 * angle], axis=-1)


def _bump(phases: Floats, centre: float, width: float) -> Floats:
    distance: Floats = (phases - centre + 0.5) % 1 - 0.5
    return np.exp(-0.5 * (distance / width) ** 2)


def _leg(person: Person, pelvis: Floats, phases: Floats, side: int) -> list[Capsule]:
    """Phase 0 is this leg's heel strike."""
    thigh = person.hip_mean + person.hip_swing * np.cos(2 * np.pi * (phases + 0.03))
    bend = 3 + person.knee_stance * _bump(phases, 0.15, 0.08)
    shin = thigh - bend - person.knee_swing * _bump(phases, person.knee_phase, 0.12)
    sole = shin * (1 - _bump(phases, 0.25, 0.15)) - person.push_off * _bump(phases, 0.65, 0.07)
    sole += person.toe_lift * _bump(phases, 0.95, 0.1)
    bone = (person.hip_y - 0.04) / 2
    hip = pelvis + np.array([0, 0, 0.048 * side])
    knee = hip + hanging(thigh, bone)
    calf = knee + hanging(shin - 4, bone / 3)
    ankle = knee + hanging(shin, bone) + [0, 0, (person.step_width - 0.048) * side]
    heel = ankle + hanging(sole - 30, 0.024)
    toe = heel + hanging(sole + 88, person.foot - 0.01) + [0, 0, person.toe_out * side]
    girth, calf_radius = person.girth, 0.035 * person.girth * person.calf
    return [
        Capsule(hip, knee, 0.049 * girth, 0.035 * girth, Material.TROUSERS),
        Capsule(knee, calf, 0.035 * girth, calf_radius, Material.TROUSERS),
        Capsule(calf, ankle, calf_radius, person.ankle * girth, Material.TROUSERS),
        Capsule(heel, toe, 0.02, person.shoe, Material.SHOES),
        Capsule(ankle, toe, 0.022, person.shoe, Material.SHOES),
    ]


def _head(person: Person, outfit: Outfit, neck: Floats) -> list[Capsule]:
    radius = person.head_radius
    skull = neck + np.array([person.head_x, 1 - person.shoulder_y - radius, 0])
    jaw = skull + hanging(25 - person.nod, 0.053)
    crown = skull + hanging(-104 - person.nod, person.head_length)
    nape = crown + np.array([-0.014, -0.015 - 2 * max(person.hair, 0), 0])
    parts = [
        Capsule(neck, skull, person.neck * person.girth, person.neck - 0.004, Material.SKIN),
        Capsule(skull, jaw, radius, 0.03, Material.SKIN),
        Capsule(crown, nape, radius, 0.036, Material.HAIR),
    ]
    if outfit.coat and outfit.hood:
        hood = neck + np.array([-0.05, 0.02, 0])
        parts.append(Capsule(hood, hood - [0.015, 0.05, 0], 0.04, 0.035, Material.TOP))
    return parts


def _trunk(
    person: Person, outfit: Outfit, pelvis: Floats, neck: Floats, legs: list[Capsule]
) -> list[Capsule]:
    radius = 0.06 * person.girth + outfit.coat
    waist_radius = radius * person.belly
    parts = []
    for side, thigh in ((1, legs[0]), (-1, legs[len(legs) // 2])):
        hip = pelvis + np.array([-person.seat, 0.03, 0.035 * side])
        chest = neck + np.array([0, -0.04, (person.shoulder_z - 0.055) * side])
        waist = 0.6 * hip + 0.4 * chest + [waist_radius - radius, 0, 0]
        parts.append(Capsule(hip, waist, radius, waist_radius, Material.TOP))
        parts.append(Capsule(waist, chest, waist_radius, radius * person.chest, Material.TOP))
        if outfit.coat:
            # The skirt of a coat follows the thigh part of the way, and ends in a straight hem.
            swing = (thigh.end - thigh.start) * [outfit.hem * 3, 0, 0]
            for edge in np.linspace(-0.7, 0.7, 3) * radius:
                hem = hip + swing + [edge, -outfit.hem, 0.03 * side]
                top = hip + np.array([edge / 2, 0, 0])
                parts.append(Capsule(top, hem, radius * 0.65, radius * 0.45, Material.TOP))
    if outfit.bag == "back":
        top = neck + np.array([-radius - 0.035, -0.07, 0])
        parts.append(Capsule(top, top - [0.01, 0.15, 0], 0.05, 0.062, Material.BAG))
    elif outfit.bag == "hip":
        front = pelvis + np.array([0.0, 0.02, 0.11])
        parts.append(Capsule(front, front - [0.075, 0, 0], 0.06, 0.06, Material.BAG))
    return parts


def _arm(person: Person, outfit: Outfit, neck: Floats, phases: Floats, side: int) -> list[Capsule]:
    carrying = side == 1 and outfit.bag in ("hand", "hip")
    swing = 0.0 if carrying or outfit.pockets else abs(person.arm_swing)
    upper = -swing * np.cos(2 * np.pi * phases) + (-14 if outfit.pockets else person.arm_mean)
    lower = upper + (45 if outfit.pockets else person.elbow) + 0.6 * np.maximum(upper, 0)
    shoulder = neck + np.array([0, -0.015, person.shoulder_z * side])
    elbow = shoulder + hanging(upper, 0.17) + [0, 0, person.arm_out * side]
    wrist = elbow + hanging(lower, 0.145)
    fingers = wrist + hanging(lower, 0.055)
    radius = 0.027 * person.girth + outfit.coat / 2
    parts = [
        Capsule(wrist, fingers, 0.017, 0.015, Material.SKIN),
        Capsule(shoulder, elbow, radius * 1.1, radius, Material.TOP),
        Capsule(elbow, wrist, radius, radius * 0.75, Material.TOP),
    ]
    if carrying and outfit.bag == "hand":
        middle = fingers - [0, 0.06, 0]
        half = np.array([0.045, 0, 0])
        parts.append(Capsule(middle - half, middle + half, 0.06, 0.06, Material.BAG))
    return parts
