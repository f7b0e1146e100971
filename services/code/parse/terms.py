"""Turns text into search terms, alike for source files, paths, commit subjects and queries.

A term is a 32-bit hash, so the index needs no vocabulary and holds no comment or string in the clear.
Terms travel packed in bytes, since joining bytes is the fastest way to gather millions of them.
"""

import re
import sys
import threading
import unicodedata
from collections.abc import Callable
from typing import TypeVar
from zlib import crc32

from snowballstemmer import stemmer  # type: ignore[import-untyped]

from elbowroom.native.source_text import hash_phrases, look_up_tokens

TERM_BYTES = 4

_COMPLEMENTS = bytes(reversed(range(256)))

# Chinese, Japanese, Thai, Lao, Burmese and Khmer have no spaces, and Korean joins particles to its words. So
# each two characters in a row stand for a word. A Korean word may also be just its first syllable.
_HANGUL = r"\uac00-\ud7a3"
_UNSPACED = rf"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff{_HANGUL}"
_UNSPACED_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
_FIRST_SYLLABLE = re.compile(rf"(?<![{_HANGUL}])[{_HANGUL}]")
_IDENTIFIER = re.compile(rf"[^\W{_UNSPACED}]+")
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")

# Anything longer is a hash or encoded data.
_LONGEST_IDENTIFIER = 60

# A status code or the number of a standard says something. A count or a table of constants does not.
_TELLING_DIGITS = range(3, 5)


_Text = TypeVar("_Text", str, bytes)


class _Remembered(dict[_Text, bytes]):
    """The terms of recent texts. Looking one up takes a third of the time that `lru_cache` does."""

    def __init__(self, terms_of: Callable[[_Text], bytes], size: int) -> None:
        self._terms_of: Callable[[_Text], bytes] = terms_of
        self._size = size

    def __missing__(self, text: _Text) -> bytes:
        if len(self) >= self._size:
            self.clear()
        terms = self[text] = self._terms_of(text)
        return terms


class _Stemmers(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        english = stemmer("english")
        english.maxCacheSize = 0  # Words are remembered before they reach it.
        self.stem = english.stemWord


def terms_in(text: bytes) -> bytes:
    """Returns the terms of all the words in UTF-8 `text`, repeats included."""
    return look_up_tokens(text, _BY_TOKEN)


def words_in(text: str) -> list[str]:
    """Splits text into the words that have terms: `QuerySet` and `query_set` each give two."""
    return _WORD.findall(text)


def term_of(word: str) -> bytes:
    """Returns the term of one word, or of several that are joined as a compound's are. It may have none."""
    return _BY_WORD[word]


def as_names(terms: bytes) -> bytes:
    """Returns the terms under which the same words are indexed when they are part of a symbol's name."""
    return terms.translate(_COMPLEMENTS)


def phrases_in(text: bytes) -> bytes:
    """Returns a term for each three tokens in a row, by which a quoted message finds its string."""
    return hash_phrases(text)


def _terms_of_token(token: bytes) -> bytes:
    if token.isascii():
        return _terms_of_identifier(token.decode())
    text = unicodedata.normalize("NFKC", token.decode(errors="replace"))
    pairs = map(_hashed, _UNSPACED_PAIR.findall(text) + _FIRST_SYLLABLE.findall(text))
    return b"".join((*pairs, *map(_terms_of_identifier, _IDENTIFIER.findall(text))))


def _terms_of_identifier(identifier: str) -> bytes:
    """Returns a term for each word of an identifier, and one for a compound as a whole.

    So `QuerySet`, `query_sets` and `queryset` all share a term.
    """
    words = _WORD.findall(identifier) if len(identifier) <= _LONGEST_IDENTIFIER else []
    if len(words) > 1:
        words.append("".join(words))
    return b"".join(map(_BY_WORD.__getitem__, words))


def _term_of_word(word: str) -> bytes:
    if len(word) < 2 or (word.isdigit() and len(word) not in _TELLING_DIGITS):
        return b""
    return _hashed(_STEMMERS.stem(word.casefold()))


def _hashed(stem: str) -> bytes:
    return crc32(stem.encode()).to_bytes(TERM_BYTES, sys.byteorder)


_STEMMERS = _Stemmers()
_BY_TOKEN = _Remembered(_terms_of_token, 2**16)
_BY_WORD = _Remembered(_term_of_word, 2**15)
