"""Defines the messages of the scanner and the tree state. Each names its analysis by `root`."""

import math
import posixpath
from typing import Literal

import numpy as np
from attrs import field, frozen

from elbowroom.protocol.messages import Event, Request, ViewEvent
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import Progress


@frozen
class Volume:
    """These are the sizes, in bytes, of the volume that holds a scan's root."""

    total: int
    used: int
    free: int


@frozen
class Crossing:
    """A crossing is a folder at which a scan entered a Btrfs subvolume or another mount."""

    path: str
    file_system: str
    volume_top: str
    """This is where the scan first entered that file system. For the root's own, it is the root."""
    volume: Volume | None


@frozen
class Reading:
    """A reading records when a folder began to be read."""

    path: str
    time: float
    whole: bool = True
    """Whether all below the folder was read, or just what lies directly in it."""

    def covers(self, path: str) -> bool:
        return contains_path(self.path, path) if self.whole else self.path in (path, posixpath.dirname(path))


def read_at(readings: tuple[Reading, ...], path: str, default: float, *, whole: bool = True) -> float:
    """Returns when a path was last read: with all that is in it or, without `whole`, just its own status."""
    covering = (each for each in readings if (each.whole or not whole) and each.covers(path))
    return max((reading.time for reading in covering), default=default)


@frozen
class Scan:
    """A scan is a tree, and how far to trust it.

    `root` is what the user named; `tree.root` is a folder's path.
    """

    root: str
    tree: Tree
    started: float
    """This is when the oldest part of the tree was read, in seconds since the epoch."""
    seconds: float
    walker: str
    status: Literal["scanning", "stopped", "done"] = "done"
    volume: Volume | None = None
    local: bool = True
    """This says whether the tree's paths are on this machine.

    If not, nothing may be looked up on its disk.
    """
    from_snapshot: bool = False
    """This is true if an earlier run saved the scan, and it is not yet refreshed.

    Nothing may be removed until it is.
    """
    refresh_failure: str | None = None
    """This says why the latest attempt to scan the root again failed, which leaves this tree old."""
    confirms: float | None = None
    """If this scan found next to no change, this is the date of the scan that it confirmed."""
    drift: int = 0
    """These are the bytes that have changed since that scan, so that slow growth is not missed for ever."""
    revised: float = 0
    """This is when a part of the tree was last read again, if one was."""
    readings: tuple[Reading, ...] = ()
    """These are the parts that were read again. A snapshot does not keep them."""
    updated: float = 0
    """This is when the tree last followed a change on the disk, if it has. That makes no new scan."""
    scanned: Tree | None = field(default=None, eq=False)
    """Once live changes have `updated` the tree, this keeps the sizes that the scan itself found."""
    watched: Column | None = field(default=None, eq=False)
    """This says of each folder whether a watch keeps it current. It is None if no folder is watched."""
    unwatched_because: str | None = None
    """This says why the root cannot be watched, if the user wants it to be."""
    cross_mounts: bool = False
    """This says whether the scan was to enter other local file systems."""
    crossings: tuple[Crossing, ...] = ()
    """These are the subvolumes and mounts that the tree includes, in order of path."""
    home: str | None = field(default=None, eq=False)
    """This is the user's home folder, for which `~` stands. It is None if the tree is not local."""
    root_aliases: tuple[frozenset[str], ...] = field(default=(), eq=False)
    """These are the other spellings that the disk accepts for each name in the root's path.

    They are the name with its case swapped, and its other Unicode forms. The scan carries them so that
    resolving a path needs no I/O.
    """
    exclude: tuple[str, ...] = field(default=(), eq=False)
    """The user's exclusions, which also bind whoever lists a folder again."""
    inspection: object = field(default=None, eq=False, repr=False)
    """This holds the cleanup rules that apply to the tree, and what they found.

    Only `cleanup.finding.inspection` reads it.
    """

    @property
    def dated(self) -> float:
        """Returns the time that tells this scan from the root's other scans."""
        return self.revised or self.started

    @property
    def changed(self) -> float:
        """Returns the time that tells this tree from the root's other trees, live changes included."""
        return self.updated or self.dated

    def unwatched(self, folder: int = 0) -> int:
        """Counts the folders of a subtree that may have changed unnoticed. With none, it is live."""
        span = self.tree.subtree(folder)
        watched = 0 if self.watched is None else int(np.count_nonzero(self.watched[span]))
        return int(span.stop - span.start) - watched

    def read(self, folder: int = 0) -> float:
        """Returns when all of a subtree was last read."""
        return read_at(self.readings, self.tree.path(folder), self.started)

    @property
    def volume_tops(self) -> list[str]:
        """Lists the folder at which the scan first entered each file system, beginning with the root."""
        return list(dict.fromkeys([self.tree.root, *(crossing.volume_top for crossing in self.crossings)]))

    def folders_on(self, volume_top: str) -> Column:
        """Says of each folder whether it lies on one file system, which a `Crossing.volume_top` names."""
        tree = self.tree
        inside = np.full(len(tree), volume_top == tree.root)
        for crossing in self.crossings:
            if place := tree.find(crossing.path):
                inside[tree.subtree(place.folder)] = crossing.volume_top == volume_top
        return inside

    def bytes_on(self, volume_top: str) -> int:
        return int(self.tree.own_bytes[self.folders_on(volume_top)].sum())


