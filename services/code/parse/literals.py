"""Hides the value of every string in a signature, since a default or a pattern may be a credential.

Text is hidden if the grammar takes it for a string or if it stands between quotes, so a syntax error or an
unusual literal reveals nothing. Only what the rules capture as `@literal`, a type or a name, is shown.
"""

import re
from collections.abc import Iterable
from functools import cache

from elbowroom.services.code.parse.spans import Span, erase

HIDDEN = "'…'"

# Neither byte occurs in UTF-8. The first stands for each byte of a string.
_STRING = b"\xff"

# While the other strings are hidden, those that are shown have these in place of their quotes.
_QUOTES, _STAND_INS = b"\"'`", b"\xfc\xfd\xfe"
_PROTECT = bytes.maketrans(_QUOTES, _STAND_INS)
_RESTORE = bytes.maketrans(_STAND_INS, _QUOTES)

_NOT_PLAIN = re.compile(rb"""["'`\xfc-\xff]""")


def mark_strings(source: bytes, strings: Iterable[Span], literals: Iterable[Span]) -> bytearray:
    """Returns the source with its strings replaced by a marker byte, for `hide_strings`. Offsets are kept."""
    marked = erase(source, strings, _STRING)
    for start, end in literals:
        marked[start:end] = source[start:end].translate(_PROTECT)
    return marked


def hide_strings(marked: bytes, quotes: str) -> bytes:
    """Replaces each string in a part of a marked source by `HIDDEN`. Each of `quotes` opens a string."""
    if not _NOT_PLAIN.search(marked):
        return marked
    return _string_pattern(quotes).sub(_replacement, marked).translate(_RESTORE)


def _replacement(match: re.Match[bytes]) -> bytes:
    is_empty = len(match[0]) == 2 and match[0][0] in _QUOTES and match[0][0] == match[0][1]
    return match[0] if is_empty or match["character"] else HIDDEN.encode()


@cache
def _string_pattern(quotes: str) -> re.Pattern[bytes]:
    """Returns a pattern for adjacent strings, or a character. An unclosed string runs to the end."""
    delimiters = [quote * length for quote in quotes for length in (3, 1)]
    strings = "|".join(rf"{each}(?:\\.|[^\\])*?(?:{each}|\\?\Z)" for each in delimiters)
    character = "(?!)" if "'" in quotes else r"'\\?.'"
    return re.compile(rf"(?P<character>{character})|(?:{strings}|\xff)+".encode(), re.DOTALL)
