"""Measures that differ between generated people, and a little between one person's walks."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

WALK_VARIATION = 0.1
"""How much one person varies within a day, as a share of the spread between people."""


def trait(mean: float, spread: float, restless: float = 1.0) -> Any:
    """`restless` multiplies WALK_VARIATION: posture changes between walks more than bones do."""
    return field(default=mean, metadata={"spread": spread, "restless": restless})


@dataclass(frozen=True)
class Traits:
    """Every field is a `trait`. The defaults are the average."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Draw new ones."""
        return cls().kin(rng, 1.0)

    def varied(self, rng: np.random.Generator, share: float = WALK_VARIATION) -> Self:
        """Return these on another walk."""
        return self._moved(rng, [share * each.metadata["restless"] for each in fields(self)])

    def kin(self, rng: np.random.Generator, share: float) -> Self:
        """Return another's, which differ from these by a share of the spread between people."""
        return self._moved(rng, [share] * len(fields(self)))

    def _moved(self, rng: np.random.Generator, shares: list[float]) -> Self:
        changes = {
            each.name: getattr(self, each.name) + rng.normal(0, share * each.metadata["spread"])
            for each, share in zip(fields(self), shares, strict=True)
        }
        return replace(self, **changes)
