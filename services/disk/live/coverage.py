"""Decides which of a tree's folders get the watches, of which there may be too few. Blocking.

A watched folder's ancestors are always watched, so that its watch is known to be on the right path.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import State
from elbowroom.services.host.watching.watcher import FolderWatcher

# What a folder has in place of a watch. One that was refused is tried again only when it is claimed.
_UNWATCHED, _REFUSED, _RULED_OUT = 0, -1, -2

# The rest of the allowance is kept for what is asked about, for other roots, and for the code index.
_SHARE_FILLED = 0.8

# Some file systems keep times to the nearest two seconds.
_CLOCK_STEP = 2
# A file that was written this shortly before its folder was read may well have been written again since.
_STILL_WRITING = 60


class Coverage:
    """Holds the watch number of each folder of one tree, and renumbers the folders as the tree changes."""

    def __init__(self, watcher: FolderWatcher, tree: Tree) -> None:
        self._watcher, self._tree = watcher, tree
        self._watches = np.full(len(tree), _UNWATCHED, np.int32)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self._watches > 0))

    def watched(self) -> Column:
        """Says of each folder whether its changes are reported. An unreadable one follows its parent."""
        watched: Column = self._watches > 0
        unreadable = self._tree.folders_in_state(State.UNREADABLE)
        watched[unreadable] |= watched[self._tree.parent[unreadable].clip(0)]
        return watched

    def folders_of(self, watches: Iterable[int]) -> dict[int, int]:
        """Returns the folder of each of these watches that is still in use."""
        folders = np.flatnonzero(np.isin(self._watches, list(watches)))
        return dict(zip(self._watches[folders].tolist(), folders.tolist(), strict=True))

    def move_to(self, tree: Tree, numbers: Column) -> None:
        """Follows a changed tree, in which each earlier folder has this number, or -1."""
        self.release(np.flatnonzero(numbers < 0))
        watches = np.full(len(tree), _UNWATCHED, np.int32)
        watches[numbers[numbers >= 0]] = self._watches[numbers >= 0]
        self._tree, self._watches = tree, watches

    def release(self, folders: Column | slice) -> None:
        watches = self._watches[folders]
        for watch in watches[watches > 0].tolist():
            self._watcher.remove(watch)
        self._watches[folders] = _UNWATCHED

    def rule_out(self, folders: slice) -> None:
        self.release(folders)
        self._watches[folders] = _RULED_OUT

    def claim(self, folders: Column) -> list[int]:
        """Watches these folders, at the cost of the least wanted others. Returns those that had no watch.

        They ascend, and include their own ancestors.
        """
        missing = folders[np.isin(self._watches[folders], (_UNWATCHED, _REFUSED))]
        if not len(missing):
            return []
        if (short := len(missing) - self._watcher.room()) > 0:
            others = self._watches > 0
            others[folders] = False
            self.release(self._most_wanted_first(np.flatnonzero(others))[::-1][:short])
        return list(self._add(missing[: max(0, self._watcher.room())]))

    def fill(self, most: int, read: float) -> list[int] | None:
        """Watches up to `most` more folders, latest written first, or returns None if none can be added.

        Returns those that show signs of a change since the time at which they were `read`.
        """
        if (excess := -self._watcher.room()) > 0:  # Other programs have taken more since.
            self.release(self._most_wanted_first(np.flatnonzero(self._watches > 0))[::-1][:excess])
        room = min(most, self._watcher.room(_SHARE_FILLED))
        unwatched = np.flatnonzero(self._watches == _UNWATCHED)
        if room <= 0 or not len(unwatched):
            return None
        changed, newest = [], self._tree.own_newest
        for folder, path in self._add(np.sort(self._most_wanted_first(unwatched)[:room])).items():
            with suppress(OSError):
                if newest[folder] > read - _STILL_WRITING or os.lstat(path).st_ctime > read - _CLOCK_STEP:
                    changed.append(folder)
        return changed

    def _most_wanted_first(self, ascending: Column) -> Column:
        """Orders folders by the latest write below them, which puts each after its ancestors."""
        ordered: Column = ascending[np.argsort(-self._tree.newest[ascending], kind="stable")]
        return ordered

    def _add(self, folders: Column) -> dict[int, str]:
        """Watches ascending folders, and returns the path of each that got a watch."""
        tree, paths, added = self._tree, {0: self._tree.root.rstrip("/")}, {}

        def path_of(folder: int) -> str:
            unknown = []
            while folder not in paths:
                unknown.append(folder)
                folder = tree.parent.item(folder)
            for below in reversed(unknown):
                paths[below], folder = f"{paths[folder]}/{tree.name(below)}", below
            return paths[folder] or "/"

        for folder, parent in zip(folders.tolist(), tree.parent[folders].tolist(), strict=True):
            path = path_of(folder)
            watch = self._watcher.add(path) if not folder or self._watches.item(parent) > 0 else None
            self._watches[folder] = watch or _REFUSED
            if watch:
                added[folder] = path
        return added
