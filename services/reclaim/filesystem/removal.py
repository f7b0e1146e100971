"""The comparison of an item with the disk, and its deletion. Blocking."""

import errno
import os
import posixpath
import stat
import sys
from collections.abc import Callable
from contextlib import nullcontext

from elbowroom.native.btrfs import is_subvolume_of
from elbowroom.native.mounts import mount_points, read_mounts
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import read_at
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import clip, escape, quoted
from elbowroom.services.reclaim.filesystem.contents import Contents, FileId, Totals
from elbowroom.services.reclaim.filesystem.renaming import rename_exclusively
from elbowroom.services.reclaim.filesystem.traversal import MOUNTED, Visit, descend, open_parent

OTHER_FILES = "It has changed since the scan: it holds other files."
PARTLY_GONE = "Part of it may be gone."

# macOS answers EPERM, and not EACCES, for what its privacy settings withhold, such as the Trash.
_FULL_DISK_ACCESS = (
    " macOS may be withholding it. Grant Full Disk Access (System Settings, Privacy & Security) to the"
    " program that starts Elbowroom, or use the Finder."
)


class Changed(Refusal):
    """The disk does not hold what was shown."""


def check_unchanged(root: str, path: str, shown: Contents) -> None:
    """Refuses unless the disk still holds what the user chose from."""
    if shown.members:
        for member, contents in shown.members:
            check_unchanged(root, member, contents)
        return
    # A bind mount has the same device number as its surroundings.
    for mount in mount_points():
        on_the_way = contains_path(mount, path) and not contains_path(mount, root)
        if contains_path(path, mount) or (on_the_way and not is_subvolume_of(mount, root, read_mounts())):
            raise Refusal(MOUNTED)
    folders = files = apparent = 0
    check_unwritten = _write_detector(path, shown)
    with open_parent(root, path) as parent_fd:
        check_identity(posixpath.basename(path), shown, parent_fd)
        for visit in descend(parent_fd, posixpath.basename(path)):
            check_unwritten(visit)
            folders += stat.S_ISDIR(visit.status.st_mode)
            files += not stat.S_ISDIR(visit.status.st_mode)
            apparent += visit.status.st_size
    # Between the scan and the list, renaming a folder above it can put another in its place.
    if Totals(folders, files, apparent) != shown.totals:
        raise Changed(OTHER_FILES)


def check_identity(name: str, shown: Contents, parent_fd: int | None = None) -> None:
    """Refuses if another file or folder has taken the name of the one that was shown."""
    if FileId.of(os.stat(name, dir_fd=parent_fd, follow_symlinks=False)) != shown.identity:
        raise Changed("It has changed since the scan: another has taken its place.")


def delete(root: str | None, path: str) -> None:
    """Deletes whatever is at the path. With no root, as in the Trash, its folder is not opened."""
    with open_parent(root, path) if root else nullcontext() as top:
        for visit in descend(top, posixpath.basename(path) if root else path, unlock=True):
            _unlink(visit)


def delete_as_shown(root: str, path: str, shown: Contents, remnant: str) -> None:
    """Renames an item to `remnant` and deletes it. Stops at anything written or moved in since it was shown.

    What a failure leaves keeps that name, unless nothing has gone yet.
    """
    name, other_name = posixpath.basename(path), posixpath.basename(remnant)
    check_unwritten, intact = _write_detector(path, shown), True
    with open_parent(root, path) as top:
        check_identity(name, shown, top)
        moved = bool(shown.totals.folders) and _rename(top, name, other_name)
        try:
            # Folders are checked on entry: the files in one that was moved in keep their old times.
            for visit in descend(top, other_name if moved else name, unlock=True, on_enter=check_unwritten):
                if not stat.S_ISDIR(visit.status.st_mode):
                    check_unwritten(visit)
                _unlink(visit)
                intact = False
        except (Refusal, OSError) as error:
            if not intact:
                rest = f" The rest is in {quoted(other_name)}." if moved else ""
                raise Refusal(f"{cause_of(error)} {PARTLY_GONE}{rest}") from error
            if moved:
                _rename(top, other_name, name)
            raise


def cause_of(error: Exception) -> str:
    """Turns an error into a sentence that tells the user why an item was not removed."""
    if isinstance(error, FileNotFoundError):
        return "It, or something in it, is no longer there."
    if isinstance(error, OSError):
        where = f" ({clip(escape(str(error.filename)), 200)})" if error.filename else ""
        remedy = _FULL_DISK_ACCESS if sys.platform == "darwin" and error.errno == errno.EPERM else ""
        return f"{escape(str(error.strerror or error))}{where}.{remedy}"
    return str(error)


def _write_detector(path: str, shown: Contents) -> Callable[[Visit], None]:
    """Returns a function that refuses any part of the item which was written after it was read."""
    names, first_read = dict(shown.links[["inode", "links"]].tolist()), shown.readings[0].time

    def another_name_moved(status: os.stat_result) -> bool:
        # A file that is an item by itself may have had its other name renamed into the Trash.
        return status.st_ino in names and (
            names[status.st_ino] != status.st_nlink or not shown.totals.folders
        )

    def check(visit: Visit) -> None:
        status = visit.status
        # Nothing can set ctime back, but removing a file's other name also moves it.
        written = min(status.st_mtime, status.st_ctime) if another_name_moved(status) else status.st_ctime
        if written >= first_read:
            within = posixpath.join(path, *visit.path.split("/")[1:])
            if written >= read_at(shown.readings, within, first_read, whole=False):
                raise Changed(f"It has changed since the scan, in {quoted(visit.name)}.")

    return check


def _rename(parent_fd: int, name: str, new_name: str) -> bool:
    """Tries a rename, and says if it worked. A full disk or an overlay may still allow a deletion."""
    try:
        rename_exclusively(name, new_name, parent_fd)
    except OSError:
        return False
    return True


def _unlink(visit: Visit) -> None:
    (os.rmdir if stat.S_ISDIR(visit.status.st_mode) else os.unlink)(visit.name, dir_fd=visit.parent_fd)
