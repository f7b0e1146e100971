"""Turns the visible part of a tree into nested tiles.

Their sizes add up, except for groups too small to see.
"""

from operator import attrgetter

import numpy as np

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.protocol.views.disk import Tile, TileKind
from elbowroom.services.disk.views.filetypes import FAMILIES, families_of

# No chart has room for more levels, and JSON parsers give up on a few hundred.
MAX_DEPTH = 32

# The smallest tile shown is this many times smaller than the average that the limit allows.
_FINENESS = 6

# A group this many times smaller than that average is a few pixels a side, and is not sent.
_SMALLEST_GROUP_RATIO = 50

_LOG_FAMILY = FAMILIES.index("data")


def tiles(tree: Tree, top: int, limit: int) -> Tile:
    """Returns `top` with the largest `limit` folders and files below it.

    The rest is rolled up into groups.
    """
    floor = _floor(tree, top, limit)
    folders, files = largest(tree, top, limit)
    contents = _TileContents(tree, folders, files)
    measures = (tree.bytes[folders], tree.files[folders], last_writes(tree, folders), contents.dominant())
    names = tree.walk.folder_names.decoded(folders)
    children: list[list[Tile]] = [[] for _ in names]
    shown = [
        Tile("folder", size, written, FAMILIES[family], name, count, None, gaps > 0, inside)
        for name, inside, (size, count, written, family, gaps) in zip(
            names, children, _rows(*measures, tree.gaps[folders]), strict=True
        )
    ]
    for tile, parent in zip(shown[1:], contents.rank_of(tree.parent[folders[1:]]).tolist(), strict=True):
        children[parent].append(tile)
    for parent, tile in (*contents.named_files(), *contents.smaller_folders(), *contents.loose_files(floor)):
        if tile.bytes * _SMALLEST_GROUP_RATIO * limit >= shown[0].bytes:
            children[parent].append(tile)
    for rank, inside in enumerate(children):
        inside.sort(key=attrgetter("bytes"), reverse=True)
        if rank and len(inside) == 1 and inside[0].kind == "files":
            inside.clear()  # The one group would only repeat its folder.
    return shown[0]


def last_writes(tree: Tree, folders: Column) -> Column:
    """Returns when each folder's newest file was written.

    It is 0, for unknown, where part of a folder is unread, since that part may have been written today.
    """
    return np.where(tree.gaps[folders] > 0, 0, tree.newest[folders])


