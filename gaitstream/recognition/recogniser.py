"""A fitted model: walks in, verdicts out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import shipped_prior
from gaitstream.recognition.description import Description, describe
from gaitstream.recognition.evidence import evidence, parts_used, votes
from gaitstream.recognition.gate import lead
from gaitstream.recognition.matching import Matcher
from gaitstream.recognition.methods import NEAREST, load_ranker
from gaitstream.recognition.ranker import Arrays, Floats, Ranker
from gaitstream.recognition.verdict import Candidate, Reason, Verdict

CANDIDATES = 3
"""How many of the best a verdict lists."""
ANGLE_REACH_DEG = 27.0
"""How far from an enrolled angle a walk can be judged: 18 degrees, plus the estimate's error."""
GOOD_MATCH = 0.4
"""Evidence that would have named the walker, had nobody else been near as well."""
RANKER_PREFIX = "ranker."


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Ranks the enrolled people for a walk, and names the first if the gate lets it."""

    people: tuple[str, ...]
    threshold: float
    sure_threshold: float
    matcher: Matcher | None = None
    """None when nobody is enrolled."""
    method: str = NEAREST
    ranker: Ranker | None = None

    def rank(self, walks: Sequence[Walk]) -> Floats:
        """Return every person's score for every walk: shape (walks, people), higher is nearer."""
        if self.matcher is None or not walks:
            return np.zeros((len(walks), len(self.people)), np.float32)
        if self.ranker is not None:
            return self.ranker.scores(walks)
        distances = (self.matcher.distances([describe(walk)]) for walk in walks)
        return np.concatenate([votes(each.plain) for each in distances])

    def judge(self, walks: Sequence[Walk]) -> list[Verdict]:
        """Return a verdict for each walk. None depends on the other walks."""
        if self.matcher is None:
            return [self._nobody(walk) for walk in walks]
        ranked = self.rank(walks) if self.ranker else [None] * len(walks)
        return [self._verdict(self.matcher, *each) for each in zip(walks, ranked, strict=True)]

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as JSON values and arrays, for `load_recogniser`."""
        meta = {
            "prior": shipped_prior().fingerprint,
            "people": list(self.people),
            "threshold": self.threshold,
            "sure_threshold": self.sure_threshold,
            "method": self.method,
        }
        arrays = dict(self.matcher.export()) if self.matcher else {}
        if self.ranker:
            arrays |= {RANKER_PREFIX + name: array for name, array in self.ranker.export().items()}
        return meta, arrays

    def _nobody(self, walk: Walk) -> Verdict:
        clothing = describe(walk).clothing
        return Verdict(None, "nobody_enrolled", (), 0.0, self.threshold, False, clothing, ())

    def _verdict(self, matcher: Matcher, walk: Walk, ranked: Floats | None) -> Verdict:
        description = describe(walk)
        distances = matcher.distances([description])
        (support,) = evidence(distances.strict, [description])
        scores = votes(distances.plain)[0] if ranked is None else ranked
        best = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
        score = lead(support, best[0])
        reason = self._doubt(matcher, description, support, best[0])
        return Verdict(
            person_id=None if reason else self.people[best[0]],
            reason=reason,
            candidates=tuple(Candidate(self.people[each], float(scores[each])) for each in best),
            score=score,
            threshold=self.threshold,
            sure=reason is None and score >= self.sure_threshold,
            clothing_type=description.clothing,
            parts=parts_used(distances.strict[:, 0, best[0]]),
        )

    def _doubt(
        self, matcher: Matcher, walk: Description, support: Floats, choice: int
    ) -> Reason | None:
        """Return why `choice` must not be named, or None if they may."""
        if not walk.legible:
            return "poor_quality"
        in_reach = matcher.owners[abs(matcher.angles_deg - walk.angle_deg) <= ANGLE_REACH_DEG]
        if not len(in_reach):
            return "view_not_enrolled"
        if lead(support, choice) >= self.threshold:
            return None if choice in in_reach else "view_not_enrolled"
        return "ambiguous" if support.max() >= GOOD_MATCH else "no_match"


def load_recogniser(meta: Mapping[str, Any], arrays: Arrays) -> Recogniser:
    """Rebuild an exported model. Raises ValueError for anything that is not one."""
    if meta.get("prior") != shipped_prior().fingerprint:
        raise ValueError("the model was fitted by a release with other features")
    people = meta.get("people")
    if not isinstance(people, list) or not all(isinstance(person, str) for person in people):
        raise ValueError("the model has no list of people")
    threshold, sure = _positive(meta, "threshold"), _positive(meta, "sure_threshold")
    if not people:
        return Recogniser((), threshold, sure)
    matcher = Matcher.load(arrays, len(people))
    own = {
        name.removeprefix(RANKER_PREFIX): array
        for name, array in arrays.items()
        if name.startswith(RANKER_PREFIX)
    }
    ranker = load_ranker(meta.get("method"), own, len(people), matcher)
    return Recogniser(tuple(people), threshold, sure, matcher, meta["method"], ranker)


def _positive(meta: Mapping[str, Any], name: str) -> float:
    value = meta.get(name)
    if not isinstance(value, float) or not 0 < value < math.inf:
        raise ValueError(f"the model's {name} is not a positive number")
    return value
