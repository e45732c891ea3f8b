"""Fit a recogniser on each gallery and judge its probes, on all cores."""

import math
import multiprocessing
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from gaitstream.evaluation.corpus import Corpus, Tracks
from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.protocols import Trial
from gaitstream.gait.packing import unpack_walk
from gaitstream.gait.walk import Direction, Walk
from gaitstream.processes import cores, end_with_parent
from gaitstream.recognition.camera import CameraStatistics
from gaitstream.recognition.description import describe
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import EnrolledWalk, Verdict
from gaitstream.settings.recognition import RecognitionSettings

WALKS_KEPT = 1300
"""Unpacked walks that a process keeps, about 400 MB: one view of the whole of CASIA-B."""


class _Probe(NamedTuple):
    """A recording as indices into `_tracks`."""

    person: str
    own: tuple[int, ...]
    """Itself and any partner."""
    passers: tuple[int, ...]


_Job = tuple[list[_Probe], list[_Probe]]
"""The gallery and the probes."""
_tracks: list[Tracks] = []


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of one probe. The defaults are those of a recording that gave no walk."""

    usable: bool = False
    rank: float = math.inf
    """The walker's place among the candidates, from 1."""
    first: str | None = None
    named: str | None = None
    reason: str | None = "unusable"
    margin: float = -math.inf
    """Score less threshold; minus infinity if no threshold would have it named."""
    wrong_name: str | None = None
    """Given to any track in the recording. The other fields are of its longest track."""


Outcomes = dict[tuple[Recording, ...], dict[Recording, Outcome]]
"""By gallery, then by probe."""


def judge_trials(
    trials: Iterable[Trial],
    corpus: Corpus,
    settings: RecognitionSettings,
    on_progress: Callable[[float, float], None],
) -> Outcomes:
    """Run the trials, fitting each distinct gallery once. `on_progress` is told (done, total)."""
    asked: dict[tuple[Recording, ...], dict[Recording, None]] = {}
    for trial in trials:
        asked.setdefault(trial.gallery, {}).update(dict.fromkeys(trial.probes))
    index = {recording.path: n for n, recording in enumerate(corpus.tracks)}

    @cache
    def indexed(one: Recording) -> _Probe:
        own = (index[each.path] for each in (one, one.partner) if each)
        return _Probe(one.person, tuple(own), tuple(index[each.path] for each in one.passers))

    jobs = [([*map(indexed, known)], [*map(indexed, asked[known])]) for known in asked]
    work = np.cumsum([len(gallery) + len(probes) for gallery, probes in jobs])
    outcomes: Outcomes = {}
    pool = ProcessPoolExecutor(
        min(cores(), len(jobs)),
        multiprocessing.get_context("spawn"),
        initializer=_start,
        initargs=(list(corpus.tracks.values()),),
    )
    try:
        results = pool.map(partial(_run, settings), jobs)
        for gallery, result, done in zip(asked, results, work, strict=True):
            outcomes[gallery] = dict(zip(asked[gallery], result, strict=True))
            on_progress(done, work[-1])
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def _start(tracks: list[Tracks]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback.
    end_with_parent()
    _tracks.extend(tracks)


@lru_cache(WALKS_KEPT)
def _walks(index: int) -> list[Walk]:
    return [unpack_walk(packed) for packed in _tracks[index].walks]


def _run(settings: RecognitionSettings, job: _Job) -> list[Outcome]:
    gallery, probes = job
    known = [
        (one.person, walk)
        for one in gallery
        for n in one.own
        if _tracks[n].alone
        for walk in _walks(n)
    ]
    enrolled = [EnrolledWalk(person, walk, walk_id=n) for n, (person, walk) in enumerate(known, 1)]
    recogniser = fit_recogniser(enrolled, settings)
    return [_outcome(recogniser, probe) for probe in probes]


@lru_cache(WALKS_KEPT)
def _camera(passers: tuple[int, ...], direction: Direction) -> CameraStatistics | None:
    walks = (describe(walk) for n in passers for walk in _walks(n) if walk.direction == direction)
    points = [walk.coordinates for walk in walks if walk.legible and walk.visible.all()]
    return CameraStatistics(np.mean(points, axis=0), len(points)) if points else None


def _outcome(recogniser: Recogniser, probe: _Probe) -> Outcome:
    person, passes = probe.person, [walks for n in probe.own if (walks := _walks(n))]
    if not passes:
        return Outcome()
    longest = [walks[0] for walks in passes]
    cameras = [camera for walk in longest if (camera := _camera(probe.passers, walk.direction))]
    camera = reduce(CameraStatistics.merged, cameras) if cameras else None
    if len(passes) > 1:
        verdicts = [recogniser.judge_together(longest, camera)]
    else:
        verdicts = recogniser.judge(passes[0], camera)
    verdict = verdicts[0]
    nameable = verdict.reason not in ("legs_hidden", "poor_quality", "nobody_enrolled")
    return Outcome(
        usable=True,
        rank=_rank(recogniser, person, longest[0], camera, verdict),
        first=verdict.candidates[0].person_id if verdict.candidates else None,
        named=verdict.person_id,
        reason=verdict.reason,
        margin=verdict.score - verdict.threshold if nameable else -math.inf,
        wrong_name=next((v.person_id for v in verdicts if v.person_id not in (None, person)), None),
    )


def _rank(
    recogniser: Recogniser,
    person: str,
    walk: Walk,
    camera: CameraStatistics | None,
    verdict: Verdict,
) -> float:
    """Take the place from the candidates, as a subscriber would; past them, from the scores."""
    listed = [candidate.person_id for candidate in verdict.candidates]
    if person in listed:
        return listed.index(person) + 1
    if person not in recogniser.people:
        return math.inf
    (scores,) = recogniser.rank([walk], camera)
    return max(int(np.sum(scores >= scores[recogniser.people.index(person)])), len(listed) + 1)
