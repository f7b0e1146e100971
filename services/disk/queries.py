"""Selects folders and files from a tree. `replies.listings` turns a selection into text."""

import os
import re
from functools import lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np

from elbowroom.native.matching import NameGlob
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import quoted, unescape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.memo import remembered
from elbowroom.protocol.tree.tables import Column, Names
from elbowroom.protocol.tree.terms import LARGE_FILE

# No file name is longer than 255 bytes, so no sensible pattern comes near this.
MAX_PATTERN = 1000

# No reply has more rows than this, so the matches after them are only added up.
_MOST_RANKED = 20_000

# A folder with this much of its weight in one child says little that the child does not.
_DOMINANT_SHARE = 2 / 3


class RankedPlaces(NamedTuple):
    """The largest of the places that matched a query, largest first, and the count and weight of them all.

    `files` holds a file's number, or -1 for the folder itself.
    """

    folders: Column
    files: Column
    weights: Column
    matched: int
    total: int

    @classmethod
    def of(cls, tree: Tree, folders: Column, weights: Column, files: Column | None = None) -> "RankedPlaces":
        """Ranks folders by the given weights, and files by their size.

        A file's further name weighs nothing if its bytes are already among these places.
        """
        files = folders[:0] if files is None else files
        sizes = tree.column("bytes", files)
        sizes[_repeated(tree, folders, files)] = 0
        weights = np.concatenate((weights, sizes))
        order = _largest_first(weights)
        is_file = order >= len(folders)
        ranked_files = np.full(len(order), -1)
        ranked_files[is_file] = files[order[is_file] - len(folders)]
        holders = np.zeros(len(order), np.intp)
        holders[is_file] = tree.column("folder", ranked_files[is_file])
        holders[~is_file] = folders[order[~is_file]]
        return cls(holders, ranked_files, weights[order], len(weights), int(weights.sum()))

    def place(self, rank: int) -> Place:
        file = int(self.files[rank])
        return Place(int(self.folders[rank]), None if file < 0 else file)


def _largest_first(weights: Column) -> Column:
    """Returns the positions of the `_MOST_RANKED` largest weights, descending, with ties as they were."""
    if len(weights) <= _MOST_RANKED:
        return np.argsort(-weights, kind="stable")
    least = np.partition(weights, -_MOST_RANKED)[-_MOST_RANKED]
    above = np.flatnonzero(weights > least)
    ties = np.flatnonzero(weights == least)[: _MOST_RANKED - len(above)]
    return np.concatenate((above[np.argsort(-weights[above], kind="stable")], ties))


def _repeated(tree: Tree, folders: Column, files: Column) -> Column:
    """Returns the positions in `files` of hard links that an earlier name, or one of `folders`, counts."""
    named = np.flatnonzero(files < len(tree.walk.entries))
    linked = named[tree.walk.entries["links"][files[named]] > 1]
    if not len(linked):
        return linked
    payers = tree.payers[files[linked]]
    first = np.zeros(len(linked), bool)
    first[np.unique(payers, return_index=True)[1]] = True
    elsewhere = (payers != files[linked]) & _lie_within(tree, payers, tree.outermost(folders))
    repeated: Column = linked[~first | elsewhere]
    return repeated


def _lie_within(tree: Tree, files: Column, outermost: Column) -> Column:
    if not len(outermost):
        return np.zeros(len(files), bool)
    holders = tree.column("folder", files)
    inside_until = np.concatenate(([0], tree.end[outermost]))
    inside: Column = holders < inside_until[np.searchsorted(outermost, holders, "right")]
    return inside


@remembered
def heaviest_folders(
    tree: Tree, folder: int, by: Literal["size", "count"], min_size: int, written_before: float | None = None
) -> RankedPlaces:
    """Ranks the folders of a subtree.

    Where one child holds most of a folder, the folder is ranked by its own files alone.
    """
    span = tree.subtree(folder)
    total, own = (tree.bytes, tree.own_bytes) if by == "size" else (tree.files, tree.own_files)
    below = np.arange(span.start + 1, span.stop)
    parents = tree.parent[below]
    passes_through = np.zeros(len(tree), bool)
    passes_through[parents[total[below] > total[parents] * _DOMINANT_SHARE]] = True
    passes_through[folder] = True
    whole = ~passes_through[span]
    sizes = np.where(whole, tree.bytes[span], tree.own_bytes[span])
    eligible = (whole | (tree.own_files[span] > 0)) & (sizes >= min_size)
    if written_before is not None:
        eligible &= np.where(
            whole, _cold(tree, span, written_before), _before(tree.own_newest[span], written_before)
        )
    rows = np.flatnonzero(eligible)
    return RankedPlaces.of(tree, rows + folder, np.where(whole, total[span], own[span])[rows])


@remembered
def largest_files(
    tree: Tree, folder: int, min_size: int, written_before: float | None = None
) -> RankedPlaces:
    span = tree.subtree(folder)
    files = tree.counted_files_in(span) if tree.knows_every_file else tree.large_files_in(span)
    return ranked_files(tree, narrowed(tree, files, files[:0], min_size, written_before))


def files_of_type(tree: Tree, folder: int, extension: str) -> RankedPlaces:
    """Ranks the files that count under an extension, as `libz.so.1` does under "so"."""
    files = tree.counted_files_in(tree.subtree(folder))
    is_wanted = np.array([each == os.fsencode(extension) for each in tree.walk.extensions.split()])
    return ranked_files(tree, files[is_wanted[tree.column("extension", files)]])


