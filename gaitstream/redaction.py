"""Take people's names out of paths, without keeping the names.

A path spells "Zoë O'Neil" in any case, as zoe_oneil, ZoeONeil or just zoe. A mark is a salted hash
of one such spelling. It finds the name again, so it is personal data, but it does not show it.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from hashlib import blake2b
from typing import NamedTuple

ERASED = "erased"
"""What stands in a path in place of a name."""
SHORTEST_WORD = 3
"""A shorter part of a name, such as "de" or an initial, identifies nobody."""
SALT_BYTES = 8

_SEPARATORS = frozenset(" _.-'\u2018\u2019\u02bc")
_SPACED_LETTER = re.compile(r"[^\W\d_\u0e00-\u0fff\u2e80-\U0003ffff]")
"""A letter of a script that sets its words apart."""


class Mark(NamedTuple):
    length: int
    """Of the spelling, in characters."""
    digest: str
    """The salt, then the hash, in hexadecimal."""


def marks_of(name: str, others: Collection[str] = ()) -> list[Mark]:
    """Mark a name, and each word of it that is not also in one of the `others` names."""
    shared = {_fold(word) for other in others for word in other.split()}
    words = {word for word in map(_fold, name.split()) if len(word) >= SHORTEST_WORD} - shared
    salt = os.urandom(SALT_BYTES).hex()
    return [Mark(len(one), salt + _hash(salt, one)) for one in {_fold(name), *words} if one]


class Redactor:
    """Replaces marked names where they stand as words.

    >>> Redactor(marks_of("Zoë O'Neil") + marks_of("Al"))("hall/zoe_oneil2.mp4")
    'hall/erased2.mp4'
    """

    def __init__(self, marks: Iterable[Mark]) -> None:
        self._hashes: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for length, digest in marks:
            self._hashes[length][digest[: 2 * SALT_BYTES]].add(digest[2 * SALT_BYTES :])
        self._longest = max(self._hashes, default=0)
        self._cached = lru_cache(4096)(self._redact)  # One file has many events.

    def __call__(self, path: str | None) -> str | None:
        return self._cached(path) if path and self._longest else path

    def _redact(self, path: str) -> str:
        pieces, start = [], 0
        while start < len(path):
            end = self._end_of_name(path, start)
            pieces.append(ERASED if end else path[start])
            start = end or start + 1
        return "".join(pieces)

    def _end_of_name(self, path: str, start: int) -> int | None:
        """Return where the longest name that starts here ends."""
        if not _fold_char(path[start]) or _within_word(path, start):
            return None
        spelling, found = "", None
        for end, char in enumerate(path[start:], start + 1):
            spelling += _fold_char(char)
            if len(spelling) > self._longest:
                break
            if char not in _SEPARATORS and not _within_word(path, end) and self._knows(spelling):
                found = end
        return found

    def _knows(self, spelling: str) -> bool:
        salts = self._hashes.get(len(spelling), {})
        return any(_hash(salt, spelling) in hashes for salt, hashes in salts.items())


def _within_word(text: str, index: int) -> bool:
    """Say whether `index` lies between two letters or two digits. annLee is two words."""
    if not 0 < index < len(text):
        return False
    before, after = unicodedata.normalize("NFC", text[max(index - 3, 0) : index])[-1], text[index]
    if unicodedata.combining(after) or (before.isdigit() and after.isdigit()):
        return True
    letters = _SPACED_LETTER.match(before) and _SPACED_LETTER.match(after)
    return bool(letters) and not (before.islower() and after.isupper())


def _fold(text: str) -> str:
    return "".join(map(_fold_char, text))


@cache
def _fold_char(char: str) -> str:
    plain = unicodedata.normalize("NFKD", char).casefold()
    return "".join(c for c in plain if c not in _SEPARATORS and not unicodedata.combining(c))


def _hash(salt: str, spelling: str) -> str:
    return blake2b((salt + spelling).encode(errors="surrogatepass"), digest_size=8).hexdigest()
