"""The protocol for a user's own walks: chosen by name, or else split in half."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from gaitstream.errors import SetupError
from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.protocols import (
    Plan,
    Protocol,
    by_condition,
    closed_set,
    grouped,
    measurable,
    people_of,
)
from gaitstream.gallery.names import name_key
from gaitstream.text import printable


def chosen_plan(
    recordings: Sequence[Recording], enroll: Sequence[str], probe: Sequence[str]
) -> Plan:
    """Enrol the walks that match `enroll` and probe those that match `probe`.

    Either one left empty means all the other walks. With both empty, the walks are split in half.
    """
    probes = _matching(recordings, probe, "--probe") if probe else recordings
    if enroll:
        gallery, enrolled = _matching(recordings, enroll, "--enroll"), printable(", ".join(enroll))
    elif probe:
        probed = set(probes)
        gallery, enrolled = [one for one in recordings if one not in probed], "all other walks"
    else:
        gallery, enrolled = _first_halves(recordings), "first half of each kind"
    trials = closed_set(gallery, probes)
    if not trials:
        raise SetupError(
            "No walk is left to probe with. A person needs at least two walks: "
            "one to enrol and another to probe."
        )
    (main,) = trials
    parts = by_condition(main)
    rows = [Protocol(name, (trial,), enrolled) for name, trial in parts.items()]
    if len(parts) > 1:
        rows.append(Protocol("all together", trials, enrolled))
    matrix = {
        row: {name: Protocol(name, closed_set(walks, parts[name].probes)) for name in parts}
        for row, walks in grouped(gallery, lambda walk: walk.condition).items()
    }
    known = people_of(gallery)
    strangers = tuple(walk for walk in probes if walk.person not in known)
    return Plan(main, enrolled, rows, matrix=measurable(matrix), strangers=strangers)


def _matching(
    recordings: Sequence[Recording], patterns: Sequence[str], option: str
) -> list[Recording]:
    for pattern in patterns:
        if not any(_matches(recording, pattern) for recording in recordings):
            raise SetupError(
                f"{option} {pattern!r} matches no walk. Walks have names such as "
                f"{recordings[0].name!r}; use * for any text, and put the pattern in quotes."
            )
    return [one for one in recordings if any(_matches(one, pattern) for pattern in patterns)]


def _matches(recording: Recording, pattern: str) -> bool:
    """Try the walk's name with and without its extension, and with and without its person."""
    names = [recording.name, str(PurePosixPath(recording.name).with_suffix(""))]
    if "/" in pattern:
        names += [f"{recording.person}/{name}" for name in names]
    wanted = name_key(pattern).rstrip("/")
    return any(key == wanted or fnmatchcase(key, wanted) for key in map(name_key, names))


def _first_halves(recordings: Sequence[Recording]) -> list[Recording]:
    """Return the first half of each person's walks of each kind. A kind's only walk probes."""
    gallery = []
    for walks in grouped(recordings, lambda walk: walk.person).values():
        kinds = grouped(walks, lambda walk: walk.condition).values()
        for kind in [kind for kind in kinds if len(kind) > 1] or [walks]:
            gallery += kind[: (len(kind) + 1) // 2]
    return gallery
