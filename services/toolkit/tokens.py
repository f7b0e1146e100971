"""Counts tokens exactly as the o200k_base encoding does, without loading a tokenizer.

A tokenizer costs over a second and 140 MB, and no formula on characters is safe: hash-like names
cost 2.5 times what prose does. Counting needs only each token's rank, so `ranks.bin` holds a
sorted array of 64-bit words, each a token's fingerprint above its rank. The ranks are those of
OpenAI's o200k_base (MIT licence); tests/services/toolkit/test_tokens.py holds the table to them.
"""

import re
import struct
import sys
from array import array
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

try:
    from elbowroom.native import _tokens
except ImportError:
    _BUILT = False
else:
    _BUILT = True

_RANK_BITS = 18
_UNRANKED = 1 << _RANK_BITS
_FINGERPRINT_PRIME = 2**46 - 21

# Merging is quadratic. A longer run of letters is charged a token a byte, the most it could cost.
_LONGEST_MERGED = 1024

_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECE = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

# Line starts that no piece spans. Fitting a reply counts the same lines many times over.
_LINE_START = re.compile(r"(?<=\n)(?=[^\s/]| +\S)")
_LONGEST_CACHED = 512


def count_tokens(text: str) -> int:
    return sum(
        _count_line(line) if len(line) <= _LONGEST_CACHED else _count_line.__wrapped__(line)
        for line in _LINE_START.split(text)
    )


def pack_ranks(ranks: Mapping[bytes, int]) -> bytes:
    """Returns the contents of `ranks.bin` for an encoding."""
    words = sorted(_fingerprint(token) << _RANK_BITS | rank for token, rank in ranks.items())
    return struct.pack(f"<{len(words)}Q", *words)


@lru_cache(maxsize=4096)
def _count_line(line: str) -> int:
    return _tokens.count_ascii(_table(), line) if _BUILT and line.isascii() else count_in_python(line)


def count_in_python(line: str) -> int:
    """Counts the tokens of any text. The C counter, which takes ASCII alone, is tested against this."""
    pieces = (piece.encode(errors="replace") for piece in _pieces().findall(line))
    return sum(len(piece) if len(piece) > _LONGEST_MERGED else _count_piece(piece) for piece in pieces)


@lru_cache(maxsize=16384)
def _count_piece(piece: bytes) -> int:
    """Counts by byte-pair encoding, which joins the best-ranked neighbours until no two make a token."""
    if _rank(piece) != _UNRANKED:
        return 1
    parts = [piece[start : start + 1] for start in range(len(piece))]
    joined = [_rank(piece[start : start + 2]) for start in range(len(piece) - 1)]
    while joined and (best := min(joined)) != _UNRANKED:
        at = joined.index(best)
        parts[at] += parts.pop(at + 1)
        del joined[at]
        for left in (at - 1, at):
            if 0 <= left < len(joined):
                joined[left] = _rank(parts[left] + parts[left + 1])
    return len(parts)


def _rank(token: bytes) -> int:
    table = _table()
    lowest = _fingerprint(token) << _RANK_BITS
    at = bisect_left(table, lowest)
    return min(table[at] - lowest, _UNRANKED) if at < len(table) else _UNRANKED


def _fingerprint(token: bytes) -> int:
    return int.from_bytes(b"\1" + token) % _FINGERPRINT_PRIME


@cache
def _pieces() -> "regex.Pattern[str]":
    import regex  # Imported late, since most replies are ASCII, or too short to need counting.

    return regex.compile(_PIECE)


@cache
def _table() -> "array[int]":
    table = array("Q", Path(__file__).with_name("ranks.bin").read_bytes())
    if sys.byteorder == "big":
        table.byteswap()
    return table
