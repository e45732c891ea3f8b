"""A probe against the whole gallery: the evidence for each person, and the gate's score."""

from dataclasses import dataclass

import numpy as np

from gaitstream.recognition.description import Flags
from gaitstream.recognition.evidence import Probe, evidence, matches, parts_matched
from gaitstream.recognition.gate import score_of, stand_in_evidence
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.votes import votes

DECISIVE_SCORE = 2.5
"""Someone with this score ranks first, whatever the votes say."""


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    evidence: Floats
    """For each person, from their best template."""
    likeness: Floats
    """For each person, from 0 to 1: what they are ranked by."""
    choice: int
    """The person whom the score is for."""
    template: int
    """The best of theirs."""
    score: float
    parts: tuple[int, ...]


def compare(
    probe: Probe, templates: Templates, choice: int | None = None, left_out: Flags | None = None
) -> Comparison:
    """Score `choice`, or else whoever ranks first, on the probe's most telling variant.

    `left_out` marks templates to treat as if they were not enrolled.
    """
    distances = templates.log_distances(probe.points)
    matched = matches(probe, templates, distances, left_out)
    for_templates = evidence(probe, matched)
    present = np.ones(len(templates.firsts), np.bool_)
    if left_out is not None:
        for_templates[:, left_out], distances[..., left_out] = 0, np.inf
        present = np.logical_or.reduceat(~left_out, templates.firsts)
    for_people = np.maximum.reduceat(for_templates, templates.firsts, axis=1)

    def best_of(variant: int, person: int) -> tuple[float, int, int]:
        best = int(np.where(templates.owners == person, for_templates[variant], -1).argmax())
        cohort = templates.cohorts[best] * present
        stand_in = stand_in_evidence(templates.noise[best], templates.head_on[best])
        return score_of(for_people[variant], person, cohort, stand_in), variant, best

    firsts = for_people.argmax(axis=1).tolist() if choice is None else [choice] * len(for_people)
    score, variant, best = max(map(best_of, range(len(firsts)), firsts))
    nearest = distances[:, -1] if probe.adapted else distances.min(axis=1)
    likeness = votes(probe, templates, nearest, probe.adapted)
    if choice is None and score >= DECISIVE_SCORE:
        choice = firsts[variant]
        likeness[choice] = np.nextafter(likeness.max(), np.float32(1))
    elif choice is None:
        choice = int(likeness.argmax())
        score, variant, best = max(best_of(each, choice) for each in range(len(firsts)))
    parts = parts_matched(matched[:, variant, best])
    return Comparison(for_people[variant], likeness, choice, best, score, parts)
