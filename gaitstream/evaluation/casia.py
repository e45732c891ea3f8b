"""The protocols of the two papers and of the data sets' publisher."""

from collections.abc import Container, Iterable, Sequence

import numpy as np

from gaitstream.errors import SetupError
from gaitstream.evaluation.datasets import CASIA_B_CONDITIONS, Recording
from gaitstream.evaluation.protocols import (
    SEED,
    Grid,
    Plan,
    Protocol,
    Trial,
    at_known_camera,
    closed_set,
    grouped,
    measurable,
)

ENROLLED = ("nm-01", "nm-02", "nm-03", "nm-04")
NORMAL = ("nm-05", "nm-06")
BAG = ("bg-01", "bg-02")
COAT = ("cl-01", "cl-02")
PROBES = dict(zip(CASIA_B_CONDITIONS.values(), (NORMAL, BAG, COAT), strict=True))
SIDE_DEG = 90
VIEWS = 11
VIEW_STEP_DEG = 18
NEAR_SIDE = ("054", "072", "090", "108", "126")
MIXED_VIEWS = ("036", "090", "144")
"""Three cameras that see a corridor from ahead, beside and behind."""

TRAIN_SHARE = 0.7
"""Of each person's CASIA-A walks, as Guo et al. split them."""
SPLITS = 10
"""Random splits of CASIA-A. Each leaves only four probes for a person."""

Pair = tuple[str, str]
"""The enrolled view and the probed view."""


def casia_b(recordings: Sequence[Recording]) -> Plan:
    """Return every protocol that the views and people present allow."""
    views = sorted({recording.view for recording in recordings})
    side = min(views, key=lambda view: abs(int(view) - SIDE_DEG))

    def trials(pairs: Iterable[Pair], probes: Container[str]) -> tuple[Trial, ...]:
        return tuple(
            trial
            for enrolled, seen in pairs
            for trial in closed_set(
                _pick(recordings, ENROLLED, [enrolled]), _pick(recordings, probes, [seen])
            )
        )

    main = trials([(side, side)], NORMAL + BAG + COAT)
    if not main:
        raise SetupError(
            f"CASIA-B's protocols enrol nm-01 to nm-04 and probe the other walks, but view {side} "
            "lacks one or the other. Choose walks with --enroll and --probe."
        )
    same = [(view, view) for view in views]
    off = [(a, b) for a in views for b in views if abs(int(a) - int(b)) == VIEW_STEP_DEG]
    near = [pair for pair in off if set(pair) <= set(NEAR_SIDE) <= set(views)]
    usual, passers = "nm-01..04", _pick(recordings, ENROLLED[:1], views)
    rows = [Protocol(name, trials([(side, side)], PROBES[name]), usual) for name in PROBES]
    rows += _other_galleries(recordings, side)
    if len(views) > 1:
        mean, whole = f"mean of {len(views)} views", len(views) == VIEWS
        rows += [
            Protocol(f"normal, {mean}", trials(same, NORMAL), usual, "Guo 98.66" * whole),
            Protocol(f"bag, {mean}", trials(same, BAG), usual),
            Protocol(f"coat, {mean}", trials(same, COAT), usual),
            Protocol("18° off, views 054 to 126", trials(near, NORMAL), usual),
            Protocol(f"18° off, {mean}", trials(off, NORMAL), usual, "Guo 95.8" * whole),
        ]
        across = [(a, b) for a in views for b in views if a != b]
        apart = [
            Protocol(f"{name}, across views", trials(across, PROBES[name]), usual)
            for name in PROBES
        ]
        rows += [*apart, *(at_known_camera(row, passers) for row in apart)]
    by_view = {
        view: {name: Protocol(name, trials([(view, view)], PROBES[name])) for name in PROBES}
        | {"18° off": Protocol("18° off", trials([p for p in off if p[1] == view], NORMAL))}
        for view in views
    }
    matrix = {a: {b: Protocol(b, trials([(a, b)], NORMAL)) for b in views} for a in views}
    beside = [pair for pair in off if pair[0] == side]
    turned = [
        Protocol("18° off", trials(beside, NORMAL), usual),
        Protocol("coat and 18° off", trials(beside, COAT), usual),
    ]
    conditions = [*rows[: len(PROBES)], *turned, *(at_known_camera(row, passers) for row in turned)]
    return Plan(
        main[0],
        f"{usual} at view {side}",
        [row for row in rows if row.trials],
        measurable(by_view),
        measurable(matrix),
        conditions=[row for row in conditions if row.trials],
    )


