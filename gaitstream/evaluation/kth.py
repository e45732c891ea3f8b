"""Protocols on the walking clips of KTH actions, each cut into its four passes."""

from collections.abc import Sequence
from dataclasses import replace

from gaitstream.evaluation.chosen import chosen_plan
from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.protocols import Plan, Protocol, at_known_camera, closed_set, in_pairs

SCENARIOS = {"d1": "same recording", "d3": "other clothes", "d4": "indoors"}
ENROLLED = ("d1-1", "d1-2", "d1-3")
LABELS = {"one label": ("d3-1", "d4-1"), "two labels": ("d3-1", "d4-1", "d3-2", "d4-2")}


def kth(recordings: Sequence[Recording]) -> Plan:
    """Enrol outdoors, then add labelled passes in the other clothes and indoors."""

    def row(name: str, scenario: str, labels: Sequence[str] = ()) -> Protocol:
        gallery = [one for one in recordings if one.path.stem in (*ENROLLED, *labels)]
        probes = [one for one in recordings if one.condition == scenario]
        return Protocol(name, closed_set(gallery, probes), ", ".join((*ENROLLED, *labels)))

    rows = {scenario: row(name, scenario) for scenario, name in SCENARIOS.items()}
    indoors = [one for one in recordings if one.condition == "d4"]
    conditions = [
        *rows.values(),
        *(in_pairs(rows[scenario]) for scenario in ("d3", "d4")),
        at_known_camera(rows["d4"], indoors),
        in_pairs(at_known_camera(rows["d4"], indoors)),
        *(
            row(f"{name}, {added}", scenario, labels)
            for added, labels in LABELS.items()
            for scenario, name in SCENARIOS.items()
        ),
    ]
    plan = chosen_plan(recordings, ["d1-[123]"], [])
    return replace(plan, conditions=[each for each in conditions if each.trials])
