import csv
import io
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gaitstream.errors import InputError
from gaitstream.gallery.names import MAX_NAME_LENGTH, clean_name, name_key
from gaitstream.gallery.spreadsheet import as_text
from tests.support.made import AWKWARD


@pytest.mark.parametrize(
    "name",
    [
        AWKWARD,
        "山田 太郎",
        "می\u200cنو",
        "Ольга",
        "007",
        "'; DROP TABLE people; --",
        "👩\u200d🔬",
    ],
)
def test_a_name_is_kept_as_typed(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    "spelling",
    ["zoë o'neil", " Zoë \t O'Neil\r\n", "Zoe\u0308 O'Neil", "\ufeffZoë\u00a0O\u2019Neil\u200e"],
)
def test_spellings_of_one_name_are_one_person(spelling):
    assert name_key(clean_name(spelling)) == name_key("Zoë O'Neil")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "empty"),
        (" \u200b\u200d ", "empty"),
        ("Unknown", "strangers"),
        ("red\x1b[31m", "control characters"),
        ("Ren\udce9", "UTF-8"),
        ("x" * (MAX_NAME_LENGTH + 1), "up to 200"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(InputError, match=cause) as caught:
        clean_name(name)
    assert str(caught.value).isprintable()


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=20))
def test_cleaning_is_stable_and_keeps_the_person(text):
    assume(name_key(text) not in ("", "unknown"))
    name = clean_name(text)
    assert clean_name(name) == name
    assert name_key(name) == name_key(text) == name_key(unicodedata.normalize("NFD", name))


@given(st.text('=+-@;," \tx1', max_size=8), st.sampled_from(",;"))
def test_no_cell_is_a_formula_whatever_the_separator(text, separator):
    line = io.StringIO()
    csv.writer(line).writerow(["time", as_text(text), "end"])
    (cells,) = csv.reader([line.getvalue()], delimiter=separator)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
