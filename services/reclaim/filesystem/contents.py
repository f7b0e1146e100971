"""What an item held when it was shown: enough to tell, without the tree, whether the disk still holds it."""

import hashlib
import os
import stat
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from attrs import evolve, field, frozen

from elbowroom.protocol.messages.disk import Reading, Scan, read_at
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Table
from elbowroom.protocol.tree.terms import allocated_bytes


class FileId(NamedTuple):
    """The numbers that tell a file or folder from all others that exist at the same time."""

    device: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileId":
        return cls(status.st_dev, status.st_ino)


class Totals(NamedTuple):
    """The counts and the apparent size of an item, the item itself included."""

    folders: int
    files: int
    """The number of entries that are not folders. Each hard link counts."""
    apparent: int

    @classmethod
    def of(cls, tree: Tree, place: Place) -> "Totals":
        entries = tree.entries_of(place)
        if place.file is not None:
            return cls(0, 1, int(entries["apparent"][0]))
        linked = entries["apparent"][entries["links"] > 1]
        folders = tree.walk.folders[tree.subtree(place.folder)]
        files, apparent = folders["files"].sum() + len(linked), folders["apparent"].sum() + linked.sum()
        return cls(len(folders), int(files), int(apparent))


@frozen
class Contents:
    """A fingerprint of one file or folder as a scan saw it, with the bytes that it holds."""

    identity: FileId
    totals: Totals
    digest: str
    """A hash of the identity, and of all that the tree knows of the item."""
    readings: tuple[Reading, ...]
    """When the item was read and, after that, any parts of it that were read again."""
    version: str
    """The digest and the time of reading, which also tells apart changes that leave no trace in a tree."""
    unshared: int
    """The bytes of all but the hard-linked files."""
    links: Table = field(eq=False)
    """The tree's entry for each name of a hard-linked file."""
    members: tuple[tuple[str, "Contents"], ...] = ()
    """The path and the contents of each file, if the item is a series."""

    @property
    def folder_size(self) -> int | None:
        """The bytes that a folder takes, with each hard-linked file counted once. It is None for a file."""
        linked = dict(self.links[["inode", "bytes"]].tolist())
        return self.unshared + sum(linked.values()) if self.totals.folders else None

    @classmethod
    def read(cls, scan: Scan, place: Place, path: str) -> "Contents":
        """Takes the fingerprint of a place that is still on the disk, or raises `OSError`. Blocking."""
        statuses = {}
        for file in scan.tree.members(place).tolist():
            with suppress(FileNotFoundError):
                own = scan.tree.path(place.folder, file)
                statuses[own] = os.lstat(own)
        if not statuses:
            return cls.of(scan, place, path, os.lstat(path))
        whole = cls.of(scan, place, path, next(iter(statuses.values())))

        def member(own: str, status: os.stat_result) -> Contents:
            return evolve(
                whole,
                identity=FileId.of(status),
                totals=Totals(0, 1, status.st_size),
                readings=(Reading(own, whole.readings[0].time),),
                unshared=allocated_bytes(status),
            )

        return evolve(whole, members=tuple((own, member(own, status)) for own, status in statuses.items()))

    @classmethod
    def of(cls, scan: Scan, place: Place, path: str, status: os.stat_result) -> "Contents":
        """Takes the fingerprint of a place in a scan. `status` is a fresh `lstat` of its path."""
        tree = scan.tree
        entries = tree.entries_of(place)
        identity = FileId.of(status)
        # A new folder may be given the inode of one that was removed, but never its ctime.
        changed = status.st_ctime_ns if stat.S_ISDIR(status.st_mode) else 0
        digest = hashlib.blake2b(ascii((identity, changed)).encode(), digest_size=16)
        for column in ("apparent", "written", "inode", "links"):
            digest.update(entries[column].tobytes())
        if place.file is None:
            span = tree.subtree(place.folder)
            folders = tree.walk.folders[span]
            unshared = folders["bytes"].sum()
            digest.update(b"\0".join(tree.walk.folder_names.raws(np.arange(span.start, span.stop))))
            for column in ("apparent", "newest", "files"):
                digest.update(folders[column].tobytes())
        else:
            unshared = entries["bytes"][entries["links"] <= 1].sum()
        whole = Reading(path, read_at(scan.readings, path, scan.started, whole=place.file is None))
        readings = (whole, *(part for part in scan.readings if contains_path(path, part.path)))
        return cls(
            identity,
            Totals.of(tree, place),
            digest.hexdigest(),
            readings,
            version=f"{digest.hexdigest()}@{max(reading.time for reading in readings)}",
            unshared=int(unshared),
            links=entries[entries["links"] > 1],
        )
