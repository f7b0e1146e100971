"""Reads some of a tree's folders again, and returns the tree that a fresh scan would give. Blocking."""

import heapq
import os
import posixpath
import time
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from elbowroom.native.builder import WalkBuilder
from elbowroom.native.plan import Step, WalkPlan
from elbowroom.native.walker import start_walk
from elbowroom.protocol.messages.disk import Reading
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.series import with_series
from elbowroom.protocol.tree.splicing import Added, Edits, is_unchanged, spliced
from elbowroom.protocol.tree.tables import Column, Table, Walk
from elbowroom.protocol.tree.terms import EntryKind, State, allocated_bytes
from elbowroom.services.disk.history.changes import counterparts
from elbowroom.services.disk.scan.joining import join

# A reply waits for the reading. What takes longer is left to a sweep.
_MOST_SECONDS = 4.0

# Listing one folder by itself costs as much as this many files do in a walk.
_FILES_PER_LISTING = 100
_FEWEST_WALKED_TOGETHER = 8

_BOUNDARY_KINDS = (EntryKind.MOUNT, EntryKind.SNAPSHOT, EntryKind.REPEAT)
_LINK_FACTS = ["inode", "device", "links", "bytes", "apparent", "written", "owner"]


class NeedsSweep(Exception):
    """Only a scan of the whole root can tell what has changed, as when a mount or a subvolume is involved."""


class Relisted(NamedTuple):
    tree: Tree
    """This is the same object as before if nothing differs."""
    numbers: Column
    """For each folder of the earlier tree, its number now, or -1 if it is gone."""
    readings: list[Reading]


def relist(
    tree: Tree, plan: WalkPlan, crossings: Collection[str], changed: Collection[int], whole: Collection[int]
) -> Relisted:
    """Lists the `changed` folders again, and walks the `whole` ones with all that is in them.

    `plan` is the root's, and `crossings` are the paths at which the scan entered other devices.
    """
    return _Relisting(tree, plan, crossings).run(changed, whole)


