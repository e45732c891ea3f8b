"""Fails if the named rates on real people fall. The floors lie a little under what is measured."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from gaitstream.cli.main import main
from gaitstream.evaluation import report
from gaitstream.evaluation.casia import casia_a, casia_b
from gaitstream.evaluation.corpus import Corpus, Tracks
from gaitstream.evaluation.datasets import Recording
from gaitstream.evaluation.figures import closed_set_figures, condition_figures
from gaitstream.evaluation.outcomes import judge_trials
from gaitstream.evaluation.protocols import condition_trials
from gaitstream.settings.recognition import RecognitionSettings
from tests.support.needs import data_set
from tests.support.real_walks import casia_takes, casia_walks, kth_corpus

pytestmark = pytest.mark.long

KTH = {
    "same recording": 95,
    "other clothes": 39,
    "indoors": 13,
    "other clothes, two together": 66,
    "indoors, two together": 16,
    "indoors, camera known": 19,
    "indoors, camera known, two together": 28,
    "same recording, one label": 90,
    "other clothes, one label": 54,
    "indoors, one label": 44,
    "same recording, two labels": 95,
    "other clothes, two labels": 73,
    "indoors, two labels": 82,
}
CASIA_A = {"both ways enrolled": 95, "seen walking the other way": 90}
CASIA_B = {
    "normal": 98,
    "bag": 94,
    "coat": 91,
    "18° off": 87,
    "coat and 18° off": 68,
    "18° off, camera known": 94,
    "coat and 18° off, camera known": 80,
}
ACROSS = (73, 58, 36, 76, 67, 50)
"""Normal, bag and coat, then each with the camera known."""


def corpus_of(data, keep):
    found = [
        (person, name, packed)
        for name in filter(keep, casia_takes(data))
        for person, packed in casia_walks(data, name).items()
    ]
    corpus = Corpus()
    for person, name, packed in sorted(found, key=lambda one: one[0]):
        take, view = name.split("/") if "/" in name else name.split("_")[::-1]
        walk = Recording(person, name, Path(person, name), "", view, take)
        corpus.tracks[walk] = Tracks(packed, alone=True)
    return corpus


def judged(trials, corpus):
    return judge_trials(trials, corpus, RecognitionSettings(), lambda *_: None)


def evaluated(folder, tmp_path):
    options = ["--json", "--galleries", "8", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, ["evaluate", str(folder), *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["results"][0]


def test_kth(tmp_path, monkeypatch):
    def extracted_once(recordings, *_):
        tracks = {one.path: found for one, found in kth_corpus().tracks.items()}
        return replace(kth_corpus(), tracks={one: tracks[one.path] for one in recordings})

    monkeypatch.setattr(report, "extract_corpus", extracted_once)
    result = evaluated(data_set("kth"), tmp_path)
    assert {row["name"] for row in result["conditions"]} == set(KTH)
    for row in result["conditions"]:
        assert row["named"]["percent"] >= KTH[row["name"]], row
        assert row["wrong_names"]["percent"] <= 1, row
    ranked = {row["name"]: row["rank1"]["percent"] for row in result["protocols"]}
    assert ranked["d3"] >= 88
    assert ranked["d4"] >= 70


def test_pets(tmp_path):
    """The boxes number a person anew at each return, so the numbers are merged (model-labelled)."""
    (folder := tmp_path / "pets").mkdir()
    for name in ("PETS-S2L1.mp4", "PETS-S2L1-boxes.csv"):
        (folder / name).symlink_to(data_set("scenes") / name)
    (folder / "PETS-S2L1-people.csv").write_text("1,19\n2,13\n3,11\n4,12\n5,9\n6,10\n8,14,15,18\n")
    result = evaluated(folder, tmp_path)
    assert result["protocols"][0]["rank1"]["percent"] >= 72
    assert result["open_set"][-1]["wrong_names"]["percent"] <= 1


@pytest.mark.parametrize(
    ("data", "views", "plan_of", "floors"),
    [("casia-a", ("00",), casia_a, CASIA_A), ("casia-b", ("072", "090"), casia_b, CASIA_B)],
)
def test_casia(data, views, plan_of, floors):
    corpus = corpus_of(data, lambda name: name.startswith(views) or name.endswith(views))
    conditions = plan_of(list(corpus.tracks)).conditions
    rows = [(row, *size) for row in conditions for size in condition_trials(row, 1).items()]
    outcomes = judged([trial for *_, trials in rows for trial in trials], corpus)
    assert {row.name for row in conditions} == set(floors)
    for found in (condition_figures(*row, outcomes) for row in rows):
        assert found.named.percent >= floors[found.name], found
        assert found.wrong_names.percent <= 1, found


def test_casia_b_across_views():
    corpus = corpus_of("casia-b", lambda name: name.endswith(("036", "126")) and name[4] in "125")
    rows = [row for row in casia_b(list(corpus.tracks)).protocols if "across views" in row.name]
    outcomes = judged([trial for row in rows for trial in row.trials], corpus)
    ranked = [closed_set_figures(row, outcomes).rank1.percent for row in rows]
    assert (np.array(ranked) >= ACROSS).all(), ranked
