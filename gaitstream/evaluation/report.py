"""From a folder to a report: list, plan, extract, judge and count."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from gaitstream import __version__
from gaitstream.errors import SetupError
from gaitstream.evaluation.casia import casia_a, casia_b
from gaitstream.evaluation.chosen import chosen_plan
from gaitstream.evaluation.corpus import extract_corpus
from gaitstream.evaluation.datasets import BOXES_SUFFIX, DataSet, Recording, find_data_set
from gaitstream.evaluation.figures import (
    ClosedSet,
    Condition,
    Miss,
    OpenSet,
    closed_set_figures,
    cmc_curve,
    condition_figures,
    misses,
    open_set_figures,
)
from gaitstream.evaluation.kth import kth
from gaitstream.evaluation.outcomes import Outcomes, judge_trials
from gaitstream.evaluation.protocols import (
    Grid,
    Plan,
    Protocol,
    Trial,
    by_condition,
    condition_trials,
    open_set,
    people_of,
)
from gaitstream.evaluation.scene import each_against_the_rest, labelled_walks
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.settings.root import Settings
from gaitstream.text import printable

OnProgress = Callable[[str, float, float], None]
"""Is told a stage's name, how much of it is done, and how much there is."""


@dataclass(frozen=True, slots=True)
class Request:
    """What to evaluate. An empty sequence means the default."""

    folder: Path
    galleries: int
    methods: Sequence[str] = ()
    classifiers: Sequence[str] = ()
    views: Sequence[int] = ()
    enroll: Sequence[str] = ()
    probe: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Result:
    """One method's figures."""

    method: str
    protocols: list[ClosedSet]
    by_view: dict[str, dict[str, ClosedSet]]
    matrix: dict[str, dict[str, ClosedSet]]
    open_set: list[OpenSet]
    conditions: list[Condition]
    cmc: dict[str, list[float]]
    misses: list[Miss]


@dataclass(frozen=True, slots=True)
class Report:
    folder: str
    layout: str
    form: str
    people: int
    walks: int
    enrolled: str
    """The walks that enrol in the main split."""
    wrong_name_rate: float
    results: list[Result]
    unusable: dict[str, str]
    """Each recording that gave no walk, and why."""
    problems: list[str]
    """Inputs that were damaged, unreadable or misplaced."""
    version: str = field(default=__version__)


def evaluate(request: Request, settings: Settings, on_progress: OnProgress) -> Report:
    """Measure each method on the same extracted walks."""
    labels = next(request.folder.glob(f"*{BOXES_SUFFIX}"), None)
    if labels:
        on_progress("Reading walks", 0, 1)
        corpus = labelled_walks(labels, settings)
        data, plan = DataSet("scene", [*corpus.tracks]), each_against_the_rest([*corpus.tracks])
    else:
        data = find_data_set(request.folder)
        plan = _plan(data, request)
    among_strangers = open_set(plan, request.galleries)
    conditions = [
        (protocol, size, drawn)
        for protocol in plan.conditions
        for size, drawn in condition_trials(protocol, request.galleries).items()
    ]
    trials = [*_trials(plan), *chain(*among_strangers.values(), *(row[2] for row in conditions))]
    asked = {recording for trial in trials for recording in (*trial.gallery, *trial.probes)}
    used = {each.path for one in asked for each in (one, one.partner, *one.passers) if each}
    recordings = [recording for recording in data.recordings if recording.path in used]
    if not labels:
        corpus = extract_corpus(
            recordings, settings, lambda done: on_progress("Reading walks", done, len(recordings))
        )
    results = []
    for name, method in _methods(request, settings.recognition).items():
        outcomes = judge_trials(trials, corpus, method, partial(on_progress, f"Testing {name}"))
        results.append(_result(name, plan, among_strangers, conditions, outcomes))
    crowded = "two people walk at once, so it could not be enrolled"
    enrolled = {recording for trial in trials for recording in trial.gallery}
    unusable = {r: crowded for r in recordings if r in enrolled and not corpus.tracks[r].alone}
    return Report(
        folder=printable(str(request.folder)),
        layout=data.layout,
        form=" and ".join(corpus.forms.values()) or "no usable walk",
        people=len(people_of(recordings)),
        walks=len(recordings),
        enrolled=plan.enrolled,
        wrong_name_rate=settings.recognition.wrong_name_rate,
        results=results,
        unusable={str(one): why for one, why in (corpus.unusable | unusable).items()},
        problems=data.problems + corpus.damaged,
    )


def _plan(data: DataSet, request: Request) -> Plan:
    recordings = _at_views(data.recordings, request.views) if request.views else data.recordings
    if data.layout == "own" or request.enroll or request.probe:
        return chosen_plan(recordings, request.enroll, request.probe)
    return {"CASIA-A": casia_a, "CASIA-B": casia_b, "KTH": kth}[data.layout](recordings)


def _at_views(recordings: Sequence[Recording], views: Sequence[int]) -> list[Recording]:
    present = {int(recording.view): recording.view for recording in recordings if recording.view}
    if not present:
        raise SetupError("--view is for the CASIA sets. Choose walks with --enroll and --probe.")
    if absent := sorted(set(views) - set(present)):
        known = ", ".join(sorted(present.values()))
        raise SetupError(f"There is no view {absent[0]}. The folder has {known}.")
    return [recording for recording in recordings if int(recording.view) in views]


def _trials(plan: Plan) -> Iterator[Trial]:
    yield plan.main
    grids = (plan.by_view, plan.matrix)
    cells = (cell for grid in grids for row in grid.values() for cell in row.values())
    for protocol in (*plan.protocols, *cells):
        yield from protocol.trials


def _methods(request: Request, base: RecognitionSettings) -> dict[str, RecognitionSettings]:
    """Return the settings of each method by its name. Only `combined` has a classifier."""
    methods = {}
    for method in request.methods or [base.method]:
        for classifier in request.classifiers or [base.classifier]:
            plain = method != "combined" or classifier == RecognitionSettings().classifier
            name = method if plain else f"{method} with {classifier}"
            methods[name] = base.model_copy(update={"method": method, "classifier": classifier})
    return methods


def _result(
    name: str,
    plan: Plan,
    among_strangers: dict[int, list[Trial]],
    conditions: list[tuple[Protocol, int, list[Trial]]],
    outcomes: Outcomes,
) -> Result:
    def filled(grid: Grid) -> dict[str, dict[str, ClosedSet]]:
        return {
            row: {column: closed_set_figures(cell, outcomes) for column, cell in cells.items()}
            for row, cells in grid.items()
        }

    sizes = (open_set_figures(size, trials, outcomes) for size, trials in among_strangers.items())
    return Result(
        method=name,
        protocols=[closed_set_figures(protocol, outcomes) for protocol in plan.protocols],
        by_view=filled(plan.by_view),
        matrix=filled(plan.matrix),
        open_set=[figures for figures in sizes if figures],
        conditions=[found for row in conditions if (found := condition_figures(*row, outcomes))],
        cmc={kind: cmc_curve(trial, outcomes) for kind, trial in by_condition(plan.main).items()},
        misses=misses(plan.main, outcomes),
    )
