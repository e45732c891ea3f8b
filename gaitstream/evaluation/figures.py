"""Outcomes to figures. These classes are also the shape of the JSON report."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.outcomes import Outcome, Outcomes
from gaitstream.evaluation.protocols import Protocol, Trial, grouped, people_of
from gaitstream.evaluation.statistics import Share, cmc, det, share


@dataclass(frozen=True, slots=True)
class ClosedSet:
    """A protocol in which every walker is enrolled. An unusable walk counts as a miss."""

    name: str
    enrolled: str
    people: int
    """In the largest of its galleries."""
    unusable: int
    rank1: Share
    named: Share
    wrong_names: Share
    published: str


@dataclass(frozen=True, slots=True)
class OpenSet:
    """Random galleries of one size, with everyone else a stranger."""

    people: int
    galleries: int
    named: dict[str, Share]
    """Of the enrolled people's walks, by condition."""
    wrong_names: Share
    """Of all walks."""
    strangers_named: Share
    strangers_named_by_condition: dict[str, Share]
    enrolled_misnamed: Share
    det: dict[str, list[tuple[float, float]]]
    """For each condition: percent of all strangers' walks named, and of its walks not named."""


@dataclass(frozen=True, slots=True)
class Condition:
    """One kind of probe among strangers, with random galleries of one size."""

    name: str
    enrolled: str
    people: int
    galleries: int
    rank1: Share
    named: Share
    """Both are of the enrolled people's walks."""
    wrong_names: Share
    """Of all walks."""
    strangers_named: Share


@dataclass(frozen=True, slots=True)
class Miss:
    """A probe whose first candidate was someone else, or that got a wrong name."""

    walk: str
    rank: int | None
    first_candidate: str | None
    wrong_name: str | None


@dataclass(frozen=True, slots=True)
class _Case:
    probe: Recording
    outcome: Outcome
    trial: int
    enrolled: bool
    weight: float


def closed_set_figures(protocol: Protocol, outcomes: Outcomes) -> ClosedSet:
    """Return the means over the protocol's trials."""
    cases = _cases(protocol.trials, outcomes, evenly=True)
    return ClosedSet(
        name=protocol.name,
        enrolled=protocol.enrolled,
        people=max(len(people_of(trial.gallery)) for trial in protocol.trials),
        unusable=sum(not case.outcome.usable for case in cases),
        rank1=_share(cases, _is_first),
        named=_share(cases, _is_named),
        wrong_names=_share(cases, _is_misnamed),
        published=protocol.published,
    )


def open_set_figures(people: int, trials: Sequence[Trial], outcomes: Outcomes) -> OpenSet | None:
    """Return the figures over all the trials' walks, or None without both kinds of walker."""
    cases = _cases(trials, outcomes, evenly=False)
    known = [case for case in cases if case.enrolled]
    strangers = [case for case in cases if not case.enrolled]
    if not known or not strangers:
        return None
    conditions = grouped(known, _condition)
    impostors = [case.outcome.margin for case in strangers]
    return OpenSet(
        people=people,
        galleries=len(trials),
        named={name: _share(group, _is_named) for name, group in conditions.items()},
        wrong_names=_share(cases, _is_misnamed),
        strangers_named=_share(strangers, _is_misnamed),
        strangers_named_by_condition={
            name: _share(group, _is_misnamed)
            for name, group in grouped(strangers, _condition).items()
        },
        enrolled_misnamed=_share(known, _is_misnamed),
        det={name: det(impostors, _right_margins(group)) for name, group in conditions.items()},
    )


def condition_figures(
    protocol: Protocol, people: int, trials: Sequence[Trial], outcomes: Outcomes
) -> Condition | None:
    """Return the figures over all the trials' walks, or None without both kinds of walker."""
    cases = _cases(trials, outcomes, evenly=False)
    known = [case for case in cases if case.enrolled]
    if len(known) in (0, len(cases)):
        return None
    return Condition(
        name=protocol.name,
        enrolled=protocol.enrolled,
        people=people,
        galleries=len(trials),
        rank1=_share(known, _is_first),
        named=_share(known, _is_named),
        wrong_names=_share(cases, _is_misnamed),
        strangers_named=_share([case for case in cases if not case.enrolled], _is_misnamed),
    )


def cmc_curve(trial: Trial, outcomes: Outcomes) -> list[float]:
    ranks = [outcomes[trial.gallery][probe].rank for probe in trial.probes]
    return cmc(ranks, len(people_of(trial.gallery)))


def misses(trial: Trial, outcomes: Outcomes) -> list[Miss]:
    judged = outcomes[trial.gallery]
    return [
        Miss(str(probe), int(one.rank) if one.rank < math.inf else None, one.first, one.wrong_name)
        for probe in trial.probes
        if (one := judged[probe]).usable and (one.rank > 1 or one.wrong_name)
    ]


def _cases(trials: Sequence[Trial], outcomes: Outcomes, evenly: bool) -> list[_Case]:
    """List every judgement. `evenly` makes each trial weigh the same, however many it has."""
    cases = []
    for number, trial in enumerate(trials):
        people, judged = people_of(trial.gallery), outcomes[trial.gallery]
        weight = 1 / len(trial.probes) if evenly else 1
        cases += [_Case(p, judged[p], number, p.person in people, weight) for p in trial.probes]
    return cases


def _share(cases: Sequence[_Case], counts: Callable[[_Case], bool]) -> Share:
    clusters: list[list[str] | list[int]] = [[case.probe.person for case in cases]]
    if not all(case.enrolled for case in cases):  # A few galleries may take most of the strangers.
        clusters.append([case.trial for case in cases])
    # An enrolled walk that is judged again is hardly new evidence. A stranger's meets new people.
    independent = len({(case.probe, None if case.enrolled else case.trial) for case in cases})
    return share(list(map(counts, cases)), clusters, independent, [case.weight for case in cases])


def _condition(case: _Case) -> str:
    return case.probe.condition


def _is_first(case: _Case) -> bool:
    return case.outcome.rank == 1


def _is_named(case: _Case) -> bool:
    return case.outcome.named == case.probe.person


def _is_misnamed(case: _Case) -> bool:
    return case.outcome.wrong_name is not None


def _right_margins(cases: Iterable[_Case]) -> list[float]:
    return [case.outcome.margin if case.outcome.rank == 1 else -math.inf for case in cases]
