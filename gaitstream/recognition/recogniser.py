"""A fitted model: walks in, verdicts out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Walk
from gaitstream.recognition.features import FEATURES, describe
from gaitstream.recognition.ranker import Arrays, Floats, checked
from gaitstream.recognition.verdict import Candidate, Verdict

CANDIDATES = 3
THRESHOLD = 0.97


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Ranks the enrolled people for a walk, and names the first if the evidence is enough."""

    people: tuple[str, ...]
    templates: Floats

    def rank(self, walks: Sequence[Walk]) -> Floats:
        """Return every person's score for every walk: shape (walks, people)."""
        rows = [self.templates @ describe(walk) for walk in walks]
        return np.array(rows, np.float32).reshape(len(walks), len(self.people))

    def judge(self, walks: Sequence[Walk]) -> list[Verdict]:
        """Return a verdict for each walk."""
        return [self._verdict(scores) for scores in self.rank(walks)]

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as JSON values and arrays, for `load_recogniser`."""
        return {"people": list(self.people)}, {"templates": self.templates}

    def _verdict(self, scores: Floats) -> Verdict:
        if not self.people:
            return Verdict(None, "nobody_enrolled", (), 0.0, THRESHOLD, False, 1, ())
        order = np.argsort(-scores)[:CANDIDATES]
        best = tuple(Candidate(self.people[i], float(scores[i])) for i in order)
        score = best[0].score
        if score < THRESHOLD:
            return Verdict(None, "no_match", best, score, THRESHOLD, False, 1, (1, 2, 3, 4, 5, 6))
        return Verdict(best[0].person_id, None, best, score, THRESHOLD, True, 1, (1, 2, 3, 4, 5, 6))


def load_recogniser(meta: Mapping[str, Any], arrays: Arrays) -> Recogniser:
    """Rebuild an exported model. Raises ValueError for anything that is not one."""
    people = meta.get("people")
    if not isinstance(people, list) or not all(isinstance(person, str) for person in people):
        raise ValueError("the model has no list of people")
    templates = checked(arrays, "templates", np.float32, len(people), FEATURES)
    return Recogniser(tuple(people), templates)
