"""Brings one local tree up to date with what its watches report, whenever it is asked to. Blocking."""

import os
import posixpath
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from elbowroom.native.mounts import mount_of, read_mounts
from elbowroom.native.plan import plan_walk
from elbowroom.protocol.messages.disk import Reading, Scan, read_at
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.memo import remembered
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import LARGE_FILE, EntryKind, allocated_bytes
from elbowroom.services.cleanup.finding.inspection import Inspection
from elbowroom.services.disk.history.changes import counterparts
from elbowroom.services.disk.live.coverage import Coverage
from elbowroom.services.disk.live.relisting import NeedsSweep, relist
from elbowroom.services.host.watching import reports_changes, start_watcher
from elbowroom.services.host.watching.watcher import Changes, FolderWatcher

# A subtree of up to this many folders and files is read whole when asked about, in a tenth of a second.
_MOST_READ_AT_ONCE = 30_000
# Of a larger one, this many of the largest folders are: those that a chart shows.
_LARGEST_WATCHED = 200

# A new folder is read, watched, and then read again for what came in between, which may be a new folder.
_ROUNDS = 3

# Each request looks at this many sparse files, which takes a fraction of a millisecond.
_SPARSE_CHECKED = 64


class Follower:
    """A follower holds the latest tree of one scan. Only one thread at a time may call it.

    Without a `watcher`, it reads only the paths that it is told to.
    """

    def __init__(self, scan: Scan, watch: bool, own_folders: Sequence[str] = ()) -> None:
        self.tree = scan.tree
        self.watcher: FolderWatcher | None = None
        self.unwatched_because: str | None = None
        self.missed: float | None = None
        """When changes were last missed. Until a sweep, the tree is only as current as its readings."""
        self.saw_changes = False
        """Whether anything outside `own_folders` has changed since the caller last reset this."""
        self.brought_news = False
        """Whether the latest `catch_up` changed the tree outside `own_folders`."""
        self._own_folders = own_folders
        self._changed: set[int] = set()
        self._whole: set[int] = set()
        self._numbers: Column | None = None
        self._take_settings(scan)
        if watch and not reports_changes(mount_of(scan.root, self._mounts)):
            self.unwatched_because = "a network or FUSE mount reports no changes"
        elif watch:
            try:
                self.watcher = start_watcher(scan.root)
            except OSError as error:
                self.unwatched_because = f"it cannot be watched ({error.strerror})"
        self._coverage = Coverage(self.watcher, self.tree) if self.watcher else None
        self._rule_out_silent_mounts()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(self._readings.values())

    @property
    def watches(self) -> int:
        return self._coverage.count if self._coverage else 0

    def watched(self) -> Column | None:
        """Says of each folder whether the tree shows it as it is now. It is None if none is watched."""
        if self._coverage is None or self.missed:
            return None
        watched = self._coverage.watched()
        watched[[*self._changed, *self._whole]] = False
        return watched if watched.any() else None

    def gather(self, wants_news: bool) -> bool:
        """Takes the system's events and, if `wants_news`, says whether a map should be told of them.

        Our own files make no news, or showing a change could cause the next.
        """
        changes = self.watcher.pending() if self.watcher else Changes()
        if not wants_news or self._coverage is None:
            return False
        return changes.lost or self._any_foreign(self._coverage.folders_of(changes.folders).values())

    def watch_more(self, most: int) -> bool:
        """Watches up to `most` further folders, and says whether there were any."""
        read = read_at(self.readings, self.tree.root, self._started)
        changed = self._coverage.fill(most, read) if self._coverage else None
        self._changed.update(changed or ())
        return changed is not None

    def catch_up(self, about: Sequence[int] = (), reread: bool = False) -> Column | None:
        """Applies all changes so far. Returns each earlier folder's new number, or None if none has changed.

        The folders that the caller is `about` get watches first. With `reread`, each is listed again, and so
        is what has no watch below it.
        """
        self._numbers, self.brought_news = None, False
        if self.watcher:
            self._note(self.watcher.drain())
            self._note_filled_holes()
        for folder in about:
            self._attend_to(folder, reread)
        self._changed.update(about if reread else ())
        for _ in range(_ROUNDS):
            if self._changed or self._whole:
                self._relist()
        return self._numbers

    def adopt(self, scan: Scan, began: float) -> Column:
        """Moves on to a newer scan, whose walk `began` then. Returns each earlier folder's number in it."""
        if self.watcher:
            self._note(self.watcher.drain())
        earlier = counterparts(self.tree, scan.tree)
        numbers = np.full(len(self.tree), -1)
        numbers[earlier[earlier >= 0]] = np.flatnonzero(earlier >= 0)
        meanwhile = [reading for reading in self._readings.values() if reading.time >= began]
        self._move_to(scan.tree, numbers)
        self._take_settings(scan)
        self._rule_out_silent_mounts()
        for reading in meanwhile:  # The walk may have passed before those changes.
            if (place := self.tree.find(reading.path)) and place.file is None:
                (self._whole if reading.whole else self._changed).add(place.folder)
        return numbers

    def close(self) -> None:
        if self.watcher:
            self.watcher.close()

    def _take_settings(self, scan: Scan) -> None:
        self._started, self._crossings = scan.started, [crossing.path for crossing in scan.crossings]
        self._readings = {(reading.path, reading.whole): reading for reading in scan.readings}
        self._exclude, self._notable = scan.exclude, Inspection.of(scan).catalogue.notable
        self._identity = _identity(scan.root)
        self._read_mounts()

    def _read_mounts(self) -> None:
        self._mounts = read_mounts()
        stops = [mount.point for mount in self._mounts]
        self._plan = plan_walk(self.tree.root, self._exclude, self._notable, stops)._replace(keeps_small=True)

    def _remounted(self) -> bool:
        """Says whether a mount came or went above the root, or in one of the tree's folders."""
        earlier = self._mounts
        self._read_mounts()
        points = [mount.point for mount in {*earlier} ^ {*self._mounts}]
        holders = filter(None, (self.tree.find(posixpath.dirname(point)) for point in points))
        is_above = any(contains_path(point, self.tree.root) for point in points)
        return is_above or any(holder.file is None for holder in holders)

    def _rule_out_silent_mounts(self) -> None:
        for path in self._crossings:
            place = None if reports_changes(mount_of(path, self._mounts)) else self.tree.find(path)
            if place and self._coverage:
                self._coverage.rule_out(self.tree.subtree(place.folder))

    def _note(self, changes: Changes) -> None:
        assert self._coverage is not None
        if (
            changes.lost
            or (changes.remounted and self._remounted())
            or _identity(self.tree.root) != self._identity
        ):
            self.missed = time.time()
        if not changes.folders:
            return
        folders = self._coverage.folders_of(changes.folders)
        self._changed.update(folders.values())
        self.saw_changes |= self._any_foreign(folders.values())
        for watch, name in changes.replaced:
            place = self.tree.child(folders[watch], name) if watch in folders else None
            if place and place.file is None:
                self._coverage.release(self.tree.subtree(place.folder))
                self._whole.add(place.folder)

    def _note_filled_holes(self) -> None:
        """Notes sparse files that have grown. One that is filled through a memory map raises no event."""
        for folder, path, size in _latest_sparse_files(self.tree):
            with suppress(OSError):
                if allocated_bytes(os.lstat(path)) != size:
                    self._changed.add(folder)

    def _any_foreign(self, folders: Iterable[int]) -> bool:
        tree, own = self.tree, filter(None, map(self.tree.find, self._own_folders))
        spans = [range(place.folder, tree.end[place.folder]) for place in own] if folders else []
        return any(all(folder not in span for span in spans) for folder in folders)

    def _attend_to(self, folder: int, reread: bool) -> None:
        tree, span = self.tree, self.tree.subtree(folder)
        watched = self.watched()
        if watched is not None and watched[span].all():
            return
        wanted = _worth_watching(tree, folder)
        self._watch(folder, wanted)
        if reread:
            self._changed.update((wanted if watched is None else wanted[~watched[wanted]]).tolist())

    def _watch(self, top: int, folders: Column) -> None:
        """Watches folders at or below `top`. Each must then be read, since it may have changed before."""
        if self._coverage:
            self._changed.update(self._coverage.claim(np.union1d(self.tree.lineage(top), folders)))

    def _relist(self) -> None:
        changed, whole, self._changed, self._whole = self._changed, self._whole, set(), set()
        try:
            tree, numbers, readings = relist(self.tree, self._plan, self._crossings, changed, whole)
        except NeedsSweep:
            self.missed = time.time()
            return
        if tree is not self.tree:
            self.brought_news |= self._any_foreign(changed | whole)
            self._move_to(tree, numbers)
        for reading in readings:
            self._readings[reading.path, reading.whole] = reading
            if reading.whole and (place := tree.find(reading.path)) and place.file is None:
                self._watch(place.folder, np.arange(place.folder, tree.end[place.folder]))

    def _move_to(self, tree: Tree, numbers: Column) -> None:
        self.tree = tree
        self._changed, self._whole = (
            {*numbers[list(each)].tolist()} - {-1} for each in (self._changed, self._whole)
        )
        self._numbers = numbers if self._numbers is None else np.append(numbers, -1)[self._numbers]
        if self._coverage:
            self._coverage.move_to(tree, numbers)


@remembered
def _worth_watching(tree: Tree, folder: int) -> Column:
    """Returns all the folders of a small subtree, or the largest of a large one."""
    span = tree.subtree(folder)
    if span.stop - span.start + tree.files[folder] <= _MOST_READ_AT_ONCE:
        return np.arange(span.start, span.stop)
    sizes = tree.bytes[span]
    rank = -min(_LARGEST_WATCHED, len(sizes))
    return np.flatnonzero(sizes > np.partition(sizes, rank)[rank]) + folder


@remembered
def _latest_sparse_files(tree: Tree) -> list[tuple[int, str, int]]:
    """Returns the folder, path and allocated bytes of the latest written files that have large holes."""
    entries = tree.walk.entries
    has_holes = entries["apparent"] >= entries["bytes"] + LARGE_FILE
    sparse = np.flatnonzero(has_holes & (entries["kind"] == EntryKind.FILE))
    latest = sparse[np.argsort(entries["written"][sparse])[-_SPARSE_CHECKED:]].tolist()
    places = map(tree.place_of_entry, latest)
    return [(place.folder, tree.path(*place), int(entries["bytes"][place.file])) for place in places]


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_dev, status.st_ino
    return None
