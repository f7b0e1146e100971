"""Asks git which lines were changed, and follows those lines through later changes."""

import codecs
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Lines count from 1, and line 4.5 is the gap between lines 4 and 5, where something was removed.
Lines = NDArray[np.float64]

# With these, git runs no helper, and no line of a file can pass for a header.
PATCH_OPTIONS = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--relative", "--no-renames", "--no-prefix"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules", "--diff-algorithm=myers"),
)

_FILE_HEADER = re.compile(r"^diff --git (.*)", re.MULTILINE)
_HUNK_HEADER = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunks(NamedTuple):
    """The changes to one file. Each replaces the old lines from a start up to an end by the new ones."""

    old_start: Lines
    old_end: Lines
    new_start: Lines
    new_end: Lines

    def touched(self) -> Lines:
        """Returns the lines of the new file that were written, and the gaps where lines were only removed."""
        runs = [
            np.arange(start, end) if end > start else [start - 0.5]
            for start, end in zip(self.new_start, self.new_end, strict=True)
        ]
        return np.concatenate([[], *runs])

    def reversed(self) -> "Hunks":
        """Returns the changes that would undo these."""
        return Hunks(self.new_start, self.new_end, self.old_start, self.old_end)

    def follow(self, lines: Lines) -> Lines:
        """Maps lines of the old file to the new. A replaced line stays within its replacement."""
        if not len(self.old_start):
            return lines
        hunk = np.searchsorted(self.old_start, lines, side="right") - 1
        shifted = lines + (self.new_end - self.old_end)[hunk]
        last = np.maximum(self.new_end - 1, self.new_start - 0.5)
        replaced = np.minimum(lines + (self.new_start - self.old_start)[hunk], last[hunk])
        return np.select([hunk < 0, lines > self.old_end[hunk] - 1], [lines, shifted], replaced)


def read_patch(patch: str) -> dict[str, Hunks]:
    """Returns the hunks of each path in a patch that was made with `PATCH_OPTIONS`."""
    _, *parts = _FILE_HEADER.split(patch)
    return {_path_in(header): _hunks_in(body) for header, body in zip(parts[::2], parts[1::2], strict=True)}


def follow_all(lines: Mapping[str, Lines], later: Mapping[str, Hunks]) -> dict[str, Lines]:
    return {path: later[path].follow(lines[path]) if path in later else lines[path] for path in lines}


def _path_in(header: str) -> str:
    """Returns the path from a header that gives it twice, in C's quotes if it has unusual characters."""
    path = header[: len(header) // 2]
    if path.startswith('"'):
        return os.fsdecode(codecs.decode(os.fsencode(path[1:-1]), "unicode_escape").encode("latin-1"))
    return path


def _hunks_in(body: str) -> Hunks:
    numbers = [[int(number or 1) for number in header] for header in _HUNK_HEADER.findall(body)]
    old, removed, new, added = np.array(numbers, np.float64).reshape(-1, 4).T
    # An empty side is written as the line before it.
    old, new = old + (removed == 0), new + (added == 0)
    return Hunks(old, old + removed, new, new + added)
