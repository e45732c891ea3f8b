"""A fitted model: walks in, verdicts out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import shipped_prior
from gaitstream.recognition.description import Description, describe
from gaitstream.recognition.evidence import evidence, parts_used, votes
from gaitstream.recognition.gate import LONE_SCALE, SURE_SHARE, lead, threshold
from gaitstream.recognition.matching import Matcher
from gaitstream.recognition.methods import NEAREST, load_ranker
from gaitstream.recognition.ranker import Arrays, Floats, Ranker, checked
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
    wrong_name_rate: float
    matcher: Matcher | None = None
    """None when nobody is enrolled."""
    scales: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """The gate's scale for each of the matcher's templates."""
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
        pairs = zip(map(describe, walks), ranked, strict=True)
        return [self._verdict(self.matcher, *pair) for pair in pairs]

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as JSON values and arrays, for `load_recogniser`."""
        meta = {
            "prior": shipped_prior().fingerprint,
            "people": list(self.people),
            "wrong_name_rate": self.wrong_name_rate,
            "method": self.method,
        }
        arrays = {**self.matcher.export(), "scales": self.scales} if self.matcher else {}
        if self.ranker:
            arrays |= {RANKER_PREFIX + name: array for name, array in self.ranker.export().items()}
        return meta, arrays

    def _nobody(self, walk: Walk) -> Verdict:
        needed, clothing = threshold(LONE_SCALE, self.wrong_name_rate), describe(walk).clothing
        return Verdict(None, "nobody_enrolled", (), 0.0, needed, False, clothing, ())

    def _verdict(self, matcher: Matcher, walk: Description, ranked: Floats | None) -> Verdict:
        distances = matcher.distances([walk])
        scores = votes(distances.plain)[0] if ranked is None else ranked
        best = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
        (support,) = evidence(distances.strict, [walk])
        score = lead(support, best[0])

        in_reach = abs(matcher.angles_deg - walk.angle_deg) <= ANGLE_REACH_DEG
        own_scales = self.scales[in_reach & (matcher.owners == best[0])]
        scale = float(own_scales.max()) if len(own_scales) else LONE_SCALE
        needed = threshold(scale, self.wrong_name_rate)
        reason: Reason | None = None
        if not walk.legible:
            reason = "poor_quality"
        elif not in_reach.any() or (score >= needed and not len(own_scales)):
            reason = "view_not_enrolled"
        elif score < needed:
            reason = "ambiguous" if support.max() >= GOOD_MATCH else "no_match"
        return Verdict(
            person_id=None if reason else self.people[best[0]],
            reason=reason,
            candidates=tuple(Candidate(self.people[each], float(scores[each])) for each in best),
            score=score,
            threshold=needed,
            sure=not reason and score >= threshold(scale, self.wrong_name_rate * SURE_SHARE),
            clothing_type=walk.clothing,
            parts=parts_used(distances.strict[:, 0, best[0]]),
        )


def load_recogniser(meta: Mapping[str, Any], arrays: Arrays) -> Recogniser:
    """Rebuild an exported model. Raises ValueError for anything that is not one."""
    if meta.get("prior") != shipped_prior().fingerprint:
        raise ValueError("the model was fitted by a release with other features")
    people, rate = meta.get("people"), meta.get("wrong_name_rate")
    if not isinstance(people, list) or not all(isinstance(person, str) for person in people):
        raise ValueError("the model has no list of people")
    if not isinstance(rate, float) or not 0 < rate * SURE_SHARE < SURE_SHARE:
        raise ValueError("the model's wrong-name rate is not between 0 and 1")
    if not people:
        return Recogniser((), rate)
    matcher = Matcher.load(arrays, len(people))
    scales = checked(arrays, "scales", np.float32, len(matcher.owners))
    if (scales <= 0).any():
        raise ValueError("the model's scales are not all positive")
    own = {
        name.removeprefix(RANKER_PREFIX): array
        for name, array in arrays.items()
        if name.startswith(RANKER_PREFIX)
    }
    ranker = load_ranker(meta.get("method"), own, len(people), matcher)
    return Recogniser(tuple(people), rate, matcher, scales, meta["method"], ranker)
