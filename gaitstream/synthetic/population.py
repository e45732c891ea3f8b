"""The people and clothes that the recogniser's prior is learnt from.

They have many more traits than the walkers in generated scenes, since the prior can only know the
differences that it has seen. Lengths are shares of body height, and angles are degrees.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from gaitstream.synthetic.traits import Traits, trait

Bag = Literal["hand", "hip", "arm", "back"]
BAGS: tuple[Bag, ...] = ("hand", "hip", "arm", "back")


@dataclass(frozen=True)
class Build(Traits):
    """A body. A trait whose mean is 1 multiplies the usual size."""

    hip_y: float = trait(0.515, 0.018, restless=0.5)
    thigh_share: float = trait(0.5, 0.014, restless=0)
    shoulder_y: float = trait(0.816, 0.012, restless=1.5)
    shoulder_z: float = trait(0.1, 0.008)
    shoulder_x: float = trait(-0.005, 0.009, restless=2)
    shoulder_slope: float = trait(0.035, 0.008, restless=2)
    shoulder_drop: float = trait(0, 0.005, restless=3)
    head: float = trait(0.98, 0.07)
    head_length: float = trait(1, 0.05, restless=1.5)
    head_width: float = trait(1, 0.05, restless=1.5)
    head_x: float = trait(0.027, 0.013, restless=3.5)
    nod: float = trait(0, 8, restless=6)
    jaw: float = trait(1, 0.1, restless=0)
    neck: float = trait(0.033, 0.004)
    hair: float = trait(0, 1, restless=1.5)
    hair_width: float = trait(0.035, 0.012)
    fringe: float = trait(0, 0.006, restless=3.5)
    crown: float = trait(0, 0.007, restless=3.5)
    girth: float = trait(1, 0.1, restless=0.5)
    belly: float = trait(1, 0.08)
    chest: float = trait(1, 0.07)
    hips: float = trait(1, 0.06, restless=0.5)
    depth: float = trait(1, 0.06, restless=0.5)
    seat: float = trait(0.008, 0.007)
    hollow: float = trait(0.005, 0.007, restless=1.5)
    hunch: float = trait(0.007, 0.007, restless=2)
    thigh: float = trait(1, 0.07, restless=0.5)
    calf: float = trait(1, 0.09, restless=0.5)
    foot: float = trait(0.15, 0.009, restless=2)
    arm: float = trait(1, 0.04, restless=0)
    arm_girth: float = trait(1, 0.08, restless=0.5)


@dataclass(frozen=True)
class Gait(Traits):
    """A way of walking. Lags are shares of a cycle."""

    step_z: float = trait(0.028, 0.01, restless=2.5)
    knee_z: float = trait(0, 0.008)
    toe_out: float = trait(0.14, 0.12, restless=2)
    swing_out: float = trait(0.005, 0.007, restless=2.5)
    pace: float = trait(1, 0.09, restless=5)
    hip_mean: float = trait(0, 2.8, restless=2.5)
    knee_mean: float = trait(0, 3, restless=2.5)
    knee_range: float = trait(0.93, 0.08, restless=2.5)
    knee_lag: float = trait(0, 0.012, restless=2.5)
    ankle_range: float = trait(1, 0.25, restless=2.5)
    limp: float = trait(0, 0.04, restless=3)
    arm_swing: float = trait(13, 6, restless=4)
    arm_uneven: float = trait(0, 0.3, restless=4)
    arm_mean: float = trait(-4, 4, restless=3)
    arm_out: float = trait(0.021, 0.009, restless=2.5)
    arm_in: float = trait(0, 0.02, restless=3)
    arm_lag: float = trait(0, 0.03, restless=3)
    elbow: float = trait(17, 7, restless=3)
    elbow_swing: float = trait(0.8, 0.35, restless=3)
    lean: float = trait(0.8, 2.5, restless=3)
    rock: float = trait(0.7, 0.6, restless=3)
    rock_lag: float = trait(0, 0.1, restless=3)
    sway: float = trait(0.011, 0.005, restless=2.5)
    roll: float = trait(0, 0.0065, restless=3)
    tilt: float = trait(0, 0.0055, restless=3)
    twist: float = trait(0.007, 0.005, restless=3)


@dataclass(frozen=True)
class Ripple(Traits):
    """How one joint departs from the usual curve, in its first three harmonics."""

    cos_1: float = trait(0, 1, restless=3)
    sin_1: float = trait(0, 1, restless=3)
    cos_2: float = trait(0, 0.6, restless=3)
    sin_2: float = trait(0, 0.6, restless=3)
    cos_3: float = trait(0, 0.45, restless=3)
    sin_3: float = trait(0, 0.45, restless=3)


@dataclass(frozen=True)
class Figure:
    """One person."""

    build: Build
    gait: Gait
    ripples: tuple[Ripple, ...]
    """Of the hip, knee and ankle."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls(Build.random(rng), Gait.random(rng), tuple(Ripple.random(rng) for _ in range(3)))

    def varied(self, rng: np.random.Generator, share: float) -> "Figure":
        """Return this person at another time."""
        ripples = tuple(ripple.varied(rng, share) for ripple in self.ripples)
        return Figure(self.build.varied(rng, share), self.gait.varied(rng, share), ripples)

    def kin(self, rng: np.random.Generator, build: float, gait: float) -> "Figure":
        """Return another person, who differs by these shares of the spread between people."""
        ripples = tuple(ripple.kin(rng, gait) for ripple in self.ripples)
        return Figure(self.build.kin(rng, build), self.gait.kin(rng, gait), ripples)


