"""Makes a changed walk from an old one and the parts that were walked anew.

A rescan of one folder, a live change and the joining of several devices' walks are all such edits. The new
tables are runs of rows copied from the old ones, so nothing is sorted and few names are touched.
"""

import operator
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.small import CompressedNames, SmallFiles
from elbowroom.protocol.tree.tables import Column, Names, Table, Walk, rows_between


class Added(NamedTuple):
    """A whole subtree, and where it goes."""

    holder: int
    name: bytes
    walk: Walk


@frozen
class Edits:
    """Changes to a tree. None may lie in a removed folder."""

    relisted: Mapping[int, Walk] = field(factory=dict)
    """For a folder, a walk of just that folder, which replaces its own files. Its sub-folders stay."""
    removed: Sequence[int] = ()
    added: Sequence[Added] = ()


class _Run(NamedTuple):
    """Consecutive folders of one walk, which stay together in the new one."""

    walk: Walk
    start: int
    stop: int
    first: int
    """The number that the first of them gets."""
    name: bytes | None
    """The name of the first, if it is its own walk's root, which has none."""


def spliced(tree: Tree, edits: Edits) -> tuple[Walk, Column]:
    """Returns the edited walk, and the new number of each old folder, or -1 for one that is gone."""
    runs, numbers, tops = _runs(tree, edits)
    walks = list(dict.fromkeys([tree.walk, *(run.walk for run in runs)]))
    extensions, renumbered = _merged_extensions(walks)

    def table(name: str) -> tuple[Table, list[slice]]:
        spans = [rows_between(getattr(run.walk, name)["folder"], run.start, run.stop) for run in runs]
        return _joined(runs, [getattr(run.walk, name) for run in runs], spans, renumbered), spans

    entries, spans = table("entries")
    entry_names = (
        run.walk.entry_names.between(at.start, at.stop) for run, at in zip(runs, spans, strict=True)
    )
    walk = Walk(
        _folders(tree, edits, runs, numbers, tops),
        Names(b"".join(map(_folder_names, runs))),
        table("types")[0],
        extensions,
        entries,
        Names(b"".join(entry_names)),
        table("owners")[0],
        tree.walk.small and _small_files(runs, renumbered),
    )
    return walk, numbers


def is_unchanged(tree: Tree, folders: slice, walk: Walk) -> bool:
    """Says whether a walk has found just what a tree holds for one folder's own files, or for its subtree."""
    if folders.stop - folders.start != len(walk.folders):
        return False
    fresh = Tree(tree.root, walk)
    return all(map(operator.eq, _contents(tree, folders), _contents(fresh, fresh.subtree(0))))


def _contents(tree: Tree, folders: slice) -> Iterator[object]:
    """Yields the columns that describe some folders, cheapest first, free of their position in the tree."""
    walk, entries, small = tree.walk, tree.entries_in(folders), tree.small.rows_in(folders)
    owners = walk.owners[rows_between(walk.owners["folder"], folders.start, folders.stop)]
    for table in (walk.folders[folders], walk.entries[entries], tree.small.rows[small], owners):
        for name in table.dtype.names or ():
            if name not in ("parent", "end", "extension"):
                yield (table[name] - folders.start if name == "folder" else table[name]).tobytes()
    yield (tree.parent[folders][1:] - folders.start).tobytes()
    yield tree.small.counts[folders].tobytes()
    yield walk.folder_names.between(folders.start + 1, folders.stop)
    yield walk.entry_names.between(entries.start, entries.stop)
    yield b"".join(tree.small.names.between(small.start, small.stop))


