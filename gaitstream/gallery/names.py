"""People's names: what is kept of the text typed, and when two are the same."""

import re
import unicodedata

from gaitstream.errors import InputError
from gaitstream.text import INVISIBLE, clean_text

MAX_NAME_LENGTH = 200
"""In characters: room for any real name, and short enough for every event to carry several."""
MAX_NOTE_LENGTH = 2000
"""In characters. A consent note says where the consent is recorded; it is not the form."""

_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "ð": "d", "đ": "d", "ħ": "h", "\u0131": "i", "ł": "l", "ø": "o", "œ": "oe"}
    | {"þ": "th", "\u02bb": ""}
)
"""Latin letters that Unicode does not take apart into a plain letter and an accent."""


def clean_name(name: str) -> str:
    """Return the name as it is stored and shown.

    >>> clean_name("  Zoe\\u0308   O'Neil ")
    "Zoë O'Neil"
    """
    name = clean_text(name, "A name", MAX_NAME_LENGTH)
    if not name_key(name):
        raise InputError("A name cannot be empty.")
    if name_key(name) == "unknown":
        raise InputError(f"{name} is what strangers are shown as. Choose another name.")
    return name


def name_key(name: str) -> str:
    """Return what two spellings of one name share. Accents count; case and width do not.

    >>> name_key("STRASSE ") == name_key("Straße"), name_key("Rene") == name_key("René")
    (True, False)
    """
    bare = re.sub("[\u200c\u200d]", "", INVISIBLE.sub("", name)).translate(_APOSTROPHES)
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", bare).casefold())
    return " ".join(folded.split())


def search_key(name: str) -> str:
    """Return a name's letters and digits with no accents, to search and sort by.

    >>> [search_key(name) for name in ("Søren Weiß", "Anne-Marie", "Émile")]
    ['sorenweiss', 'annemarie', 'emile']
    """
    letters = unicodedata.normalize("NFKD", name_key(name)).translate(_PLAIN_LETTERS)
    return "".join(filter(str.isalnum, letters))


def matches(name: str, sought: str) -> bool:
    """Say whether each word of `sought` is in the name, as typed on any keyboard.

    >>> matches("Anne-Marie Weiß", "weiss anne marie"), matches("Anne", "?")
    (True, False)
    """
    return all(
        key in search_key(name) if (key := search_key(word)) else name_key(word) in name_key(name)
        for word in sought.split()
    )
