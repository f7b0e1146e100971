"""Tells words, names and small numbers from strings that a program made up.

The measure is the tokenizer's vocabulary, which holds the common words of a hundred languages. It needs a
token for every three letters of a rare word or a name, and for every two of a random string.
"""

import re
from functools import lru_cache

from elbowroom.services.toolkit.tokens import count_tokens

_PIECE = re.compile(r"[A-Za-z0-9]+")
_RUN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# Codes that are made to be read out: a card's number, a voucher's, a meeting's.
_CARD_NUMBER = re.compile(r"(?<!\d)(?!(?:(?:19|20)\d\d\D){2})\d{4}(?:[ +-]\d{4}){3}(?!\d)")
_GROUPED_CODE = re.compile(
    r"[A-Z0-9]{4}(-[A-Z0-9]{4})+|[A-Z0-9]{5}(-[A-Z0-9]{5})+|[a-z]{3}-[a-z]{4}-[a-z]{3}"
)
_VERSION = re.compile(r"(?<=[0-9])v[0-9]$")

# An abbreviation or a version, such as `x86`, has no more characters than this, and too few to be a secret.
_SHORT = 4
# An article's or a question's number. A longer one, such as a meeting's, can be all that guards its page.
_LONGEST_NUMBER = 9
_LONGEST_PIECE = 80
# In running text, a string with this many random characters is a key. A video's id has fewer.
_SHORTEST_KEY = 16
_LETTERS_PER_TOKEN = 3.0
_SHOWN_OF_CUT = 4


def reads_as_words(text: str) -> bool:
    """Says whether text is made of words, names and numbers. Letters outside ASCII are never in a token."""
    pieces = _PIECE.findall(text)
    return all(map(_is_word, pieces)) and not _is_grouped_code(text, pieces) and not has_card_number(text)


def has_card_number(text: str) -> bool:
    return _CARD_NUMBER.search(text) is not None


def without_card_numbers(text: str, mask: str) -> str:
    """Masks the cards' numbers in running text. Their check digit tells them from most rows of figures."""

    def passes_check(number: str) -> bool:
        digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
        return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0

    return _CARD_NUMBER.sub(lambda one: mask if passes_check(one[0]) else one[0], text)


def is_random_key(text: str) -> bool:
    """Says whether a string is as random as a key, and has both capitals and small letters."""
    mixed = (piece for piece in _PIECE.findall(text) if not (piece.islower() or piece.isupper()))
    random = "".join(piece for piece in mixed if not piece.isdigit() and not _is_word(piece))
    return len(random) >= _SHORTEST_KEY * (2 if random.isalpha() else 1)


def without_random_part(text: str) -> str:
    """Returns text with its random part cut to a few characters, as in `my-post-3f2a…`."""
    pieces = list(_PIECE.finditer(text))
    unusual = [piece for piece in pieces if not _is_common_word(piece[0])] or pieces
    if len(pieces) - len(unusual) >= max(len(unusual), 3):  # A title, whose other words tell of the page.
        cut = _PIECE.sub(lambda piece: piece[0] if _is_word(piece[0]) else _cut(piece[0]), text)
        if cut != text:
            return cut
    start, end = unusual[0].start(), unusual[-1].end()
    return text[:start] + _cut(text[start:end]) + text[end:]


def _cut(random: str) -> str:
    return random[: min(_SHOWN_OF_CUT, len(random) // 3)] + "…"


def _is_common_word(piece: str) -> bool:
    return 2 < len(piece) < _LONGEST_PIECE and piece[1:].islower() and piece.isalpha() and _tokens(piece) == 1


@lru_cache(maxsize=32768)
def _is_word(piece: str) -> bool:
    piece = _VERSION.sub("", piece)
    if len(piece) <= _SHORT or piece.isdigit():
        return len(piece) <= _LONGEST_NUMBER
    if len(piece) == _SHORT + 1 and piece.isalpha() and piece.islower():  # As in `ipynb`.
        return True
    runs = _RUN.findall(piece)
    if len(runs) == 2 and any(map(str.isdigit, runs)):  # As in `PMC2921311`.
        return all(map(_is_word, runs))
    allowed = 1 + len(piece) / _LETTERS_PER_TOKEN
    if len(piece) > _LONGEST_PIECE or len(runs) > allowed:
        return False
    return sum(map(_tokens, runs)) + (len(runs) - 1) / 4 <= allowed


def _is_grouped_code(text: str, pieces: list[str]) -> bool:
    """Says whether pieces that are each too short to judge are random as a whole, as in `xqd-fkzr-wjp`."""
    lettered = [piece for piece in pieces if not piece.isdigit()]
    if len(lettered) < 2:
        return False
    tokens = sum(_tokens(run) for piece in lettered for run in _RUN.findall(piece))
    if _GROUPED_CODE.fullmatch(text):
        return tokens > len(lettered)
    return len(lettered) > 2 and tokens >= max(1.6 * len(lettered), sum(map(len, lettered)) / 2)


@lru_cache(maxsize=32768)
def _tokens(run: str) -> int:
    word = run.lower()
    alone = count_tokens(word)
    return alone if alone == 1 or run.isdigit() else min(alone, count_tokens(f" {word}"))
