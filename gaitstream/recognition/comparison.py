"""A probe against the whole gallery: the evidence for each person, and the gate's score."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from gaitstream.recognition.bands import BANDS
from gaitstream.recognition.clues import BAND_CLUES, Clues, clues_of
from gaitstream.recognition.cohort import Cohorts, cohorts_of
from gaitstream.recognition.description import Flags
from gaitstream.recognition.evidence import evidence_of
from gaitstream.recognition.gate import lenience, log_odds, score_of
from gaitstream.recognition.probe import Probe
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.reading import Reading, readings_of
from gaitstream.recognition.templates import Templates

DECISIVE_SCORE = 4.0
"""If no reading scores this, the one without the camera's shift ranks people best."""
LEARNT_SHARE = 1 / 3
"""Of the rate, for the try with the learnt templates. They fit a look-alike better too."""
PULL_WEIGHT = 3.0
"""The say of plain nearness in the ranking. It steadies the order where the evidence is weak."""
MATCHING_COSINE = 0.35
"""A band matches if the walk and the template depart from the cohort this much alike."""


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    evidence: NDArray[np.float64]
    """For each person. Minus infinity for those who are left out."""
    likeness: Floats
    """For each person, from 0 to 1: what they are ranked by."""
    choice: int
    """The person whom the score is for."""
    template: int
    """The nearest of theirs."""
    score: float
    parts: tuple[int, ...]


def compare(
    probe: Probe, templates: Templates, choice: int | None = None, left_out: Flags | None = None
) -> Comparison:
    """Score `choice`, or else whoever ranks first, on the probe's most telling reading.

    `left_out` marks templates to treat as if they were not enrolled. The gallery is also tried
    without its learnt templates, and the try with them needs more evidence.
    """
    galleries = cohorts_of(templates) if left_out is None else [Cohorts(left_out)]
    weighed = [
        _weighed(reading, templates, cohorts, choice, share)
        for reading in readings_of(probe, templates)
        for cohorts, share in zip(galleries, (1, LEARNT_SHARE), strict=False)
    ]
    best = max(weighed, key=lambda each: each.score)
    return best if probe.adapted is None or best.score >= DECISIVE_SCORE else weighed[-1]


def _weighed(
    reading: Reading, templates: Templates, cohorts: Cohorts, choice: int | None, rate_share: float
) -> Comparison:
    clues = clues_of(reading, templates, cohorts, choice)
    listed = evidence_of(clues)
    with np.errstate(divide="ignore"):
        behind = np.log(clues.pull / clues.pull.max(), dtype=np.float64)
    evidence = behind + listed.min() - 1  # Those off the shortlist follow it, in order of pull.
    evidence[clues.people] = listed
    ranking = evidence + PULL_WEIGHT * behind
    choice = int(clues.people[ranking[clues.people].argmax()]) if choice is None else choice
    place = clues.people.tolist().index(choice)
    total = np.logaddexp.reduce(ranking, initial=np.log(len(ranking)))
    odds = log_odds(listed.tolist(), place, int(np.count_nonzero(clues.pull)))
    return Comparison(
        evidence,
        likeness=np.exp(ranking - total).astype(np.float32),
        choice=choice,
        template=int(clues.templates[place]),
        score=score_of(odds + lenience(reading.probe, clues, place, templates)) + log(rate_share),
        parts=_parts(clues, place),
    )


def _parts(clues: Clues, place: int) -> tuple[int, ...]:
    """Return the golden-ratio parts that matched."""
    cosines = clues.bands[place, :, BAND_CLUES.index("cosine")] * (clues.weights[place] > 0)
    bands = zip(BANDS.values(), cosines.tolist(), strict=True)
    narrow = (band for band, cosine in bands if cosine > MATCHING_COSINE and len(band.rows) < 10)
    return tuple(sorted({part for band in narrow if not band.motion for part in band.parts}))
