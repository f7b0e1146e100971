"""Finds a kept file or folder again after it, or a folder above it, was renamed or moved. Blocking."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
from attrs import evolve
from xxhash import xxh3_64_intdigest

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import lineage
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.host.identity import Identity, identity_of
from elbowroom.services.verdicts.locating import MarkLocator
from elbowroom.services.verdicts.skipped import skipped_paths
from elbowroom.services.verdicts.store import StoredMark


class KeepFollower:
    """Searches one root for kept items that have left their paths.

    A tree has no inode numbers, so its folders are listed again. An item that was deleted is never found, so
    after one search for it only the folders that have changed since are listed.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._sought: set[Identity] = set()
        self._searched: Column = np.zeros(0, np.int64)

    def updates(self, marks: Sequence[StoredMark], scan: Scan | None) -> list[StoredMark]:
        """Returns the rows to write so that each keep is also where its item went.

        The old path stays kept, since the user may have meant the name: a new `data` beside `data.old`.
        """
        locator = MarkLocator(self._root)
        keeps = {each.key: each for each in marks if each.mark.verdict == "keep" and locator.reaches(each)}
        present = {each: identity_of(each.mark.path) for each in keeps.values()}
        displaced = [each for each, identity in present.items() if identity != each.identity]
        found = self._find(displaced, scan)
        renewed, moved = [], []
        for keep in displaced:
            path = found.get(keep.identity) if keep.identity else None
            # An editor saves a file by replacing it, and the new one is then the one to follow.
            was_saved = scan and scan.status == "done" and os.path.isfile(keep.mark.path)
            if path or was_saved or keep.identity is None:
                renewed.append(evolve(keep, identity=present[keep]))
            if path:
                moved.append(
                    _joined(evolve(keep, mark=evolve(keep.mark, path=path)), keeps.get((keep.root, path)))
                )
        return renewed + moved  # Where two folders traded names, the later row wins.

    def _find(self, keeps: Sequence[StoredMark], scan: Scan | None) -> dict[Identity, str]:
        sought = {each.identity for each in keeps if each.identity}
        if not sought:
            return {}
        beside = {posixpath.dirname(each.mark.path) for each in keeps}
        folders = chain(beside, self._unsearched(scan.tree, sought) if scan else ())
        inodes, found = {each.inode for each in sought}, {}
        for path in chain(lineage(self._root), _with_inodes(folders, inodes, skipped_paths(scan))):
            if (identity := identity_of(path)) and identity in sought:
                found[identity] = path
                if len(found) == len(sought):
                    break
        return found

    def _unsearched(self, tree: Tree, sought: set[Identity]) -> Iterator[str]:
        """Yields the folders that may hold one of these items. Only a search that ends is remembered."""
        prints = _fingerprints(tree)
        known = np.isin(prints, self._searched) if sought <= self._sought else np.zeros(len(tree), bool)
        yield from map(tree.path, np.flatnonzero(~known).tolist())
        self._sought, self._searched = sought, prints


def _joined(arrived: StoredMark, there: StoredMark | None) -> StoredMark:
    """Returns one row for a keep that has moved onto another. It is as hard to end as either of them."""
    if there is None:
        return arrived
    stronger = there if there.mark.author == "user" else arrived
    connection = arrived.connection if arrived.connection == there.connection else ""
    return evolve(stronger, identity=arrived.identity, connection=connection)


def _with_inodes(folders: Iterable[str], inodes: Collection[int], skipped: Collection[str]) -> Iterator[str]:
    """Yields the entries of these folders that have one of these inode numbers."""
    for folder in folders:
        matches = []
        with suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                # For a subvolume, or a folder of an overlay, a listing gives another number than `stat` does.
                is_folder = entry.is_dir(follow_symlinks=False) and entry.path not in skipped
                with suppress(OSError):
                    if (entry.stat(follow_symlinks=False).st_ino if is_folder else entry.inode()) in inodes:
                        matches.append(entry.path)
        yield from matches


def _fingerprints(tree: Tree) -> Column:
    """Returns a number for each folder, which changes with its path and with what lies directly in it."""
    folders = tree.walk.folders
    names = np.array(list(map(xxh3_64_intdigest, tree.walk.folder_names.split())), np.uint64).view(np.int64)
    steps = np.append(names, 0)
    np.subtract.at(steps, tree.end, names)  # A name counts for its subtree alone. Overflow is intended.
    prints: Column = np.cumsum(steps)[:-1]
    for column in ("files", "apparent", "newest"):
        prints = prints * 1_000_003 + folders[column]
    np.add.at(prints, tree.parent[1:], names[1:])
    return prints
