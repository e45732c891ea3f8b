"""People's names: what is kept of the text typed, and when two are the same."""

import re
import unicodedata

from gaitstream.errors import InputError

MAX_NAME_LENGTH = 200
"""In characters: room for any real name, and short enough for every event to carry several."""
MAX_NOTE_LENGTH = 2000
"""In characters. A consent note says where the consent is recorded; it is not the form."""

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""Marks that come along with pasted text. The joiners stay: Persian and Hindi spell with them."""
_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")


def clean_text(text: str, what: str, limit: int) -> str:
    """Return `text` on one line, composed (NFC), without stray spaces or invisible marks."""
    if len(text) > limit:
        raise InputError(f"{what} can have up to {limit:,} characters; this has {len(text):,}.")
    text = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))
    categories = set(map(unicodedata.category, text))
    if "Cs" in categories:
        raise InputError(f"{what} must be UTF-8 text, and {text!a} is not.")
    if "Cc" in categories:
        raise InputError(f"{what} cannot hold control characters, as {text!r} does.")
    return text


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
    bare = re.sub("[\u200c\u200d]", "", _INVISIBLE.sub("", name)).translate(_APOSTROPHES)
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", bare).casefold())
    return " ".join(folded.split())


def printable(path: str) -> str:
    """Return a file's name as text that can be stored and shown, whatever bytes it holds."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", path)


def count(number: int, one: str, many: str | None = None) -> str:
    """Put a number before its noun.

    >>> count(1, "walk"), count(1200, "person", "people")
    ('1 walk', '1,200 people')
    """
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def headcount(walks: list[int]) -> str:
    """Sum up a gallery from each person's number of walks.

    >>> headcount([4, 2])
    '2 people with 6 walks'
    """
    return f"{count(len(walks), 'person', 'people')} with {count(sum(walks), 'walk')}"
