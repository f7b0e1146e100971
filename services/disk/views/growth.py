"""Finds the size that each tile of a chart, or row of an outline, had in an earlier scan."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.rotation import rotation_of
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.views.disk import Change, TypeChange
from elbowroom.services.disk.history.changes import ONE_SIDED, Comparison, large_files
from elbowroom.services.disk.views.filetypes import FAMILIES, families_of
from elbowroom.services.disk.views.tiles import largest


def growth_of_tiles(comparison: Comparison, top: int, limit: int) -> list[Change]:
    """Returns the tiles that changed.

    A tile is compared with what it stands for now, so what is gone counts only in the folders above it.
    """
    tree = comparison.after
    folders, files = largest(tree, top, limit)
    named = defaultdict(list)
    for file in np.setdiff1d(files, tree.series).tolist():  # A saved scan has no series to compare with.
        named[tree.place_of_entry(file).folder].append(file)
    earlier_bytes = tree.bytes - comparison.known_net
    unshown_now, unshown_then = (_unshown(tree, folders, sizes) for sizes in (tree.bytes, earlier_bytes))
    files_of = _FileChanges(comparison)

    changed = []
    for folder in folders.tolist():
        comparable = comparison.change_type_of(folder) not in ONE_SIDED
        path = tree.path(folder)
        for row in (
            Change("folder", path, int(tree.bytes[folder]), int(earlier_bytes[folder])),
            Change("folders", path, int(unshown_now[folder]), int(unshown_then[folder])),
            *files_of.folder(folder, path, named[folder]),
        ):
            if row.bytes and (row.bytes != row.was or row.types or not comparable):
                changed.append(row if comparable else evolve(row, was=None))
    return changed


def growth_of_rows(comparison: Comparison, top: int) -> list[Change]:
    """Returns the sub-folders and large files directly in `top` that changed."""
    tree = comparison.after
    changed = []
    for folder in tree.children(top).tolist():
        size, comparable = int(tree.bytes[folder]), comparison.change_type_of(folder) not in ONE_SIDED
        if (was := size - int(comparison.known_net[folder]) if comparable else None) != size:
            changed.append(Change("folder", tree.path(folder), size, was))
    earlier = comparison.earlier_large_files(top)
    comparable = comparison.change_type_of(top) not in ONE_SIDED
    for name, size in large_files(tree, top).items():
        if (was := earlier.get(name, 0) if comparable else None) != size:
            changed.append(Change("file", posixpath.join(tree.path(top), name), size, was))
    return changed


def _unshown(tree: Tree, shown: Column, sizes: Column) -> Column:
    """Sums `sizes`, for each folder, over its sub-folders that have no tile of their own."""
    unshown = sizes.copy()
    unshown[shown] = 0
    sums = np.zeros(len(tree), np.int64)
    np.add.at(sums, tree.parent[1:], unshown[1:])
    return sums


class _FileChanges:
    """Compares the files directly in a folder."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        before, after = comparison.before, comparison.after
        self._families = {tree: families_of(tree) for tree in (before, after)}
        same_time = after.own_newest == before.own_newest[comparison.counterparts]
        self._untouched = same_time & (after.own_bytes == comparison.earlier_own)

    def folder(self, folder: int, path: str, named: list[int]) -> Iterator[Change]:
        """Yields each named file, then the others as one, since a scan does not keep small files apart."""
        comparison, after = self._comparison, self._comparison.after
        rest_now, rest_then = int(after.own_bytes[folder]), int(comparison.earlier_own[folder])
        known = comparison.earlier_large_files(folder)
        names = {after.walk.entry_names[file]: file for file in named}
        apart = names.keys() | self._gone(folder, known)
        for name, file in names.items():
            size = int(after.walk.entries["bytes"][file])
            rest_now -= size
            yield Change("file", posixpath.join(path, name), size, known.get(name, 0))
        rest_then -= sum(known.get(name, 0) for name in apart)
        yield Change("files", path, rest_now, rest_then, self._types(folder, apart))

    def _gone(self, folder: int, known: dict[str, int]) -> set[str]:
        """Returns the large files that are no more, but for logs that rotated out of a series."""
        after = self._comparison.after
        gone = known.keys() - large_files(after, folder).keys() if known else set()
        series = {after.walk.entry_names[row] for row in after.series_in(slice(folder, folder + 1)).tolist()}
        return {name for name in gone if not (rotation := rotation_of(name)) or rotation.series not in series}

    def _types(self, folder: int, apart: set[str]) -> list[TypeChange] | None:
        """Lists the families that changed among the other files, or returns None if that is not known."""
        comparison, earlier = self._comparison, int(self._comparison.counterparts[folder])
        if earlier >= 0 and self._untouched[folder]:
            return []
        now = self._family_sizes(comparison.after, folder, apart)
        then = self._family_sizes(comparison.before, earlier, apart) if earlier >= 0 else Counter()
        if now is None or then is None:
            return None
        return [
            TypeChange(FAMILIES[family], now[family], then[family])
            for family in sorted(now | then)
            if now[family] != then[family]
        ]

    def _family_sizes(self, tree: Tree, folder: int, apart: set[str]) -> Counter[int] | None:
        here, families = slice(folder, folder + 1), self._families[tree]
        if len(tree.series_in(here)) or (tree.walk.entries["links"][tree.entries_in(here)] > 1).any():
            return None  # A chart does not divide those by family.
        sizes: Counter[int] = Counter()
        for extension, size in tree.walk.types[["extension", "bytes"]][tree.type_rows_in(here)].tolist():
            sizes[int(families[extension])] += size
        for file in tree.large_files_in(here).tolist() if apart else ():
            if tree.walk.entry_names[file] in apart:
                entry = tree.walk.entries[file]
                sizes[int(families[entry["extension"]])] -= int(entry["bytes"])
        return sizes