class _Relisting:
    """One pass over the changed folders, from the top down, which gathers `Edits`."""

    def __init__(self, tree: Tree, plan: WalkPlan, crossings: Collection[str]) -> None:
        self._tree, self._plan = tree, plan
        self._deadline = time.monotonic() + _MOST_SECONDS
        self._steps_in = cache(self._rule_steps)
        self._at_boundary = np.zeros(len(tree), bool)
        self._at_boundary[
            tree.walk.entries["folder"][np.isin(tree.walk.entries["kind"], _BOUNDARY_KINDS)]
        ] = True
        self._at_boundary[[place.folder for place in map(tree.find, crossings) if place]] = True
        self._waiting: list[int] = []  # A heap.
        self._whole: set[int] = set()
        self._done = np.zeros(len(tree), bool)
        self._relisted: dict[int, Walk] = {}
        self._rewalked: dict[int, Walk] = {}
        self._removed: list[int] = []
        self._added: list[Added] = []
        self._changed_inodes: set[int] = set()
        self._readings: list[Reading] = []

    def run(self, changed: Collection[int], whole: Collection[int]) -> Relisted:
        self._whole = {*whole, *self._cheaper_to_walk(changed)}
        self._waiting = sorted({*changed, *self._whole})
        while self._waiting:
            folder = heapq.heappop(self._waiting)
            if not self._done[folder]:
                self._read(folder)
            if not self._waiting:
                self._waiting = self._holders_of_other_names()
        return Relisted(*self._edited(), self._readings)

    def _cheaper_to_walk(self, changed: Collection[int]) -> list[int]:
        """Finds the subtrees with so many changed folders that one walk is quicker than their listings."""
        tree = self._tree
        if len(changed) < _FEWEST_WALKED_TOGETHER:
            return []
        inside = tree.total(np.bincount(list(changed), minlength=len(tree)))
        names = tree.files + 2 * (tree.end - np.arange(len(tree)))
        cheaper = (inside >= _FEWEST_WALKED_TOGETHER) & (names < inside * _FILES_PER_LISTING)
        # A folder whose changes all lie in one sub-folder leaves the walk to that.
        cheaper[tree.parent[1:][inside[1:] == inside[tree.parent[1:]]]] = False
        tops: list[int] = tree.outermost(
            np.flatnonzero(cheaper & (tree.total(self._at_boundary) == 0))
        ).tolist()
        return tops

    def _read(self, folder: int) -> None:
        tree = self._tree
        self._done[folder] = True
        path, whole = tree.path(folder), folder in self._whole
        if whole and self._at_boundary[tree.subtree(folder)].any():
            raise NeedsSweep
        walk = self._walk(path, self._steps_in(folder), whole=whole)
        if walk is None:
            self._remove(folder)
            heapq.heappush(self._waiting, int(tree.parent[folder]))
        elif whole:
            self._done[tree.subtree(folder)] = True
            self._note(tree.subtree(folder), walk, self._rewalked)
        elif self._access_changed(folder, path, walk):
            self._whole.add(folder)
            self._read(folder)
        else:
            self._note(slice(folder, folder + 1), self._own_part(folder, path, walk), self._relisted)

    def _access_changed(self, folder: int, path: str, listing: Walk) -> bool:
        """Says whether a folder's permissions may have changed what can be reached below it."""
        if self._at_boundary[self._tree.subtree(folder)].any():
            return False
        is_shut = not os.access(path, os.X_OK, effective_ids=True)
        return is_shut or bool(listing.folders["state"][0] != self._tree.state(folder))

    def _own_part(self, folder: int, path: str, listing: Walk) -> Walk:
        """Records which sub-folders came or went, and returns the listing without their entries."""
        tree, listed = self._tree, Tree(path, listing)
        known = {tree.name(child): child for child in tree.children(folder).tolist()}
        dropped, kinds = [], {}
        for entry in listed.skipped(EntryKind.MOUNT).tolist():
            name = listed.file_name(entry)
            if (child := known.pop(name, None)) is not None:
                if tree.state(child) is State.UNREADABLE:  # It has no watch to say that it can now be read.
                    heapq.heappush(self._waiting, child)
            elif (kind := self._boundary_kind(folder, name)) is not None:
                kinds[entry] = kind
                continue
            else:
                self._add(folder, path, name)
            dropped.append(entry)
        for child in known.values():
            self._remove(child)
        return join(listed, {}, kinds, dropped)

    def _boundary_kind(self, folder: int, name: str) -> EntryKind | None:
        earlier = self._tree.child(folder, name) if self._at_boundary[folder] else None
        kind = earlier and earlier.file is not None and EntryKind(self._tree.entry(earlier.file)["kind"])
        return kind if kind and kind in _BOUNDARY_KINDS else None

    def _add(self, holder: int, holder_path: str, name: str) -> None:
        path = posixpath.join(holder_path, name)
        outcome, steps = self._plan.advance(self._steps_in(holder), name, is_folder=True)
        if outcome is EntryKind.MOUNT or os.path.ismount(path):
            raise NeedsSweep
        if walk := self._walk(path, steps, whole=True):
            self._added.append(Added(holder, os.fsencode(name), walk))
            self._compare_links(walk.entries[:0], walk.entries)

    def _remove(self, folder: int) -> None:
        span = self._tree.subtree(folder)
        if not folder or self._at_boundary[span].any():
            raise NeedsSweep
        self._done[span] = True
        self._removed.append(folder)
        entries = self._tree.walk.entries[self._tree.entries_in(span)]
        self._compare_links(entries, entries[:0])

    def _note(self, span: slice, walk: Walk, edits: dict[int, Walk]) -> None:
        if not is_unchanged(self._tree, span, walk):
            edits[span.start] = walk
            self._compare_links(self._tree.walk.entries[self._tree.entries_in(span)], walk.entries)

    def _compare_links(self, before: Table, after: Table) -> None:
        old, new = (set(rows[rows["links"] > 1][_LINK_FACTS].tolist()) for rows in (before, after))
        self._changed_inodes.update(facts[0] for facts in old ^ new)

    def _holders_of_other_names(self) -> list[int]:
        """Finds the folders with another name of a changed hard link. The system tells only the one used."""
        if not self._changed_inodes:
            return []
        tree, inodes = self._tree, np.array(list(self._changed_inodes), np.uint64)
        self._changed_inodes.clear()
        entries = tree.walk.entries
        named = entries["folder"][np.isin(entries["inode"], inodes) & (entries["kind"] == EntryKind.FILE)]
        small = np.flatnonzero(np.isin(tree.small.rows["inode"], inodes.astype(np.uint32)))
        holders = np.union1d(named, tree.small.folders_of(small))
        changed: list[int] = holders[~self._done[holders]].tolist()
        self._whole.update(self._cheaper_to_walk(changed))
        return sorted({*changed, *self._whole})

    def _walk(self, path: str, steps: tuple[int, ...], *, whole: bool) -> Walk | None:
        """Walks a folder, or lists just it. Returns None if the path no longer leads straight to a folder."""
        plan, began = self._plan._replace(root=path, first_steps=steps), time.time()
        if not whole:
            stop = Step("*", at_any_depth=False, folders_only=True, outcome=EntryKind.MOUNT)
            plan = plan._replace(steps=(*plan.steps, stop), first_steps=(*steps, len(plan.steps)), threads=1)
        try:
            if os.path.realpath(path) != path:
                return None
            walk = self._walked(plan)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except PermissionError:
            walk = _unreadable(path)
        except OSError:
            raise NeedsSweep from None
        if whole and (walk.entries["kind"] == EntryKind.MOUNT).any():
            raise NeedsSweep
        self._readings.append(Reading(path, began, whole))
        return walk

    def _walked(self, plan: WalkPlan) -> Walk:
        walker = start_walk(plan)
        if time.monotonic() > self._deadline or not walker.wait(self._deadline - time.monotonic()):
            walker.cancel()
            raise NeedsSweep
        return with_series(Tree(plan.root, walker.result()))

    def _rule_steps(self, folder: int) -> tuple[int, ...]:
        steps = self._plan.first_steps
        for step in self._tree.lineage(folder)[1:]:
            _, steps = self._plan.advance(steps, self._tree.name(step), is_folder=True)
        return steps

    def _edited(self) -> tuple[Tree, Column]:
        tree = self._tree
        if not (self._relisted or self._rewalked or self._removed or self._added):
            return tree, np.arange(len(tree))
        # A folder may have been read before one above it turned out to be gone, or was walked whole.
        removed = tree.outermost(np.unique(np.array([*self._removed, *self._rewalked], np.intp))).tolist()
        stays = np.ones(len(tree), bool)
        for folder in removed:
            stays[tree.subtree(folder)] = False
        rewalked = {folder: self._rewalked[folder] for folder in removed if folder in self._rewalked}
        if 0 in rewalked:
            walk, numbers = rewalked[0], np.full(len(tree), -1)
        else:
            names = tree.walk.folder_names
            again = [Added(int(tree.parent[top]), names.raw(top), walk) for top, walk in rewalked.items()]
            relisted = {folder: walk for folder, walk in self._relisted.items() if stays[folder]}
            added = [each for each in self._added if stays[each.holder]]
            walk, numbers = spliced(tree, Edits(relisted, removed, [*again, *added]))
        edited = Tree(tree.root, walk)
        for top, part in rewalked.items():
            place = edited.find(tree.path(top))
            earlier = counterparts(tree, Tree(tree.path(top), part), top)
            assert place
            numbers[earlier[earlier >= 0]] = np.flatnonzero(earlier >= 0) + place.folder
        return edited, numbers


def _unreadable(path: str) -> Walk:
    """Makes the walk of a folder that cannot be opened. It has a size of its own, if it can be reached."""
    builder = WalkBuilder(keeps_small=True)
    try:
        status = os.lstat(path)
        builder.add_folder(-1, b"", allocated_bytes(status), status.st_size, State.UNREADABLE, status.st_uid)
    except OSError:
        builder.add_folder(-1, b"", state=State.UNREADABLE)
    return builder.build()
