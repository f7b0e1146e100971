"""Finds, from the tree alone, the files and folders that could be copies of one another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import LARGE_FILE, SKIPPED_KINDS, EntryKind

# A folder with one file is shown as that file: the folder itself may well be Downloads.
_FEWEST_FILES = 2


class LookalikeGroup(NamedTuple):
    """Files of one length, or folders of one shape."""

    size: int
    """The length of the smallest."""
    places: list[Place]

    @property
    def of_folders(self) -> bool:
        return self.places[0].file is None


def lookalike_groups(tree: Tree, top: int, min_size: int) -> list[LookalikeGroup]:
    """Returns the groups below a folder, largest first, so that a folder comes before its contents."""
    groups = [*_folder_groups(tree, top, min_size), *_file_groups(tree, top, min_size)]
    return sorted(groups, key=lambda group: -group.size)


def files_from(tree: Tree, top: int, min_size: int) -> Column:
    """Returns the regular files of at least this length. Each name of a hard-linked file is there."""
    entries, folders = len(tree.walk.entries), tree.subtree(top)
    if min_size >= LARGE_FILE:  # They are all entries, so the small files need not be listed.
        rows = tree.entries_in(folders)
        files = np.flatnonzero(tree.walk.entries["kind"][rows] == EntryKind.FILE) + int(rows.start)
    else:
        files = tree.files_in(folders)
        small = files[files >= entries]
        files = np.concatenate(
            (files[files < entries], small[tree.small.rows["is_regular"][small - entries] > 0])
        )
    long_enough: Column = files[tree.column("apparent", files) >= min_size]
    return long_enough


def wholly_scanned(tree: Tree) -> Column:
    """Says of each folder whether nothing in it is unread, excluded, or on a file system that was skipped."""
    entries = tree.walk.entries
    skipped = entries["folder"][np.isin(entries["kind"], SKIPPED_KINDS)]
    whole: Column = tree.gaps + tree.total(np.bincount(skipped, minlength=len(tree))) == 0
    return whole


def _file_groups(tree: Tree, top: int, min_size: int) -> Iterator[LookalikeGroup]:
    files = files_from(tree, top, min_size)
    lengths, folders = tree.column("apparent", files), tree.column("folder", files)
    for group in _with_equal_keys(np.arange(len(files)), lengths):
        yield LookalikeGroup(
            int(lengths[group[0]]), list(map(Place, folders[group].tolist(), files[group].tolist()))
        )


def _folder_groups(tree: Tree, top: int, min_size: int) -> list[LookalikeGroup]:
    folders, entries = tree.walk.folders, tree.walk.entries
    linked = entries[entries["links"] > 1]  # Every name counts here, not only the one that is charged.
    lengths = tree.total(folders["apparent"] + _sum_by_folder(tree, linked["folder"], linked["apparent"]))
    files = tree.total(folders["files"] + _sum_by_folder(tree, linked["folder"], 1))
    eligible = (lengths >= min_size) & (files >= _FEWEST_FILES) & wholly_scanned(tree)
    below = np.flatnonzero(eligible[tree.subtree(top)]) + top
    groups = _with_equal_keys(below, _shapes(tree)[below])
    outer_first = sorted(groups, key=lambda group: group[0] - int(tree.end[group[0]]))
    return [LookalikeGroup(int(lengths[group].min()), list(map(Place, group))) for group in outer_first]


def _shapes(tree: Tree) -> Column:
    """Returns a number for each folder that is equal for copies, and seldom for others.

    It covers the sub-folders' names, the number of files of each type, and the large files' lengths. It
    leaves out total sizes, since those include the folders' own, which depend on their history.
    """
    types, entries = tree.walk.types, tree.walk.entries
    linked = entries[entries["links"] > 1]
    large = entries[(entries["kind"] == EntryKind.FILE) & (entries["apparent"] >= LARGE_FILE)]
    own = (
        _sum_by_folder(tree, types["folder"], _scramble(types["extension"]) * types["files"])
        + _sum_by_folder(tree, linked["folder"], _scramble(linked["extension"]))
        + _sum_by_folder(tree, large["folder"], _scramble(large["apparent"]))
    )
    named = _scramble(own + tree.walk.folder_names.sketches())
    shapes: Column = tree.total(named) - named + own  # A copy may have another name.
    return shapes


def _sum_by_folder(tree: Tree, folders: Column, amounts: Column | int) -> Column:
    sums = np.zeros(len(tree), np.int64)
    np.add.at(sums, folders, amounts)
    return sums


def _scramble(numbers: Column) -> Column:
    """Spreads numbers over 64 bits, so that different ones seldom have equal sums. Overflow is intended."""
    mixed = (numbers.astype(np.int64) + 1) * 0x2545F4914F6CDD1D
    scrambled: Column = (mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D
    return scrambled


def _with_equal_keys(items: Column, keys: Column) -> list[list[int]]:
    """Groups the items whose key is not unique. Each group keeps its items' order."""
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    spans = zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True)
    return [items[order[start : start + count]].tolist() for start, count in spans]
