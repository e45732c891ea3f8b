import json
import subprocess
import sys

import numpy as np
import pytest

from gaitstream.recognition.recogniser import load_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.body import BAG, COAT, PLAIN
from tests.recognition.walkers import fit, gallery_of, names, walk_from, walk_of

STRANGERS = range(50, 70)
METHODS = [
    {},
    {"classifier": "lc-pso-elm"},
    {"method": "golden-ratio"},
    {"method": "gabor-elm"},
]


def through_json(recogniser):
    meta, arrays = recogniser.export()
    copies = {name: np.array(array, order="C") for name, array in arrays.items()}
    return load_recogniser(json.loads(json.dumps(meta)), copies)


def test_with_nobody_enrolled_every_walk_is_unknown():
    recogniser = through_json(fit([]))
    (verdict,) = recogniser.judge([walk_of(0)])
    assert (verdict.person_id, verdict.reason, verdict.candidates) == (None, "nobody_enrolled", ())
    assert recogniser.rank([walk_of(0)]).shape == (1, 0)


@pytest.mark.parametrize(("people", "takes"), [(1, 1), (1, 2), (1, 4), (2, 2), (5, 4)])
def test_small_galleries_name_their_own_and_no_stranger(people, takes):
    recogniser = fit(gallery_of(people, takes))
    assert names(recogniser, [walk_of(person) for person in STRANGERS]) == [None] * len(STRANGERS)
    assert names(recogniser, [walk_of(0, 0)]) == ["0"]
    if takes == 4:
        assert names(recogniser, list(map(walk_of, range(people)))) == list(recogniser.people)


@pytest.mark.parametrize(("enrolled", "seen"), [(PLAIN, COAT), (PLAIN, BAG), (COAT, PLAIN)])
def test_other_clothes(enrolled, seen):
    verdicts = fit(gallery_of(8, outfit=enrolled)).judge(
        [walk_of(n, outfit=seen) for n in range(8)]
    )
    assert [verdict.candidates[0].person_id for verdict in verdicts] == list("01234567")
    assert sum(verdict.person_id is not None for verdict in verdicts) >= 4


def test_an_angle_that_nobody_was_enrolled_at_is_the_reason():
    side, front = gallery_of(3), gallery_of(3, view_deg=0)
    probes = [walk_of(0, view_deg=0), walk_of(0)]
    assert fit(side).judge(probes)[0].reason == "view_not_enrolled"
    assert fit(front).judge(probes)[1].reason == "view_not_enrolled"
    assert names(fit(side + front), probes) == ["0", "0"]


def test_being_the_only_one_enrolled_at_an_angle_draws_no_strangers():
    recogniser = fit(gallery_of(5) + gallery_of([5], view_deg=0))
    probes = [walk_of(person, view_deg=0) for person in (5, *range(5), *STRANGERS[:10])]
    assert names(recogniser, probes) == ["5"] + [None] * 15


@pytest.mark.parametrize("fill", [0, 1])
def test_silhouettes_of_nobody_are_never_named_even_if_enrolled(fill):
    blank = walk_from(np.full((20, 64, 64), fill))
    (verdict,) = fit([*gallery_of(2), EnrolledWalk("blank", blank)]).judge([blank])
    assert (verdict.person_id, verdict.reason) == (None, "poor_quality")
    assert np.isfinite([verdict.score, verdict.threshold]).all()


def test_an_illegible_enrolled_walk_does_not_change_the_model():
    noise = walk_from(np.random.default_rng(0).random((20, 64, 64)) < 0.5)
    probes = [walk_of(0), walk_of(50)]
    spoilt = fit([*gallery_of(1, 2), EnrolledWalk("0", noise)])
    assert spoilt.judge(probes) == fit(gallery_of(1, 2)).judge(probes)


def test_one_person_under_two_names_gets_neither():
    twin = [EnrolledWalk("twin", walk_of(0, take)) for take in range(4, 8)]
    (verdict,) = fit(gallery_of(4) + twin).judge([walk_of(0)])
    assert verdict.reason == "ambiguous"
    assert {candidate.person_id for candidate in verdict.candidates[:2]} == {"0", "twin"}


def test_a_lower_rate_and_a_walker_in_view_need_more_evidence():
    rates = np.logspace(-1, -20, 39)
    verdicts = [fit(gallery_of(3), wrong_name_rate=r).judge([walk_of(0)])[0] for r in rates]
    outcomes = [(verdict.person_id, verdict.sure) for verdict in verdicts]
    assert list(dict.fromkeys(outcomes)) == [("0", True), ("0", False), (None, False)]


def test_a_verdict_does_not_depend_on_its_batch():
    recogniser, walks = fit(gallery_of(5)), [walk_of(0), walk_of(50), walk_of(1, outfit=COAT)]
    assert recogniser.judge(walks) == [recogniser.judge([walk])[0] for walk in walks]
    assert recogniser.judge([]) == []


@pytest.mark.parametrize("settings", METHODS, ids=str)
def test_every_method_passes_the_same_gate_and_survives_export(settings):
    recogniser = fit(gallery_of(3), **settings)
    walks = [walk_of(person) for person in (0, 1, 2, *STRANGERS[:5])]
    verdicts = recogniser.judge(walks)
    assert [verdict.person_id for verdict in verdicts] == ["0", "1", "2"] + [None] * 5
    firsts = [recogniser.people[row.argmax()] for row in recogniser.rank(walks)]
    assert firsts == [verdict.candidates[0].person_id for verdict in verdicts]
    assert names(through_json(recogniser), walks) == names(recogniser, walks)
    assert names(fit(gallery_of(1), **settings), walks[:2]) == ["0", None]


def test_fitting_again_or_exporting_changes_no_bit():
    first, walks = fit(gallery_of(4)), [walk_of(0), walk_of(50)]
    assert first.judge(walks) == fit(gallery_of(4)).judge(walks) == through_json(first).judge(walks)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("prior", lambda _: "00000000"),
        ("people", lambda people: people[1:]),
        ("people", lambda _: [1, 2, 3]),
        ("wrong_name_rate", lambda _: 1.0),
        ("wrong_name_rate", lambda _: float("nan")),
        ("wrong_name_rate", lambda _: None),
        ("resemblance", lambda value: value * np.nan),
        ("method", lambda _: ["nn"]),
        ("method", lambda _: "lc-pso-elm"),
        ("points", lambda array: array[:, :, 1:]),
        ("points", lambda array: array * np.nan),
        ("views", lambda views: views.astype(np.float64)),
        ("owners", lambda owners: owners[::-1]),
        ("walks", lambda walks: walks * 0),
    ],
)
def test_a_damaged_model_is_refused(name, spoil):
    meta, arrays = fit(gallery_of(3)).export()
    part = meta if name in meta else arrays
    part[name] = spoil(part[name])
    with pytest.raises(ValueError, match="the model"):
        load_recogniser(meta, arrays)


def test_the_default_method_needs_no_scikit_learn():
    script = (
        "import sys; from tests.recognition.walkers import *; "
        "fit(gallery_of(2, 1)).judge([walk_of(0)]); sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
