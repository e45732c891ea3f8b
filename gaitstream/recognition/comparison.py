"""A probe against the whole gallery: the evidence for each person, and the gate's score."""

from dataclasses import dataclass

import numpy as np

from gaitstream.recognition.description import Flags
from gaitstream.recognition.evidence import Probe, evidence, matches, parts_matched
from gaitstream.recognition.gate import score_of
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates

HALF_LIKENESS = 0.25
"""The evidence that is shown as a likeness of 0.5."""


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    evidence: Floats
    """For each person, from their best template."""
    choice: int
    """The person whom the score is for."""
    template: int
    """The best of theirs."""
    score: float
    parts: tuple[int, ...]

    @property
    def likeness(self) -> Floats:
        """The evidence on a scale from 0 to 1."""
        return self.evidence / (self.evidence + np.float32(HALF_LIKENESS))


def compare(
    probe: Probe, templates: Templates, choice: int | None = None, left_out: Flags | None = None
) -> Comparison:
    """Score `choice`, or else whoever has most evidence, on the probe's most telling variant.

    `left_out` marks templates to treat as if they were not enrolled.
    """
    matched = matches(probe, templates, left_out)
    for_templates = evidence(probe, matched)
    present = np.ones(len(templates.firsts), np.bool_)
    if left_out is not None:
        for_templates[:, left_out] = 0
        present = np.logical_or.reduceat(~left_out, templates.firsts)

    def read(variant: int) -> Comparison:
        found = for_templates[variant]
        for_people = np.maximum.reduceat(found, templates.firsts)
        chosen = int(for_people.argmax()) if choice is None else choice
        best = int(np.where(templates.owners == chosen, found, -1).argmax())
        score = score_of(for_people, chosen, templates.cohorts[best] * present)
        return Comparison(for_people, chosen, best, score, parts_matched(matched[:, variant, best]))

    return max(map(read, range(len(for_templates))), key=lambda each: each.score)
