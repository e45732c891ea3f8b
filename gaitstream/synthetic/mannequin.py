"""A clothed figure in mid-walk, as ellipsoids that are joined in pairs by their convex hulls.

Lengths are shares of body height and angles are degrees. Axes: x forwards, y up, z to the side.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gaitstream.synthetic.body import Floats, hanging
from gaitstream.synthetic.population import Clothes, Figure

JOINT_CURVES = (
    (23, 21, 11, 1, -8, -15, -11, 7, 21, 25),
    (4, 17, 17, 10, 6, 12, 36, 62, 52, 15),
    (0, -3, 5, 8, 10, 9, -12, -6, 3, 1),
)
"""Typical angles of the thigh, knee and ankle at each tenth of a cycle, from heel strike."""
RIPPLES_DEG = (1.1, 2.4, 2.5)
"""How far people's curves stray from those."""
HARMONICS = np.arange(5)


def _xyz(x: float, y: float, z: float) -> Floats:
    return np.array([x, y, z])


class Mannequin:
    """`centres` has shape (poses, balls, 3), `radii` (balls, 3) and `pairs` (hulls, 2)."""

    def __init__(self, figure: Figure, clothes: Clothes, phases: Floats) -> None:
        self._figure, self._clothes, self._turns = figure, clothes, 2 * np.pi * phases
        self._centres: list[Floats] = []
        self._radii: list[Floats] = []
        self._pairs: list[tuple[int, int]] = []
        self._padding = max(clothes.top.thickness, 0) + clothes.coat
        build, gait = figure.build, figure.gait

        self._pelvis = np.outer(np.sin(self._turns), [0, 0, gait.sway]) + _xyz(0, build.hip_y, 0)
        knees = [self._leg(side) for side in (1, -1)]
        floor = self._floor()
        lean = gait.lean + gait.rock * np.cos(2 * (self._turns + np.pi * gait.rock_lag))
        self._spine = -hanging(-lean - 2 * (clothes.bag == "back"), build.shoulder_y - build.hip_y)
        self._spine[:, 2] = gait.tilt + gait.roll * np.sin(self._turns)
        self._neck = self._pelvis + self._spine
        self._trunk(knees)
        self._head()
        for side in (1, -1):
            self._arm(side)

        self.centres = np.stack(self._centres, axis=1) - np.outer(floor, [0, 1, 0])[:, None]
        self.radii = np.maximum(self._radii, 0.004)
        self.pairs = np.array(self._pairs)

    def _ball(self, centre: Floats, radii: ArrayLike) -> int:
        self._centres.append(centre)
        self._radii.append(np.ones(3) * np.asarray(radii))
        return len(self._centres) - 1

    def _join(self, *balls: int) -> None:
        self._pairs += pairwise(balls)

    def _floor(self) -> Floats:
        """Return the height of the soles, half smoothed to one rise in each step."""
        balls = zip(self._centres, self._radii, strict=True)
        lowest: Floats = np.min([centre[:, 1] - radii[1] for centre, radii in balls], axis=0)
        step = np.exp(2j * self._turns)
        return np.asarray((lowest + lowest.mean() + 2 * (np.mean(lowest / step) * step).real) / 2)

    def _joint_angles(self, turns: Floats) -> Floats:
        gait = self._figure.gait
        curves = np.fft.rfft(JOINT_CURVES)[:, HARMONICS] / [10, 5, 5, 5, 5]
        for curve, ripple, size in zip(curves, self._figure.ripples, RIPPLES_DEG, strict=True):
            curve[1:4] += size * np.array(list(vars(ripple).values())).view(complex)
        knee_range = gait.knee_range * gait.pace**0.3
        curves[:, 1:] *= np.c_[[gait.pace, knee_range, gait.ankle_range]]
        curves[1] *= np.exp(2j * np.pi * gait.knee_lag * HARMONICS)
        curves[:2, 0] += gait.hip_mean + gait.knee_mean / 2, gait.knee_mean
        return np.asarray((curves @ np.exp(1j * np.outer(HARMONICS, turns))).real)

    def _leg(self, side: int) -> Floats:
        """Add a leg, and return where its knee is."""
        build, gait, wear = self._figure.build, self._figure.gait, self._clothes.legwear
        turns = self._turns + np.pi * (side < 0)
        thigh, bend, flex = self._joint_angles(turns)
        thigh *= 1 + side * gait.limp
        shin, length = thigh - np.maximum(bend, -2), build.hip_y - 0.045
        hip = self._pelvis + np.outer(np.cos(turns), [0.006, 0, 0])
        hip[:, 2] += 0.048 * side * build.hips
        knee = hip + hanging(thigh, length * build.thigh_share)
        ankle = knee + hanging(shin, length * (1 - build.thigh_share))
        ankle[:, 2] = side * (gait.step_z + gait.swing_out * (1 - np.sin(turns + 0.2)))
        knee[:, 2] = (ankle[:, 2] + hip[:, 2]) / 2 + side * build.hips * gait.knee_z

        cloth, cuff = max(wear.thickness, -0.002), max(wear.cuff, 0.02)
        knee_radius = 0.034 * build.girth**0.7 + cloth
        calf_radius = max(0.034 * build.girth * build.calf + cloth / 2, (knee_radius + cuff) / 2)
        flap = hanging(shin + 90, wear.flap) * np.sin(turns + 1)[:, None]
        hem = self._ball(ankle + flap - hanging(shin, wear.cuff_y), cuff * np.array([1, 0.7, 0.85]))
        self._join(
            self._ball(hip, 0.053 * build.girth * build.thigh + cloth),
            self._ball(0.55 * hip + 0.45 * knee, 0.047 * build.girth * build.thigh + cloth),
            self._ball(knee, knee_radius),
            self._ball(0.65 * knee + 0.35 * ankle + hanging(shin - 90, 0.005), calf_radius),
            hem,
        )

        sole, out = shin + flex, np.array([0, 0, side * gait.toe_out])
        heel = ankle + hanging(sole, 0.025 + max(wear.heel, 0)) - hanging(sole + 90, 0.018)
        pad = ankle + hanging(sole, 0.046 - wear.shoe) + hanging(sole + 90, build.foot / 2)
        pad += 0.08 * out
        toes = np.where(np.cos(turns - 3.4) > 0.6, 0.45 * sole, sole)  # They bend to push off.
        joint, ball = self._ball(ankle, 0.023), self._ball(pad, (wear.shoe, wear.shoe, 0.027))
        self._join(hem, joint, self._ball(heel, 0.02), ball, joint)
        tip = pad + hanging(toes + 97, 0.19 * build.foot) + 0.03 * out
        self._join(ball, self._ball(tip, 0.8 * wear.shoe))
        return np.asarray(knee)

    def _trunk(self, knees: list[Floats]) -> None:
        build, clothes, top = self._figure.build, self._clothes, self._clothes.top
        pelvis, spine, neck, pad = self._pelvis, self._spine, self._neck, self._padding
        deep, wide = build.girth * build.depth, build.girth**0.7 / build.depth**0.5
        seat = np.array([0.066 * deep + 0.7 * pad, 0.06, 0.092 * wide * build.hips + 0.7 * pad])
        waist = self._ball(
            pelvis + 0.38 * spine + _xyz(build.hollow + 0.05 * (build.belly - 1) - top.back, 0, 0),
            (0.062 * deep * build.belly + pad + top.bulge, 0.06, 0.082 * wide * build.belly + pad),
        )
        chest = self._ball(
            pelvis + 0.75 * spine + _xyz(0.04 * (build.chest - 1), 0, 0),
            (0.068 * deep * build.chest + pad, 0.07, 0.088 * wide + pad),
        )
        shoulders = self._ball(
            neck - _xyz(0.008 + build.hunch, 0.012, 0),
            (0.05 * deep + pad, 0.034 + pad / 2, build.shoulder_z + pad / 2),
        )
        rise = max(top.collar, 0) + clothes.coat / 2
        collar = self._ball(
            neck + _xyz(0.3 * build.head_x - 0.004, 0.6 * build.shoulder_slope + rise, 0),
            (build.neck * build.girth**0.5 + 0.005 + rise, 0.025, build.neck + 0.01 + rise),
        )
        hips = self._ball(pelvis + _xyz(-build.seat, 0.01, 0), seat)
        self._join(hips, waist, chest, shoulders, collar)

        # A hem follows each knee part of the way, the more the longer it is.
        hems = (top.hem + clothes.coat_hem, top.flare + 0.3 * clothes.coat)
        for drop, flare in (hems, (clothes.skirt_hem, 0.005)):
            if drop > 0:
                share, middle = min(drop / 0.24, 1.1), pelvis - _xyz(0.6 * build.seat, drop, 0)
                radii = seat * (1 - 0.2 * share, 0, 1 - 0.1 * share) + _xyz(
                    flare + 0.004, 0.008, flare
                )
                swings = ((knee - pelvis) * (0.75 * share, 0, 0.3 * share) for knee in knees)
                self._join(waist, *(self._ball(middle + each, radii) for each in swings), waist)

        extra = clothes.accessory
        if clothes.hood:
            place = neck + _xyz(0.01 * extra.x - 0.055, 0.01 + 0.015 * extra.y, 0)
            self._join(collar, self._ball(place, (0.038, 0.04, 0.06)))
        if clothes.bag == "back":
            upper = neck - _xyz(0.1 + pad + 0.012 * extra.x, 0.08 + 0.015 * extra.y, 0)
            lower = upper - _xyz(0.012 + 0.01 * extra.bend, 0.14 + 0.02 * extra.height, 0)
            base = self._ball(lower, (0.058 + 0.008 * extra.length, 0.05, 0.085))
            self._join(self._ball(upper, (0.04, 0.05, 0.07)), base)

    def _head(self) -> None:
        build, nod, radius = self._figure.build, self._figure.build.nod, 0.056
        radius *= build.head
        centre = self._neck + _xyz(build.head_x, 1 - build.shoulder_y - 0.95 * radius, 0)
        centre[:, 2] += 0.3 * self._spine[:, 2]
        shape = np.array([1.04 * build.head_length, 0.95, 0.87 * build.head_width])
        skull = self._ball(centre, radius * shape)
        throat = self._ball(self._neck + _xyz(0.3 * build.head_x, 0.02, 0), build.neck)
        self._join(throat, self._ball(centre - _xyz(0.008, 0.02, 0), build.neck))
        chin = centre + hanging(28 - nod, 0.058 * build.jaw * build.head)
        self._join(skull, self._ball(chin, (0.024, 0.022, 0.028)))
        self._join(skull, self._ball(centre + hanging(125 - nod, 0.03 + build.fringe), 0.03))
        self._join(skull, self._ball(centre + hanging(-125 - nod, 0.026 + build.crown), 0.034))
        nose = self._ball(centre + hanging(62 - nod, 1.08 * radius), 0.01)
        self._join(nose, self._ball(centre, 0.02))
        if build.hair > 0.4:
            ends = centre - _xyz(0.025 + 0.012 * build.hair, 0.05 * (build.hair - 0.2), 0)
            self._join(skull, self._ball(ends, (0.03, 0.035, build.hair_width)))
        if self._clothes.hat:
            peak = centre + _xyz(0.04 + 0.02 * self._clothes.accessory.length, 0.02, 0)
            cap = self._ball(centre + _xyz(0, 0.015, 0), radius + 0.006)
            self._join(cap, self._ball(peak, (0.025, 0.012, 0.04)))

    def _arm(self, side: int) -> None:
        build, gait, clothes = self._figure.build, self._figure.gait, self._clothes
        extra = clothes.accessory
        carrying = clothes.bag not in (None, "back") and side * extra.side > 0
        bent = clothes.pockets or (carrying and clothes.bag != "hand")
        reach = abs(gait.arm_swing) * gait.pace * (1 + side * gait.arm_uneven)
        reach *= 0.15 if clothes.pockets else 0.3 if carrying else 1
        swing = -side * np.cos(self._turns - 2 * np.pi * gait.arm_lag)
        upper = reach * swing + gait.arm_mean - 10 * clothes.pockets
        crook = 45 if clothes.pockets else 65 + 25 * extra.bend if bent else gait.elbow
        lower = upper + crook + gait.elbow_swing * reach * (swing + 1) / 2

        height = side * build.shoulder_drop - 0.7 * build.shoulder_slope
        shoulder = self._neck + _xyz(build.shoulder_x, height, side * build.shoulder_z)
        shoulder[:, 0] += gait.twist * swing
        elbow = shoulder + hanging(upper, 0.165 * build.arm)
        elbow[:, 2] += side * (gait.arm_out + 0.6 * self._padding)
        wrist = elbow + hanging(lower, 0.145 * build.arm)
        wrist[:, 2] += side * (
            (-0.03 if bent else gait.arm_out / 3) - gait.arm_in * (swing + 1) / 2
        )
        fingers = wrist + hanging(lower + 8, 0.06)
        radius = 0.026 * build.girth * build.arm_girth
        radius += max(clothes.top.sleeve, 0) + 0.6 * clothes.coat
        sleeve = (shoulder, 1.1 * radius), (elbow, radius), (wrist, 0.75 * radius)
        self._join(*(self._ball(*each) for each in sleeve))
        self._join(self._ball(wrist, 0.017), self._ball(fingers, 0.017))
        if carrying:
            middle = {
                "hand": fingers - _xyz(0, 0.07, 0),
                "hip": self._pelvis
                + _xyz(0.055 * extra.x - 0.02, 0.04 + 0.04 * extra.y, 0.13 * side),
                "arm": self._pelvis
                + _xyz(0.07 * np.sign(extra.x), 0.14 + 0.03 * extra.y, 0.1 * side),
            }[str(clothes.bag)]
            half, radii = 0.04 + 0.012 * extra.length, (0.04, 0.065 + 0.012 * extra.height, 0.03)
            self._join(*(self._ball(middle + _xyz(x, 0, 0), radii) for x in (half, -half)))
