"""Finds every folder and file of a given name, after one pass over a tree's names."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import repeat

import numpy as np

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column, Names
from elbowroom.services.cleanup.catalogue.rules import is_pattern, is_type

_NONE = np.zeros(0, np.intp)


class NameIndex:
    """The index looks up names that are exact, `parent/name`, `*.ext` or `start*end`. Results ascend."""

    def __init__(self, tree: Tree, wanted: Collection[str]) -> None:
        self._tree = tree
        self._folders = _occurrences(tree.walk.folder_names, wanted)
        self._files = _occurrences(tree.walk.entry_names, wanted)
        self._extensions = {name: number for number, name in enumerate(tree.walk.extensions.split())}

    def folders(self, *names: str) -> Column:
        return _union(self._find(self._folders, self._tree.parent, name) for name in names)

    def files(self, *names: str) -> Column:
        return _union(self._find(self._files, self._tree.walk.entries["folder"], name) for name in names)

    def holders(self, *names: str) -> Column:
        """Returns the folders that directly hold any of these."""
        tree = self._tree
        of_files = tree.walk.entries["folder"][self.files(*names)]
        return _union((tree.parent[self.folders(*names)], of_files, *map(self.holders_of_type, names)))

    def holders_of_all(self, names: Iterable[str]) -> set[int]:
        """Returns the folders that directly hold every one of these names, of which there must be some."""
        return set.intersection(*(set(self.holders(name).tolist()) for name in names))

    def holders_of_type(self, name: str) -> Column:
        """Returns the folders that hold a `*.ext` file, even one too small for the tree to name."""
        number = self._extensions.get(os.fsencode(name[2:].lower())) if is_type(name) else None
        types = self._tree.walk.types
        return _NONE if number is None else types["folder"][types["extension"] == number]

    def _find(self, occurrences: dict[str, Column], holder: Column, name: str) -> Column:
        parent, _, last = name.rpartition("/")
        found = occurrences.get(last, _NONE)
        return found[among(holder[found], self.folders(parent))] if parent and len(found) else found


def inside(tree: Tree, folders: Column) -> Column:
    """Counts, for each folder of the tree, how many of these folders it is or lies in."""
    steps = np.zeros(len(tree) + 1, np.int32)
    np.add.at(steps, folders, 1)
    np.add.at(steps, tree.end[folders], -1)
    return np.cumsum(steps[:-1], dtype=np.int32)


def within(tree: Tree, folders: Iterable[int]) -> Column:
    """Says, for each folder of the tree, whether it is or lies in one of these."""
    return inside(tree, np.fromiter(folders, np.intp)) > 0


def among(values: Column, ascending: Column) -> Column:
    found: Column = np.searchsorted(ascending, values, "right") > np.searchsorted(ascending, values)
    return found


def _occurrences(names: Names, wanted: Collection[str]) -> dict[str, Column]:
    exact = [name for name in wanted if "*" not in name]
    numbers = {os.fsencode(name): number for number, name in enumerate(exact)}
    sought = np.zeros(2**16, bool)
    sought[Names.of(numbers).sketches()] = True
    likely = np.flatnonzero(sought[names.sketches()])
    which = np.fromiter(map(numbers.get, names.raws(likely), repeat(-1)), np.int32, len(likely))
    present = np.flatnonzero(np.bincount(which[which >= 0])).tolist()
    found = {exact[number]: likely[which == number] for number in present}

    endings = b"|".join(re.escape(os.fsencode(name[2:])) for name in wanted if is_type(name))
    positions: dict[str, list[int]] = defaultdict(list)
    for match in re.finditer(rb"\.(%b)\0" % endings, names.packed):
        positions["*." + os.fsdecode(match[1])].append(match.start())
    for pattern in filter(is_pattern, wanted):
        positions[pattern] = list(_fitting(names.packed, os.fsencode(pattern)))
    positions = {name: starts for name, starts in positions.items() if starts}
    ends = np.flatnonzero(np.frombuffer(names.packed, np.uint8) == 0) if positions else _NONE
    return found | {name: np.searchsorted(ends, starts) for name, starts in positions.items()}


def _fitting(packed: bytes, pattern: bytes) -> Iterator[int]:
    """Yields where each name that fits a pattern starts. A text search is far quicker than a regex."""
    start, end = pattern.split(b"*")
    text = max(start, end, key=len)
    at = packed.find(text)
    while at >= 0:
        first, stop = packed.rfind(b"\0", 0, at) + 1, packed.index(b"\0", at)
        if packed.startswith(start, first) and packed.endswith(end, first + len(start), stop):
            yield first
        at = packed.find(text, stop)


def _union(columns: Iterable[Column]) -> Column:
    # np.unique and np.isin would load numpy.ma, which takes as long as all the rest of a search.
    found = [column for column in columns if len(column)]
    if not found:  # Most rules find nothing.
        return _NONE
    merged = np.sort(np.concatenate((_NONE, *found)))
    return merged[np.diff(merged, prepend=-1) > 0]
