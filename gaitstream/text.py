"""Text that people typed or will read: cleaning it, counting in it, and JSON."""

import json
import re
import unicodedata
from dataclasses import asdict
from datetime import date
from typing import Any

from gaitstream.errors import InputError

INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""Marks that come along with pasted text. The joiners stay: Persian and Hindi spell with them."""


def clean_text(text: str, what: str, limit: int) -> str:
    """Return `text` on one line, composed (NFC), without stray spaces or invisible marks."""
    if len(text) > limit:
        raise InputError(f"{what} can have up to {limit:,} characters; this has {len(text):,}.")
    text = unicodedata.normalize("NFC", " ".join(INVISIBLE.sub("", text).split()))
    categories = set(map(unicodedata.category, text))
    if "Cs" in categories:
        raise InputError(f"{what} must be UTF-8 text, and {text!a} is not.")
    if "Cc" in categories:
        raise InputError(f"{what} cannot hold control characters, as {text!r} does.")
    return text


def printable(path: str) -> str:
    """Return a file's name as text that can be stored and shown, whatever bytes it holds."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", path)


def count(number: int, one: str, many: str | None = None) -> str:
    """Put a number before its noun.

    >>> count(1, "walk"), count(1200, "person", "people")
    ('1 walk', '1,200 people')
    """
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def to_json(value: object, **options: Any) -> str:
    """Return JSON in which a dataclass is an object, and a date or time is ISO 8601."""
    return json.dumps(value, default=_fields, **options)


def _fields(value: Any) -> object:
    return value.isoformat() if isinstance(value, date) else asdict(value)