def _other_galleries(recordings: Sequence[Recording], side: str) -> list[Protocol]:
    def trial(gallery: Container[str], probes: Container[str]) -> tuple[Trial, ...]:
        return closed_set(_pick(recordings, gallery, [side]), _pick(recordings, probes, [side]))

    rows = [
        Protocol(
            "bag, six walks enrolled", trial(ENROLLED + NORMAL, BAG), "nm-01..06", "Liang 91.53"
        ),
        Protocol(
            "coat, six walks enrolled", trial(ENROLLED + NORMAL, COAT), "nm-01..06", "Liang 94.76"
        ),
        Protocol("normal, enrolled in a coat", trial(COAT, NORMAL), "cl-01..02"),
    ]
    if {recording.view for recording in recordings} >= set(MIXED_VIEWS):
        gallery = _pick(recordings, ENROLLED, MIXED_VIEWS)
        mixed = closed_set(gallery, _pick(recordings, NORMAL, MIXED_VIEWS))
        rows.append(Protocol(f"normal, views {', '.join(MIXED_VIEWS)} mixed", mixed, "nm-01..04"))
    return rows


def casia_a(recordings: Sequence[Recording]) -> Plan:
    """Return the protocols for CASIA-A, whose odd passes go one way and even passes the other."""
    views = sorted({recording.view for recording in recordings})

    def trial(gallery: str, enrolled: str, probes: str, seen: str) -> tuple[Trial, ...]:
        return closed_set(_pick(recordings, gallery, [enrolled]), _pick(recordings, probes, [seen]))

    def other_way(view: str) -> tuple[Trial, ...]:
        return trial("13", view, "24", view) + trial("24", view, "13", view)

    side = views[0]
    main = trial("12", side, "34", side)
    if not main:
        raise SetupError(
            f"CASIA-A's protocols need passes 1 to 4, and view {side} lacks some. "
            "Choose walks with --enroll and --probe."
        )
    rows = [
        Protocol("both ways enrolled", main, "passes 1, 2"),
        Protocol("seen walking the other way", other_way(side), "passes 1, 3 or 2, 4"),
        Protocol("views mixed, 7:3", _random_splits(recordings), "70% at random", "Guo 98.24"),
    ]
    matrix: Grid = {a: {b: Protocol(b, trial("12", a, "34", b)) for b in views} for a in views}
    by_view = {
        view: {
            "both ways enrolled": matrix[view][view],
            "other way": Protocol(view, other_way(view)),
        }
        for view in views
    }
    conditions = [row for row in rows[:2] if row.trials]
    rows = [row for row in rows if row.trials]
    grids = measurable(by_view), measurable(matrix)
    return Plan(main[0], f"passes 1, 2 at view {side}", rows, *grids, conditions=conditions)


def _random_splits(recordings: Sequence[Recording]) -> tuple[Trial, ...]:
    rng = np.random.default_rng(SEED)
    own = grouped(recordings, lambda walk: walk.person).values()
    trials: tuple[Trial, ...] = ()
    for _ in range(SPLITS):
        gallery = [
            walks[i]
            for walks in own
            for i in sorted(rng.permutation(len(walks))[: round(TRAIN_SHARE * len(walks))])
        ]
        trials += closed_set(gallery, recordings)
    return trials


def _pick(
    recordings: Sequence[Recording], takes: Container[str], views: Container[str]
) -> list[Recording]:
    return [one for one in recordings if one.take in takes and one.view in views]