def _runs(tree: Tree, edits: Edits) -> tuple[list[_Run], Column, list[tuple[int, Added]]]:
    """Lays out the new pre-order. Returns its runs, the old folders' numbers, and each added top's."""
    children_of, names = cache(tree.children), tree.walk.folder_names
    # Each edit by the old folder that it comes before. Of several additions there, the deepest goes first.
    steps: list[tuple[tuple[int, int, bytes], Added | None]] = [
        ((folder, 1, b""), None) for folder in (*edits.relisted, *edits.removed)
    ]
    for added in edits.added:
        children = children_of(added.holder)
        elder = bisect_left(children, added.name, key=names.raw)
        before = int(children[elder] if elder < len(children) else tree.end[added.holder])
        steps.append(((before, -added.holder, added.name), added))

    runs: list[_Run] = []
    numbers, tops, done = np.full(len(tree), -1, np.int32), [], 0

    def append(walk: Walk, start: int, stop: int, name: bytes | None = None) -> int:
        first = runs[-1].first + runs[-1].stop - runs[-1].start if runs else 0
        runs.append(_Run(walk, start, stop, first, name))
        return first

    def keep_until(stop: int) -> None:
        if stop > done:
            first = append(tree.walk, done, stop)
            numbers[done:stop] = np.arange(first, first + stop - done)

    for (folder, _, _), top in sorted(steps, key=lambda step: step[0]):
        keep_until(folder)
        if top:
            tops.append((append(top.walk, 0, len(top.walk.folders), top.name), top))
            done = max(done, folder)
        elif folder in edits.relisted:
            numbers[folder] = append(edits.relisted[folder], 0, 1, names.raw(folder))
            done = folder + 1
        else:
            done = int(tree.end[folder])
    keep_until(len(tree))
    return runs, numbers, tops


def _folders(
    tree: Tree, edits: Edits, runs: list[_Run], numbers: Column, tops: list[tuple[int, Added]]
) -> Table:
    folders = _concatenated([run.walk.folders[run.start : run.stop] for run in runs])
    if not edits.removed and not edits.added:
        folders["parent"], folders["end"] = tree.parent, tree.end
        return folders
    gained = np.ones(len(tree), np.int64)
    for folder in edits.removed:
        gained[tree.subtree(folder)] = 0
    for first, added in tops:
        gained[added.holder] += len(added.walk.folders)
        inside = folders[first : first + len(added.walk.folders)]
        inside["parent"] += first
        inside["end"] += first
        inside["parent"][0] = numbers[added.holder]
    kept = np.flatnonzero(numbers >= 0)
    folders["end"][numbers[kept]] = (numbers + tree.total(gained))[kept]
    folders["parent"][numbers[kept]] = numbers[tree.parent[kept]]
    folders["parent"][0] = -1
    return folders


def _folder_names(run: _Run) -> bytes:
    if run.name is None:
        return run.walk.folder_names.between(run.start, run.stop)
    return run.name + run.walk.folder_names.between(run.start, run.stop)


def _merged_extensions(walks: list[Walk]) -> tuple[Names, dict[Walk, Column]]:
    """Returns all the walks' extensions, and the new numbers for each walk whose own have changed."""
    own = [walk.extensions.split() for walk in walks]
    merged = sorted({extension for extensions in own for extension in extensions})
    numbers = {extension: number for number, extension in enumerate(merged)}
    return Names.of(merged), {
        walk: np.array([numbers[extension] for extension in extensions], np.int32)
        for walk, extensions in zip(walks, own, strict=True)
        if len(extensions) < len(merged)
    }


def _small_files(runs: list[_Run], renumbered: dict[Walk, Column]) -> SmallFiles:
    sources = [run.walk.small or SmallFiles.none(len(run.walk.folders)) for run in runs]
    spans = [small.rows_in(slice(run.start, run.stop)) for small, run in zip(sources, runs, strict=True)]
    return SmallFiles(
        _joined(runs, [small.rows for small in sources], spans, renumbered),
        CompressedNames.joined(
            (small.names, span.start, span.stop) for small, span in zip(sources, spans, strict=True)
        ),
        np.concatenate(
            [small.counts[run.start : run.stop] for small, run in zip(sources, runs, strict=True)]
        ),
    )


def _joined(
    runs: list[_Run], tables: list[Table], spans: list[slice], renumbered: dict[Walk, Column]
) -> Table:
    """Joins a span of each run's table, with the new numbers of folders and extensions."""
    joined = _concatenated([table[span] for table, span in zip(tables, spans, strict=True)])
    columns, at = joined.dtype.names or (), 0
    for run, span in zip(runs, spans, strict=True):
        rows = joined[at : at + span.stop - span.start]
        at += len(rows)
        if len(rows) and "folder" in columns and run.first != run.start:
            rows["folder"] += run.first - run.start
        if len(rows) and "extension" in columns and run.walk in renumbered:
            rows["extension"] = renumbered[run.walk][rows["extension"]]
    return joined


def _concatenated(tables: list[Table]) -> Table:
    # As bytes, since numpy would copy the rows one field at a time.
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)