AVERAGE = Figure(Build(), Gait(), (Ripple(),) * 3)


@dataclass(frozen=True)
class Top(Traits):
    thickness: float = trait(0.011, 0.006)
    hem: float = trait(0.02, 0.03)
    flare: float = trait(0.003, 0.005)
    sleeve: float = trait(0.004, 0.003)
    collar: float = trait(0.004, 0.006)
    bulge: float = trait(0, 0.005)
    back: float = trait(0, 0.004)


@dataclass(frozen=True)
class Legwear(Traits):
    thickness: float = trait(0.006, 0.004)
    cuff: float = trait(0.035, 0.006)
    cuff_y: float = trait(0.03, 0.012)
    flap: float = trait(0.006, 0.005)
    shoe: float = trait(0.019, 0.003)
    heel: float = trait(0.005, 0.007)


@dataclass(frozen=True)
class Accessory(Traits):
    """The place and size of a bag, hood or hat, in standard deviations."""

    x: float = trait(0, 1)
    y: float = trait(0, 1)
    length: float = trait(0, 1)
    height: float = trait(0, 1)
    bend: float = trait(0, 1)
    side: float = trait(0, 1)


@dataclass(frozen=True)
class Clothes:
    top: Top
    legwear: Legwear
    accessory: Accessory
    coat: float = 0.0
    """Thickness over the top; 0 is no coat."""
    coat_hem: float = 0.0
    skirt_hem: float = 0.0
    """Both are measured down from the hip."""
    hood: bool = False
    hat: bool = False
    pockets: bool = False
    bag: Bag | None = None

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Draw indoor clothes."""
        pieces = Top.random(rng), Legwear.random(rng), Accessory.random(rng)
        skirt_hem = rng.uniform(0.12, 0.35) * (rng.random() < 0.05)
        return cls(*pieces, skirt_hem=skirt_hem, pockets=rng.random() < 0.05)

    def layered(self, rng: np.random.Generator) -> Self:
        """Return these with a coat, a bag or both."""
        clothes, choice = replace(self, accessory=Accessory.random(rng)), rng.random()
        if choice > 0.6:
            clothes = replace(clothes, bag=BAGS[rng.integers(len(BAGS))])
        if choice > 0.7:
            return clothes
        return replace(
            clothes,
            top=Top.random(rng),
            coat=rng.uniform(0.003, 0.03),
            coat_hem=rng.uniform(0, 0.1) if rng.random() < 0.6 else rng.uniform(0.1, 0.28),
            hood=rng.random() < 0.4,
            hat=rng.random() < 0.1,
            pockets=rng.random() < 0.15,
        )
