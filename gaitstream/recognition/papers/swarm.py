"""Particle swarm optimisation with one global best and a falling inertia."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Position = NDArray[np.float32]

INERTIA = (0.9, 0.4)
"""Share of its velocity that a particle keeps, first and last: it roams, then settles."""
ATTRACTION = 2.0
"""Greatest pull towards each best position. On average a particle then lands on it."""
MAX_SPEED = 0.2
"""In units of the box from -1 to 1, for each iteration. Faster particles only hit the walls."""


def maximise(
    fitness: Callable[[Position], float],
    start: Position,
    iterations: int,
    rng: np.random.Generator,
) -> tuple[Position, list[float]]:
    """Return the best position in the box from -1 to 1, and the best fitness after each iteration.

    `start` has shape (particles, dimensions). The first iteration only rates those positions.

    >>> rng = np.random.default_rng(0)
    >>> start = rng.uniform(-1, 1, (20, 2)).astype(np.float32)
    >>> best, _ = maximise(lambda x: -float(np.sum((x - 0.5) ** 2)), start, 60, rng)
    >>> best.round(2).tolist()
    [0.5, 0.5]
    """
    positions, bests, velocities = start.copy(), start.copy(), np.zeros_like(start)
    best_fitness = np.array([fitness(position) for position in positions])
    history = [float(best_fitness.max())]
    for inertia in np.linspace(*INERTIA, iterations - 1).tolist():
        # One particle at a time stays in the cache, and the next already follows a new leader.
        for particle, (position, velocity) in enumerate(zip(positions, velocities, strict=True)):
            own, social = ATTRACTION * rng.random((2, len(position)), dtype=np.float32)
            velocity *= inertia
            velocity += own * (bests[particle] - position)
            velocity += social * (bests[best_fitness.argmax()] - position)
            np.clip(velocity, -MAX_SPEED, MAX_SPEED, out=velocity)
            np.clip(position + velocity, -1, 1, out=position)
            if (value := fitness(position)) > best_fitness[particle]:
                bests[particle], best_fitness[particle] = position, value
        history.append(float(best_fitness.max()))
    return bests[best_fitness.argmax()].copy(), history
