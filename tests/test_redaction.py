import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.redaction import Redactor, marks_of
from tests.support.made import AWKWARD


@pytest.mark.parametrize(
    ("name", "path", "left"),
    [
        ("Ann Lee", "clips/Ann Lee/1.mp4", "clips/erased/1.mp4"),
        ("Ann Lee", "ANNLEE-left.mp4", "erased-left.mp4"),
        ("Zoë", "Zoe\u0308/1.mp4", "erased/1.mp4"),
        ("Annabel O'Neil", "annabel-2 oneil.mp4", "erased-2 erased.mp4"),
        ("Zoë", "withZoe.mp4", "witherased.mp4"),
        ("Al", "hall/alice.mp4", "hall/alice.mp4"),
        ("01", "01/012.mp4", "erased/012.mp4"),
        ("山田", "廊下の山田さん.mp4", "廊下のerasedさん.mp4"),
        (AWKWARD, f"{AWKWARD}a.mp4", "eraseda.mp4"),
    ],
)
def test_an_erased_name_leaves_paths_and_other_words_stay(name, path, left):
    assert Redactor(marks_of(name))(path) == left


def test_a_word_that_someone_else_has_too_stays():
    redact = Redactor(marks_of("Ann Lee", ["Bob Lee"]))
    assert redact("ann/bob_lee/ann_lee") == "erased/bob_lee/erased"


@given(
    st.from_regex(r"[g-zäøß]{4,9}( [g-z]{4,9})?", fullmatch=True),
    st.sampled_from(["", "_", "-", " "]),
)
def test_any_spelling_is_found_and_no_mark_shows_the_name(name, separator):
    marks = marks_of(name)
    assert Redactor(marks)(f"1/{name.upper().replace(' ', separator)}-2.mp4") == "1/erased-2.mp4"
    assert name[:4] not in str([mark.digest for mark in marks])
