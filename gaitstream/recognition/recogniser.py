"""A fitted model: walks in, verdicts out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import shipped_prior
from gaitstream.recognition.camera import CameraStatistics, adapted
from gaitstream.recognition.comparison import Comparison, compare
from gaitstream.recognition.description import Description, describe
from gaitstream.recognition.gate import SURE_SHARE, threshold
from gaitstream.recognition.methods import NEAREST, load_ranker
from gaitstream.recognition.probe import Probe, probe_of
from gaitstream.recognition.ranker import Arrays, Floats, Ranker
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.verdict import Candidate, Reason, Verdict

CANDIDATES = 3
"""How many of the best a verdict lists."""
ANGLE_REACH_DEG = 27.0
"""Farther than this from every enrolled angle, the angle is why a walk is unknown."""
GOOD_MATCH = 1.0
"""If two people have this much evidence, the walk is unknown because they are alike."""
LEARN_SHARE = 0.1
"""A walk that is learnt under a wrong name does lasting harm, so it gets this share of the rate."""
RANKER_PREFIX = "ranker."


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Ranks the enrolled people for a walk, and names the first if the gate lets it.

    `camera` is always the statistics of the camera that saw the walks, where there are any.
    """

    people: tuple[str, ...]
    wrong_name_rate: float
    templates: Templates | None = None
    """None when nobody is enrolled."""
    method: str = NEAREST
    ranker: Ranker | None = None

    def rank(self, walks: Sequence[Walk], camera: CameraStatistics | None = None) -> Floats:
        """Return every person's score for every walk: shape (walks, people), higher is nearer."""
        if self.templates is None or not walks:
            return np.zeros((len(walks), len(self.people)), np.float32)
        if self.ranker is not None:
            return self.ranker.scores(walks)
        probes = (_probe([describe(walk)], camera, self.templates) for walk in walks)
        return np.array([compare(probe, self.templates).likeness for probe in probes])

    def judge(self, walks: Sequence[Walk], camera: CameraStatistics | None = None) -> list[Verdict]:
        """Return a verdict for each walk. None depends on the other walks."""
        ranked = self.rank(walks) if self.ranker else [None] * len(walks)
        return [
            self._verdict([describe(walk)], scores, camera, self.wrong_name_rate)
            for walk, scores in zip(walks, ranked, strict=True)
        ]

    def judge_together(
        self, walks: Sequence[Walk], camera: CameraStatistics | None = None, rate_share: float = 1.0
    ) -> Verdict:
        """Return one verdict for walks that are known to show one walker on one occasion.

        Their mean is less noisy than any of them. Pass a `rate_share` under 1 if they have been
        judged before, since each try can give a wrong name.
        """
        legible = [walk for walk in walks if describe(walk).legible] or walks
        ranked = self.rank(legible).mean(axis=0) if self.ranker else None
        described = [describe(walk) for walk in legible]
        return self._verdict(described, ranked, camera, self.wrong_name_rate * rate_share)

    def worth_learning(self, walk: Walk, camera: CameraStatistics | None = None) -> str | None:
        """Return whose templates the walk may join, if anyone's.

        It has to be very sure on the walks that a person labelled. Learnt ones can speak only for
        a rival, so that one learnt walk never lets in the next and a template cannot drift.
        """
        described = describe(walk)
        if self.templates is None or not described.legible or not described.visible.all():
            return None
        probe = _probe([described], camera, self.templates)
        choice = compare(probe, self.templates).choice
        own_learnt = self.templates.learnt & (self.templates.owners == choice)
        score = compare(probe, self.templates, choice, left_out=own_learnt).score
        sure = score >= threshold(self.wrong_name_rate * LEARN_SHARE)
        return self.people[choice] if sure else None

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as JSON values and arrays, for `load_recogniser`."""
        meta = {
            "prior": shipped_prior().fingerprint,
            "people": list(self.people),
            "wrong_name_rate": self.wrong_name_rate,
            "method": self.method,
        }
        arrays = dict(self.templates.export()) if self.templates else {}
        if self.ranker:
            arrays |= {RANKER_PREFIX + name: array for name, array in self.ranker.export().items()}
        return meta, arrays

    def _verdict(
        self,
        walks: Sequence[Description],
        ranked: Floats | None,
        camera: CameraStatistics | None,
        rate: float,
    ) -> Verdict:
        needed, clothing = threshold(rate), walks[0].clothing
        if self.templates is None:
            return Verdict(None, "nobody_enrolled", (), 0.0, needed, False, clothing, ())
        choice = None if ranked is None else int(ranked.argmax())
        found = compare(_probe(walks, camera, self.templates), self.templates, choice)
        scores = found.likeness if ranked is None else ranked
        best = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
        reason = _reason(walks[0], found, needed, self.templates)
        return Verdict(
            person_id=None if reason else self.people[found.choice],
            reason=reason,
            candidates=tuple(Candidate(self.people[each], float(scores[each])) for each in best),
            score=found.score,
            threshold=needed,
            sure=not reason and found.score >= threshold(rate * SURE_SHARE),
            clothing_type=clothing,
            parts=found.parts,
        )


def _probe(
    walks: Sequence[Description], camera: CameraStatistics | None, templates: Templates
) -> Probe:
    return adapted(probe_of(walks), camera, templates) if camera else probe_of(walks)


def _reason(
    walk: Description, found: Comparison, needed: float, templates: Templates
) -> Reason | None:
    unfit: Reason = "legs_hidden" if walk.shins_hidden else "poor_quality"
    if not walk.legible:
        return unfit
    if found.score >= needed:
        return None
    in_reach = abs(templates.views[:, 0] - walk.angle_deg) <= ANGLE_REACH_DEG
    if walk.visible.all() and not in_reach.any():
        return "view_not_enrolled"
    if np.count_nonzero(found.evidence >= GOOD_MATCH) > 1:
        return "ambiguous"
    return "no_match" if walk.visible.all() else unfit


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
    templates = Templates.load(arrays, len(people))
    own = {
        name.removeprefix(RANKER_PREFIX): array
        for name, array in arrays.items()
        if name.startswith(RANKER_PREFIX)
    }
    ranker = load_ranker(meta.get("method"), own, len(people), templates)
    return Recogniser(tuple(people), rate, templates, meta["method"], ranker)
