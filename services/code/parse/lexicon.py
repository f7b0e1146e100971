"""Splits code into uses of words, and numbers the words."""

import string
from array import array
from collections import defaultdict
from functools import cache
from itertools import count
from struct import Struct
from typing import NamedTuple

from elbowroom.native.source_text import scan_uses
from elbowroom.services.code.parse.languages import Language
from elbowroom.services.code.parse.outline import FORM_BITS, NONE, SELF, SUPER, UseForm

# Arithmetic on a flag is twenty times slower than on an integer.
_CALLED, _IMPORTED = int(UseForm.CALLED), int(UseForm.IMPORTED)

# A row of `USE_COLUMNS`.
USE = Struct("ii")


class ScannedCode(NamedTuple):
    """The words and uses of some code, as `Outline` describes them, and a table of their occurrences."""

    words: list[bytes]
    uses: bytes
    runs: bytes
    receivers: bytes
    use_lines: bytes
    starts: bytes
    ends: bytes  # After any brackets that follow the word.
    used: bytes


def scan(language: Language, code: bytes, source: bytes, regions: bytes = b"") -> ScannedCode:
    """Finds the uses in `code`, which is `source` with all else erased.

    `regions` has rows of a symbol and the offsets between which it is the user, outermost first.
    """
    receivers = {word.encode(): SELF for word in language.self_words}
    receivers |= {word.encode(): SUPER for word in language.super_words}
    is_word = _keeping(language.word_characters, 0)
    operator, form = language.method_operator.encode(), _CALLED * language.bare_calls
    return ScannedCode._make(scan_uses(code, source, regions, is_word, operator, form, receivers))


class Lexicon:
    """Numbers the words of one file, starting with those of its scanned code."""

    def __init__(self, language: Language, scanned: list[bytes]) -> None:
        self.words: dict[bytes, int] = defaultdict(count(len(scanned)).__next__, zip(scanned, count()))
        self._language = language
        self._only_words = _keeping(language.word_characters, ord(" "))

    def last_use_in(self, code: bytes) -> tuple[int, int] | None:
        """Returns the row of `USE_COLUMNS` for the last word of a name such as `shop.Cart`."""
        scanned = scan(self._language, code, code)
        if not scanned.used:
            return None
        packed, qualifier = USE.unpack_from(scanned.uses, USE.size * array("i", scanned.used)[-1])
        word, form = divmod(packed, 2**FORM_BITS)
        if qualifier > NONE:
            qualifier = self.words[scanned.words[qualifier]]
        return self.words[scanned.words[word]] << FORM_BITS | form, qualifier

    def imports_in(self, statement: bytes) -> list[bytes]:
        """Returns a use for every word of an import, even in a string: `./http-client` names a module."""
        words = statement.replace(b"-", b"_").translate(self._only_words).split()
        return [USE.pack(self.words[word] << FORM_BITS | _IMPORTED, NONE) for word in words]

    def word_for(self, name: bytes) -> int:
        """Returns the number of the word by which a name is used: `empty` for Ruby's `empty?`."""
        parts = name.translate(self._only_words).split()
        return self.words[parts[0] if parts else b"?"]


@cache
def _keeping(characters: str, filler: int) -> bytes:
    """Returns a translation table that puts `filler` for all but identifier bytes and `characters`."""
    kept = (string.ascii_letters + string.digits + "_" + characters).encode()
    return bytes(byte if byte in kept or byte >= 0x80 else filler for byte in range(256))