@frozen
class WaitForScan(Request[Progress | None]):
    """This request starts the first scan if need be. One that failed stays failed, unless `retry` is set.

    The reply is None once there is a whole tree to ask for, or once the `Rescan` with this ticket has ended.
    Otherwise it is the progress after `seconds`.
    """

    to = "tree"
    root: str
    seconds: float = 0
    ticket: int = 0
    retry: bool = False


@frozen
class GetScan(Request[Scan]):
    """This request returns the latest tree, with every change so far in its watched folders.

    It does not wait for a scan, so the tree is partial while the first one runs.
    """

    to = "tree"
    deadline = 30.0
    root: str
    about: tuple[str | None, ...] = ()
    """These are the paths, as typed, that the asker will look at. Their folders get watches before others."""
    reread: bool = False
    """Whether those folders are read from the disk, with all below them that cannot be watched."""
    judged: bool = True
    """Whether the cleanup findings must be those of this very tree. If not, a large tree's may lag behind."""


@frozen
class GetProgress(Request[Progress | None]):
    """This request returns the progress of the running scan or rescan, if there is one."""

    to = "tree"
    root: str


@frozen
class Rescan(Request[int]):
    """This request queues a scan of one absolute path, or of the whole root. The reply is a ticket."""

    to = "tree"
    root: str
    path: str | None = None
    asked: float = math.inf
    """A scan of the whole root that began after this time, such as a snapshot's refresh, will do."""


@frozen
class CrossMounts(Request[None]):
    """This request says whether a root's scans enter other local file systems. A change drops its tree."""

    to = "tree"
    root: str
    enabled: bool | None
    """None stands for what the configuration says."""


@frozen
class GetCrossMounts(Request[bool]):
    """This request asks whether a root's scans enter other local file systems. It starts no scan."""

    to = "tree"
    root: str


@frozen
class StopScan(Request[None]):
    """This request stops a scan.

    A first scan keeps what it has found, and a rescan leaves the earlier tree in place.
    """

    to = "tree"
    root: str


@frozen
class RunScan(Request[Scan]):
    """This request scans the root or, given an `earlier` scan, only enough to refresh `path`."""

    to = "scanner"
    deadline = math.inf
    root: str
    earlier: Scan | None = None
    path: str | None = None
    cross_mounts: bool = False
    exclude: tuple[str, ...] | None = None
    """These patterns are left out. By default they are the configured ones, as the asker reads them."""


@frozen
class Sweep(Request[Scan]):
    """This request walks a local root at low priority, with no progress to show and no findings."""

    to = "scanner"
    deadline = math.inf
    root: str
    cross_mounts: bool
    exclude: tuple[str, ...]


@frozen
class ScanFolder(Request[Scan]):
    """This request scans one local folder for the asker alone. No analysis learns of it."""

    to = "scanner"
    deadline = math.inf
    path: str


@frozen
class PeekScan(Request[Scan | None]):
    """This request returns what a running scan of the whole root has found so far."""

    to = "scanner"
    deadline = 30.0
    root: str


@frozen
class CountScan(Request[Progress]):
    """This request returns the running scan's counts, without building a tree."""

    to = "scanner"
    root: str


@frozen
class TreeChanged(ViewEvent):
    """This event says that a scan began, ended, failed or was stopped."""

    name = "tree-changed"
    root: str


@frozen
class DiskChanged(ViewEvent):
    """This event says that files have changed under a live scan. It is not repeated until someone asks."""

    name = "disk-changed"
    root: str


@frozen
class ScanFinished(Event):
    """This event says that a scan of the root ended successfully."""

    root: str