def _floor(tree: Tree, top: int, limit: int) -> int:
    return max(1, int(tree.bytes[top]) // (limit * _FINENESS))


def largest(tree: Tree, top: int, limit: int) -> tuple[Column, Column]:
    """Chooses the folders, ascending from `top`, and the files that get tiles.

    The parent of each is chosen too. A series of rotated logs counts as one file.
    """
    span, floor = tree.subtree(top), _floor(tree, top, limit)
    folders = np.flatnonzero(tree.bytes[span] >= min(floor, tree.bytes[top])) + top
    # A folder lies in each earlier one that has not ended yet.
    depths = np.arange(len(folders)) - np.searchsorted(np.sort(tree.end[folders]), folders, side="right")
    folders = folders[depths <= MAX_DEPTH]
    files = tree.large_files_in(span)
    entries, series = tree.walk.entries, tree.series_in(span)
    # A series is measured after the walk, and may have outgrown its folder meanwhile.
    series = series[entries["bytes"][series] <= tree.own_bytes[entries["folder"][series]]]
    files, series = (each[entries["bytes"][each] >= floor] for each in (files, series))
    files = np.concatenate((tree.apart_from_series(files, series), series))
    files = files[np.isin(entries["folder"][files], folders)]
    # Stable, so that a parent comes before a child of the same size.
    sizes = np.concatenate((tree.bytes[folders], entries["bytes"][files]))
    chosen = np.sort(np.argsort(-sizes, kind="stable")[: limit + 1])
    return folders[chosen[chosen < len(folders)]], files[chosen[chosen >= len(folders)] - len(folders)]


def _rows(*columns: Column) -> "zip[tuple[int, ...]]":
    return zip(*(column.tolist() for column in columns), strict=True)


def _group_tile(kind: TileKind, size: int, count: int, written: int, family: int, gaps: int = 0) -> Tile:
    return Tile(kind, size, written, FAMILIES[family], count=count, lower_bound=gaps > 0)


class _TileContents:
    """Totals what each shown folder holds besides other shown folders.

    A folder's rank is its index among those shown.
    """

    def __init__(self, tree: Tree, folders: Column, files: Column) -> None:
        self._tree, self._folders, self._files = tree, folders, files
        self._families = families_of(tree)
        self._top = int(folders[0])
        span = tree.subtree(self._top)

        # Two slots for each shown folder: its own files, then all in its unshown sub-folders.
        self._slots = np.empty(span.stop - span.start, np.intp)
        for rank, (start, end) in enumerate(_rows(folders - self._top, tree.end[folders] - self._top)):
            self._slots[start:end] = 2 * rank + 1
        self._slots[folders - self._top] -= 1

        self._named = tree.walk.entries[files]
        self._is_series = self._named["kind"] == EntryKind.SERIES
        self._lengths = np.where(self._is_series, self._named["inode"].astype(np.int64), 1)
        types = tree.walk.types[tree.type_rows_in(span)]
        linked = tree.walk.entries[tree.entries_in(span)]
        linked = linked[linked["links"] > 1]
        unlinked = self._named[(self._named["links"] <= 1) & ~self._is_series]
        plain, plain_counts = self._tally(types, types["bytes"], types["files"])
        named_bytes, named_counts = self._tally(unlinked, unlinked["bytes"], None)
        self._loose_bytes = (plain - named_bytes)[:, 0]
        self._loose_counts = (plain_counts - named_counts)[:, 0]
        # These only choose colours, so it is enough to share a linked file among its names.
        self._weights = plain + self._tally(linked, linked["bytes"] // linked["links"])[0]

    def rank_of(self, shown_folders: Column) -> Column:
        return np.searchsorted(self._folders, shown_folders)

    def dominant(self) -> Column:
        """Returns the family with the most bytes in each shown folder's subtree."""
        running = np.cumsum(np.vstack((np.zeros(len(FAMILIES)), self._weights.sum(axis=1))), axis=0)
        in_subtrees = running[self.rank_of(self._tree.end[self._folders])] - running[:-1]
        families: Column = in_subtrees.argmax(axis=1)
        return families

    def named_files(self) -> list[tuple[int, Tile]]:
        named, names = self._named, self._tree.walk.entry_names
        families = np.where(self._is_series, _LOG_FAMILY, self._families[named["extension"]])
        columns = (named["bytes"], named["written"], families, self._lengths)
        return [
            (
                rank,
                Tile("file", size, written, FAMILIES[of], names[file], count=length if length > 1 else None),
            )
            for rank, file, size, written, of, length in _rows(
                self.rank_of(named["folder"]), self._files, *columns
            )
        ]

    def smaller_folders(self) -> list[tuple[int, Tile]]:
        tree = self._tree
        is_shown = np.zeros(len(tree), bool)
        is_shown[self._folders] = True
        below = slice(self._top + 1, tree.end[self._top])
        outermost = np.flatnonzero(is_shown[tree.parent[below]] & ~is_shown[below]) + below.start
        ranks = self._slots[outermost - self._top] // 2
        sizes, counts, written, gaps = np.zeros((4, len(self._folders)), np.int64)
        np.add.at(sizes, ranks, tree.bytes[outermost])
        np.add.at(counts, ranks, 1)
        np.add.at(gaps, ranks, tree.gaps[outermost])
        np.maximum.at(written, ranks, tree.newest[outermost])
        rows = _rows(sizes, counts, np.where(gaps, 0, written), self._weights[:, 1].argmax(axis=1), gaps)
        return [(rank, _group_tile("folders", *row)) for rank, row in enumerate(rows) if row[0]]

    def loose_files(self, floor: int) -> list[tuple[int, Tile]]:
        """Returns a group for each file family that is large enough to see.

        The largest group also takes the smaller families and the folder's own blocks.
        """
        tree, folders = self._tree, self._folders
        main = self._loose_bytes.argmax(axis=1)
        main = np.where(self._loose_bytes.any(axis=1), main, self._weights[:, 0].argmax(axis=1))
        apart = self._loose_bytes >= floor
        apart[self.rank_of(self._named["folder"][self._is_series])] = False  # Its files' types are unknown.
        sizes, counts = self._loose_bytes * apart, self._loose_counts * apart
        rest_sizes = tree.own_bytes[folders] - sizes.sum(axis=1)
        rest_counts = tree.own_files[folders] - counts.sum(axis=1)
        np.subtract.at(rest_sizes, self.rank_of(self._named["folder"]), self._named["bytes"])
        np.subtract.at(rest_counts, self.rank_of(self._named["folder"]), self._lengths)
        sizes[np.arange(len(folders)), main] += rest_sizes
        counts[np.arange(len(folders)), main] += rest_counts
        ranks, families = np.nonzero(sizes > 0)
        columns = (sizes[ranks, families], counts[ranks, families], tree.own_newest[folders[ranks]], families)
        return [(rank, _group_tile("files", *row)) for rank, *row in _rows(ranks, *columns)]

    def _tally(self, rows: Column, *measures: Column | None) -> list[Column]:
        """Sums each measure by rank, slot and family. None counts the rows."""
        cells = self._slots[rows["folder"] - self._top] * len(FAMILIES) + self._families[rows["extension"]]
        sums = (
            np.bincount(cells, each, minlength=len(self._folders) * 2 * len(FAMILIES)) for each in measures
        )
        return [each.astype(np.int64).reshape(-1, 2, len(FAMILIES)) for each in sums]
