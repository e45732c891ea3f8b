"""A probe against the whole gallery: the evidence for each person, and the gate's score."""

from dataclasses import dataclass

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
from gaitstream.recognition.templates import Templates

DECISIVE_SCORE = 4.0
"""If no reading scores this, the one without the camera's shift ranks people best."""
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
    without its learnt templates, so that learning costs no names.
    """
    galleries = cohorts_of(templates) if left_out is None else [Cohorts(left_out)]
    readings = (
        each for each in (probe.points, *probe.alternatives, probe.adapted) if each is not None
    )
    found = (
        clues_of(probe, points, templates, cohorts, choice)
        for points in readings
        for cohorts in galleries
    )
    weighed = [_weighed(probe, clues, templates, choice) for clues in found]
    best = max(weighed, key=lambda each: each.score)
    return best if probe.adapted is None or best.score >= DECISIVE_SCORE else weighed[-1]


def _weighed(probe: Probe, clues: Clues, templates: Templates, choice: int | None) -> Comparison:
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
        score=score_of(odds + lenience(probe, clues, place, templates)),
        parts=_parts(clues, place),
    )


def _parts(clues: Clues, place: int) -> tuple[int, ...]:
    """Return the golden-ratio parts that matched."""
    cosines = clues.bands[place, :, BAND_CLUES.index("cosine")] * (clues.weights[place] > 0)
    bands = zip(BANDS.values(), cosines.tolist(), strict=True)
    narrow = (band for band, cosine in bands if cosine > MATCHING_COSINE and len(band.rows) < 10)
    return tuple(sorted({part for band in narrow if not band.motion for part in band.parts}))
