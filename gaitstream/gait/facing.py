"""Which way a walker faces, when their place in the picture does not tell."""

import numpy as np

from gaitstream.gait.walk import SIZE, Cycle

SOLES = SIZE // 16
"""Rows at the bottom of a silhouette that hold mostly the planted foot."""
FOOT_SPEED = 0.7 * SIZE
"""Pixels a second at which a planted foot slides back under a centred body, seen from the side."""
SURE = 0.065
"""A weaker lean either way comes from a walker seen from the front, who needs no mirroring."""


def faces_right(cycle: Cycle) -> bool:
    """Say whether the planted foot clearly slides to the left."""
    return _slide(cycle) < -SURE


def _slide(cycle: Cycle) -> float:
    soles = cycle.silhouettes[:, -SOLES:]
    before, after = soles[:-1], soles[1:]
    reach = round(FOOT_SPEED * cycle.period_s / len(soles)) + 1
    lean = sum(
        np.count_nonzero(before[..., :-shift] & after[..., shift:])
        - np.count_nonzero(before[..., shift:] & after[..., :-shift])
        for shift in range(1, reach + 1)
    )
    return float(lean / reach / max(int(before.sum()), 1))
