"""Finds which of many packed names fit a glob, in any case and any Unicode form."""

import os
import re
from collections.abc import Iterable

import numpy as np

from elbowroom.native.walker import why_not_native
from elbowroom.protocol.globs import name_runs, with_gaps
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column, fold
from elbowroom.protocol.tree.terms import EntryKind

# The C matcher has a bit for each of a glob's characters, and one for its start.
_LONGEST_IN_C = 63
_FITS, _NOT_ASCII = 1, 2
_ASCII = "".join(map(chr, range(128))).lower()


class NameGlob:
    """A glob for one name. Making it raises `re.error` if its brackets are malformed."""

    def __init__(self, glob: str) -> None:
        name = fold(glob).replace("\0", "/")
        readings = [name_runs(name, "\0")]
        if "[" in name:  # A name such as `Film [1080p].mkv` stands for itself too.
            readings.append([list(map(re.escape, name))])
        either = "|".join(with_gaps(list(map("".join, runs)), "[^\0]") for runs in readings)
        self._expression = re.compile(f"\0(?:{either})(?=\0)")
        in_c = why_not_native() is None and all(sum(map(len, runs)) <= _LONGEST_IN_C for runs in readings)
        self._tables = list(map(_table, readings)) if in_c else None

    def files(self, tree: Tree, folders: slice) -> Column:
        """Returns the files in these folders that fit, ascending, with every name of a hard-linked one."""
        entries, rows, small = tree.walk.entries, tree.entries_in(folders), tree.small.rows_in(folders)
        named = self.fits(tree.walk.entry_names.pieces(rows.start, rows.stop))
        named &= entries["kind"][rows] == EntryKind.FILE
        others = np.flatnonzero(self.fits(tree.small.names.between(small.start, small.stop)))
        return np.concatenate((np.flatnonzero(named) + rows.start, others + (len(entries) + small.start)))

    def fits(self, pieces: Iterable[bytes]) -> Column:
        """Says of each name in these pieces, where each is ended by a NUL, whether it fits."""
        match = self._match_in_c if self._tables else self._match_in_python
        return np.concatenate([np.zeros(0, bool), *map(match, pieces)])

    def _match_in_c(self, packed: bytes) -> Column:
        from elbowroom.native import _walk

        outcomes = [np.frombuffer(_walk.match(packed, *table), np.uint8) for table in self._tables or ()]
        fitting: Column = np.bitwise_or.reduce(outcomes) == _FITS
        if len(others := np.flatnonzero(outcomes[0] == _NOT_ASCII)):
            ends = np.flatnonzero(np.frombuffer(b"\0" + packed, np.uint8) == 0)
            spans = map(slice, ends[others].tolist(), ends[others + 1].tolist())
            fitting[others] = self._match_in_python(b"".join(map(packed.__getitem__, spans)))
        return fitting

    def _match_in_python(self, packed: bytes) -> Column:
        """Replaces each name that fits by "/", which no name starts with, and looks for those."""
        marked = self._expression.sub("\0/", fold("\0" + os.fsdecode(packed))).encode(errors="replace")
        letters = np.frombuffer(marked, np.uint8)
        fitting: Column = letters[np.flatnonzero(letters == 0)[:-1] + 1] == ord("/")
        return fitting


def _table(runs: list[list[str]]) -> tuple[bytes, int, int]:
    """Returns the fields of a `Glob` in walk.h."""
    accepts, stars, length = [0] * len(_ASCII), 0, 0
    for number, run in enumerate(runs):
        stars |= bool(number) << length
        for character in run:
            length += 1
            for found in re.finditer(character, _ASCII):
                accepts[found.start()] |= 1 << length
    return np.array(accepts, np.uint64).tobytes(), stars, length
