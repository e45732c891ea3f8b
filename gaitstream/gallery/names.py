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
