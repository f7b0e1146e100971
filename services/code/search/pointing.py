"""Finds the line that best answers a query, among those of a symbol or a document that is to be shown.

The index holds no lines, so these functions take the file's text.
"""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from elbowroom.services.code.parse.documents import PROSE, Syntax
from elbowroom.services.code.parse.entries import Entry, entries_in, name_of
from elbowroom.services.code.parse.terms import terms_in

# A word in an entry's own name counts this much more than one in its value or text.
_IN_NAME = 0.5

# Another entry of the same file is shown too if it fits almost as well as the best.
_AS_GOOD = 0.9


class Pointer(NamedTuple):
    """An entry of a document, and its best line. The name is empty for text outside any entry."""

    name: str
    first: int
    last: int
    line: int


def best_line(lines: Sequence[str], among: Iterable[int], weights: Mapping[int, float]) -> int | None:
    """Returns the number of the first line that holds the greatest weight of terms, if any holds one."""
    fits = {line: _weight(_held(lines[line - 1], weights), weights) for line in among if line <= len(lines)}
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] else None


def best_entries(
    text: str, syntax: Syntax, among: Iterable[int], weights: Mapping[int, float]
) -> list[Pointer]:
    """Lists the entries that best hold the terms, on a line `among` those given or in the keys above it."""
    lines, entries = text.split("\n"), entries_in(text, syntax)
    firsts = [entry.first for entry in entries]
    fits: dict[Entry, tuple[float, int]] = {}
    for line in among:
        if line > len(lines) or not (on_line := _held(lines[line - 1], weights)):
            continue
        for entry in _entries_at(entries, firsts, line, syntax):
            above, own = _held(" ".join(entry.names), weights), _held(" ".join(entry.names[-1:]), weights)
            fit = _weight(on_line | above, weights) + _IN_NAME * _weight(own, weights)
            if fit > fits.get(entry, (0, 0))[0]:
                fits[entry] = fit, line
    ranked = sorted(fits.items(), key=lambda each: -each[1][0])
    return [
        Pointer(name_of(entry, syntax), min(entry.first, line), max(entry.last, line), line)
        for entry, (fit, line) in ranked
        if fit >= _AS_GOOD * ranked[0][1][0]
    ]


def _entries_at(
    entries: Sequence[Entry], firsts: Sequence[int], line: int, syntax: Syntax
) -> Sequence[Entry]:
    """Returns the entries that start on a line, or else the one that it belongs to."""
    start, end = bisect_right(firsts, line - 1), bisect_right(firsts, line)
    if start < end:
        return entries[start:end]
    if end and entries[end - 1].last >= line:
        return entries[end - 1 : end]
    # A comment belongs to the key below it.
    return entries[end : end + 1] if end < len(entries) and syntax not in PROSE else [Entry((), line, line)]


def _held(text: str, weights: Mapping[int, float]) -> set[int]:
    """Returns those of the weighted terms that `text` holds."""
    return weights.keys() & array("I", terms_in(text.encode(errors="replace")))


def _weight(terms: set[int], weights: Mapping[int, float]) -> float:
    return math.fsum(map(weights.__getitem__, terms))
