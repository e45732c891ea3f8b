"""The evidence for a candidate: the log of how much likelier a walk is theirs than a stranger's.

A small network weighs the clues. It is learnt from generated galleries alone
(`gaitstream.synthetic.evidence`). All bands pass through the same first layer, so it cannot learn
what is peculiar to generated bodies.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitstream.recognition.clues import Clues
from gaitstream.recognition.ranker import Floats

WEIGHTS_FILE = Path(__file__).with_name("evidence.npz")


class Network(NamedTuple):
    band: Floats
    """Shape (BAND_CLUES, units)."""
    band_setting: Floats
    """Shape (SETTING_CLUES, units)."""
    band_bias: Floats
    pooled: Floats
    """Shape (units, hidden units)."""
    pooled_setting: Floats
    """Shape (SETTING_CLUES, hidden units)."""
    pooled_bias: Floats
    output: Floats
    """Shape (hidden units,)."""

    def layers(self, bands: Floats, weights: Floats, setting: Floats) -> tuple[Floats, ...]:
        """Return each band's units, their weighted sum, the hidden units and the evidence."""
        offsets = setting @ self.band_setting + self.band_bias
        units = np.maximum(bands @ self.band + offsets[:, None], 0)
        sums = (weights[:, None] @ units)[:, 0]
        hidden = sums @ self.pooled + setting @ self.pooled_setting + self.pooled_bias
        hidden = np.maximum(hidden, 0)
        return units, sums, hidden, hidden @ self.output


@cache
def shipped_network() -> Network:
    with np.load(WEIGHTS_FILE) as stored:
        return Network(**stored)


def evidence_of(clues: Clues) -> Floats:
    """Return the evidence for each person on the shortlist."""
    return shipped_network().layers(clues.bands, clues.weights, clues.setting)[-1]
