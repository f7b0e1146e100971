"""One item in the Trash: moving it there, recognising it later, and restoring it. Blocking."""

import errno
import os
import posixpath
import stat
import sys
from collections import Counter
from contextlib import suppress

from attrs import frozen

from elbowroom.native.mounts import file_system_of, mount_points
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import quoted
from elbowroom.protocol.tree.terms import LARGE_FILE, allocated_bytes
from elbowroom.services.host.extents import extents_of
from elbowroom.services.host.shared_blocks import span_fields, unfreed_on_deleting
from elbowroom.services.reclaim.filesystem.cloning import cloned, clones_exactly
from elbowroom.services.reclaim.filesystem.removal import delete
from elbowroom.services.reclaim.filesystem.renaming import rename_exclusively
from elbowroom.services.reclaim.filesystem.traversal import MOUNTED, descend, open_parent
from elbowroom.services.reclaim.trash import freedesktop, macos

Inode = tuple[int, int]
"""A file's device and inode numbers."""

_TAKEN = "Something else is in its old place. Move that away first."


@frozen
class Trashed:
    """Where an item lies in the Trash, and what tells it from a later item of the same name."""

    location: str
    inode: int
    modified: float
    date: str | None
    """The date in its `.trashinfo`. macOS keeps no such record."""

    def is_there(self) -> bool:
        try:
            status = os.lstat(self.location)
        except PermissionError:
            return True  # As far as is known. Whatever is tried on it will name the missing permission.
        except OSError:
            return False
        if os.path.realpath(self.location) != self.location:
            return False
        if self.date is None:
            return status.st_ino == self.inode
        # An inode's number is used again once it is free, and FAT gives new ones at each mount.
        return self.has_record() and (status.st_ino == self.inode or status.st_mtime == self.modified)

    def why_missing(self) -> str:
        """Says why `is_there` is false."""
        if self.date and os.path.lexists(self.location) and not freedesktop.read_info(self.location):
            return f"Its .trashinfo record is lost or unreadable. Look at {quoted(self.location)} yourself."
        return "It is not found in the Trash."

    def has_record(self) -> bool:
        info = freedesktop.read_info(self.location)
        return info is not None and info.date == self.date

    def remove_record(self) -> None:
        """Removes the `.trashinfo` of an item that has left. If that fails, recovery tries again."""
        with suppress(OSError):
            if self.has_record():
                freedesktop.remove_info(self.location)


def move_to_trash(root: str, path: str, folder_size: int | None = None) -> Trashed:
    """Renames `path` into the Trash. On `Refusal` or `OSError` it has not moved, and no record is left."""
    with open_parent(root, path) as parent_fd:
        status = os.lstat(posixpath.basename(path), dir_fd=parent_fd)
        try:
            location, date = (
                (macos.put(path), None) if sys.platform == "darwin" else freedesktop.put(parent_fd, path)
            )
        except OSError as error:
            if error.errno == errno.EXDEV:  # As overlayfs answers for a folder of a lower layer.
                raise Refusal("Its file system cannot move it to the Trash without copying it.") from error
            raise Refusal(f"It cannot be moved to the Trash: {error.strerror}.") from error
        trashed = Trashed(location, status.st_ino, status.st_mtime, date)
        with suppress(Refusal, OSError):  # It is safe where it is, and the journal will say where.
            trashed = _move_to_listed_trash(trashed, path, parent_fd)
    if date and folder_size is not None:
        freedesktop.record_size(trashed.location, folder_size)
    return trashed


def _move_to_listed_trash(trashed: Trashed, path: str, parent_fd: int) -> Trashed:
    """Moves an item on from the Trash of an unmounted Btrfs subvolume, where no file manager looks."""
    if trashed.date is None:
        return trashed
    trash = freedesktop.listed_trash(path, trashed.location)
    if trash is None or not clones_exactly(trashed.location):
        return trashed
    with cloned(trashed.location, trash.path, "always") as clone:
        status = os.lstat(clone)
        location = freedesktop.add_item(trash, path, trashed.date, clone, parent_fd)
    _discard_original(trashed)
    return Trashed(location, status.st_ino, status.st_mtime, trashed.date)


def _discard_original(trashed: Trashed) -> None:
    """Deletes an item whose clone has taken over. Its record goes first, so no part is ever restored."""
    trashed.remove_record()
    with suppress(Refusal, OSError):
        delete(None, trashed.location)


def check_restorable(path: str) -> None:
    if os.path.realpath(posixpath.dirname(path)) != posixpath.dirname(path):
        raise Refusal("A folder above its old place has become a link.")
    if os.path.lexists(path):
        raise Refusal(_TAKEN)


def restore(trashed: Trashed, path: str) -> None:
    """Renames the item back to `path`, making the folders above it if they have gone."""
    freedesktop.require_trusted(trashed.location)
    os.makedirs(posixpath.dirname(path), exist_ok=True)
    with open_parent(posixpath.dirname(path), path) as parent_fd:
        try:
            _move_back(trashed, path, parent_fd)
        except FileExistsError:
            raise Refusal(_TAKEN) from None
    trashed.remove_record()


def _move_back(trashed: Trashed, path: str, parent_fd: int) -> None:
    folder, name = posixpath.split(path)
    try:
        rename_exclusively(trashed.location, name, parent_fd)
    except OSError as error:
        if error.errno != errno.EXDEV or file_system_of(folder) != "btrfs":
            raise
        with cloned(trashed.location, folder, "auto") as clone:
            rename_exclusively(clone, name, parent_fd)
        _discard_original(trashed)


def measure_untouched(
    trashed: Trashed, since: float, partly_deleted: bool, names_seen: Counter[Inode]
) -> int:
    """Returns the bytes that deleting the item frees. Refuses if it was written in the Trash.

    `since` is when it was trashed. A hard-linked file counts once `names_seen`, which this adds to, holds
    all its names.
    """
    if any(contains_path(trashed.location, mount) for mount in mount_points()):
        raise Refusal(MOUNTED)
    freedesktop.require_trusted(trashed.location)
    freed = 0
    spans: list[int] = []
    for visit in descend(None, trashed.location):
        status = visit.status
        is_folder = stat.S_ISDIR(status.st_mode)
        if not is_folder and status.st_nlink > 1:
            names_seen[status.st_dev, status.st_ino] += 1
            if names_seen[status.st_dev, status.st_ino] < status.st_nlink:
                continue
        freed += allocated_bytes(status)
        if status.st_size >= LARGE_FILE:
            extents = extents_of(visit.name, visit.parent_fd) or ()
            spans += span_fields(extents, 0, allocated_bytes(status), 0)
        # Removing a file's other name moves its ctime, and an archive can set a future mtime.
        if min(status.st_mtime, status.st_ctime) > since and not (is_folder and partly_deleted):
            raise Refusal(
                f"It was written to in the Trash, in {quoted(posixpath.basename(visit.name))}."
                " Restore it, or delete it in your file manager."
            )
    return freed - unfreed_on_deleting(spans)