def few_largest_files(tree: Tree, folder: int, wanted: int) -> RankedPlaces:
    """Ranks a subtree's files from 1 MiB or, if fewer than `wanted` are that large, all of its files."""
    large = ranked_files(tree, tree.large_files_in(tree.subtree(folder)))
    suffice = large.matched >= wanted and large.weights[wanted - 1] >= LARGE_FILE
    return large if suffice or not tree.knows_every_file else largest_files(tree, folder, 0)


def small_files(tree: Tree, folder: int) -> Column:
    """Returns a folder's own files under 1 MiB, with each series of rotated logs in place of its files."""
    if not tree.knows_every_file:
        raise Refusal("This tree is saved, imported or remote, so it has only totals of files under 1 MiB.")
    here = slice(folder, folder + 1)
    files, series = tree.files_in(here), tree.series_in(here)
    files = files[np.maximum(tree.column("bytes", files), tree.column("apparent", files)) < LARGE_FILE]
    return np.concatenate((tree.apart_from_series(files, series), series))


def ranked_files(tree: Tree, files: Column) -> RankedPlaces:
    return RankedPlaces.of(tree, files[:0], files[:0], files)


def cold_folders(tree: Tree, folder: int, written_before: float, min_size: int) -> RankedPlaces:
    """Ranks the outermost folders in which no file is newer than `written_before`, and none is unread."""
    span = tree.subtree(folder)
    cold = _cold(tree, span, written_before) & (tree.bytes[span] >= min_size)
    folders = tree.outermost(np.flatnonzero(cold) + folder)
    return RankedPlaces.of(tree, folders, tree.bytes[folders])


@remembered
def named(
    tree: Tree, folder: int, pattern: str, min_size: int = 0, written_before: float | None = None
) -> RankedPlaces:
    """Selects the folders, files and series that fit a glob. A match inside another is part of it."""
    return outermost(tree, *every_named(tree, folder, pattern, min_size, written_before))


def outermost(tree: Tree, folders: Column, files: Column) -> RankedPlaces:
    """Ranks those of these ascending folders, and of these files, that lie in none of the folders."""
    folders = tree.outermost(folders)
    return RankedPlaces.of(tree, folders, tree.bytes[folders], files[~_lie_within(tree, files, folders)])


@remembered
def every_named(
    tree: Tree, folder: int, pattern: str, min_size: int = 0, written_before: float | None = None
) -> tuple[Column, Column]:
    """Returns the folders, and the files and series, that fit a glob, even inside one another."""
    span = tree.subtree(folder)
    hits = _compiled(pattern).fits(tree.walk.folder_names.pieces(span.start, span.stop))
    hits &= tree.bytes[span] >= min_size
    if written_before is not None:
        hits &= _cold(tree, span, written_before)
    hits[0] = False
    files = narrowed(tree, *named_files(tree, span, pattern), min_size, written_before)
    return np.flatnonzero(hits) + folder, files.astype(np.int32)


@partial(remembered, kept=8)
def folders_named(tree: Tree, glob: str) -> Column:
    """Returns all the folders whose name fits a glob, ascending."""
    return np.flatnonzero(NameGlob(glob).fits(tree.walk.folder_names.pieces(0, len(tree))))


def named_files(tree: Tree, span: slice, pattern: str) -> tuple[Column, Column]:
    """Returns the files, and the series, that fit a glob.

    A series fits by its own name, or if all its files do. Otherwise those that fit are matches themselves.
    """
    glob, series = _compiled(pattern), tree.series_in(span)
    if _glob(pattern).endswith("/"):
        return series[:0], series[:0]
    files = glob.files(tree, span)
    fitting = glob.fits([Names.of(tree.walk.entry_names.raws(series)).packed])
    for at in np.flatnonzero(~fitting).tolist() if len(files) else ():
        members = tree.members(tree.place_of_entry(series[at]))
        fitting[at] = (files[files.searchsorted(members).clip(max=len(files) - 1)] == members).all()
    return files, series[fitting]


def narrowed(
    tree: Tree, files: Column, series: Column, min_size: int, written_before: float | None
) -> Column:
    """Returns the files and series that are large and old enough, less the files of those series."""

    def passing(rows: Column) -> Column:
        if min_size:
            rows = rows[tree.column("bytes", rows) >= min_size]
        if written_before is not None:
            rows = rows[_before(tree.column("written", rows), written_before)]
        return rows

    series = passing(series)
    return np.concatenate((tree.apart_from_series(passing(files), series), series))


def _cold(tree: Tree, span: slice, written_before: float) -> Column:
    cold: Column = _before(tree.newest[span], written_before) & (tree.gaps[span] == 0)
    return cold


def _before(written: Column, limit: float) -> Column:
    """An unknown time, which is 0, is not an old one."""
    return (written > 0) & (written <= limit)


def _glob(pattern: str) -> str:
    return pattern.strip().removeprefix("**/").removeprefix("*/").removesuffix("/**").removesuffix("/*")


@lru_cache(4)
def _compiled(pattern: str) -> NameGlob:
    glob = _glob(pattern).rstrip("/")
    if len(glob) > MAX_PATTERN:
        raise Refusal(f"pattern: it may be at most {MAX_PATTERN:,} characters long.")
    if not glob or "/" in glob:
        raise Refusal(
            f"pattern: {quoted(glob)} cannot match a name. Give one name or glob, like node_modules or "
            "*.iso, and put the folder to search in path."
        )
    try:
        return NameGlob(unescape(glob))
    except re.error as error:
        raise Refusal(f"pattern: {quoted(glob)} is not a glob ({error.msg}).") from None
