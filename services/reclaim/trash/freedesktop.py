"""The Trash folders of https://specifications.freedesktop.org/trash/latest/, and their records. Blocking."""

import itertools
import logging
import os
import posixpath
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from attrs import frozen

from elbowroom.native.mounts import mount_of, mount_points, read_mounts
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import escape
from elbowroom.services.host.environment import environment
from elbowroom.services.reclaim.filesystem.renaming import rename_exclusively
from elbowroom.services.reclaim.trash import sizes

log = logging.getLogger(__name__)

DATE_FORMAT = "%Y-%m-%dT%H:%M:%S"
_SUFFIX = ".trashinfo"
# Leaves room, in a name of 255 bytes, for a number and the suffix.
_LONGEST_NAME = 230


@frozen
class TrashInfo:
    """What a `.trashinfo` file says of one item."""

    path: str
    """Where the item was: absolute, or relative to the folder that `TrashFolder.top` names."""
    date: str
    """When it was trashed, in local time."""


@frozen
class TrashFolder:
    """One Trash: a folder that holds `files` and `info`."""

    path: str
    top: str
    """The folder at which relative paths in its records start."""

    def records(self) -> Iterator[tuple[str, TrashInfo]]:
        """Yields the location and the record of each item. The item itself may be missing."""
        with suppress(OSError):
            for name in os.listdir(f"{self.path}/info"):
                location = f"{self.path}/files/{name.removesuffix(_SUFFIX)}"
                if name.endswith(_SUFFIX) and (info := read_info(location)):
                    yield location, info


def put(parent_fd: int, path: str) -> tuple[str, str]:
    """Moves `path`, in the folder `parent_fd`, to its drive's Trash. Returns its location and date."""
    trash, name = _prepared_trash(path), posixpath.basename(path)
    if contains_path(path, trash.path):
        raise Refusal("The Trash itself lies in it.")
    # Left to itself, `strftime` reads a coarser clock, which can be a second behind the journal's time.
    date = date_of(time.time())
    return add_item(trash, path, date, name, parent_fd), date


def date_of(moment: float) -> str:
    """Writes a time as a record holds it: local, and in whole seconds."""
    return time.strftime(DATE_FORMAT, time.localtime(moment))


def add_item(trash: TrashFolder, path: str, date: str, source: str, parent_fd: int) -> str:
    """Records an item that came from `path`, and renames `source` into a Trash. Returns its location."""
    recorded = path if trash == _home_trash() else posixpath.relpath(path, trash.top)
    record = f"[Trash Info]\nPath={quote(os.fsencode(recorded))}\nDeletionDate={date}\n"
    names = _names_for(posixpath.basename(path))
    while True:
        location = f"{trash.path}/files/{next(names)}"
        with suppress(FileExistsError):
            # Creating the record is what reserves the name against other programs.
            descriptor = os.open(_info_path(location), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                with open(descriptor, "w", encoding="ascii") as file:
                    file.write(record)
                    file.flush()
                    os.fsync(descriptor)
                rename_exclusively(source, location, parent_fd)
            except OSError:
                os.unlink(_info_path(location))
                raise
            return location


def listed_trash(path: str, location: str) -> TrashFolder | None:
    """Prepares the Trash that file managers list for `path`, unless its item at `location` is in one.

    They look in the home Trash and at the top of each mount, but not at the top of an unmounted subvolume.
    """
    mounts, home = read_mounts(), _home_trash()
    mount = mount_of(path, mounts)
    if mount is None or mount.file_system != "btrfs":
        return None
    listed = [home] if mount == mount_of(home.path, mounts) else _drive_trashes(mount.point)
    if any(contains_path(trash.path, location) for trash in (home, *_drive_trashes(mount.point))):
        return None
    return _first_usable(listed)


def read_info(location: str) -> TrashInfo | None:
    """Returns the record of the item at `location`, unless it is missing or unreadable."""
    try:
        lines = Path(_info_path(location)).read_bytes().splitlines()
        # Of a repeated key, the first counts.
        values = dict(line.split(b"=", 1) for line in reversed(lines) if b"=" in line)
        return TrashInfo(os.fsdecode(unquote_to_bytes(values[b"Path"])), os.fsdecode(values[b"DeletionDate"]))
    except (OSError, KeyError):
        return None


def remove_info(location: str) -> None:
    Path(_info_path(location)).unlink(missing_ok=True)
    sizes.forget_size(location)


def record_size(location: str, size: int) -> None:
    sizes.record_size(location, size, _info_path(location))


def warning_for(folder: str) -> str | None:
    """Says that the drive of a folder has a `.Trash` which fails the specification's checks."""
    top = _top_of(folder)
    is_used = sys.platform != "darwin" and top != _top_of(_home_trash().path)
    return _why_unsafe(posixpath.join(top, ".Trash")) if is_used else None


def require_trusted(location: str) -> None:
    """Refuses to take an item from a `.Trash` that now fails the checks: anyone may have changed it."""
    shared = Path(location).parents[2]
    if shared.name == ".Trash" and (why := _why_unsafe(str(shared))):
        raise Refusal(why)


def trash_folders(path: str) -> list[TrashFolder]:
    """Returns the Trash folders in which an item from `path` may lie. They need not exist."""
    mount = mount_of(path, read_mounts())
    tops = dict.fromkeys([_top_of(posixpath.dirname(path)), *([mount.point] if mount else [])])
    return [_home_trash(), *(trash for top in tops for trash in _drive_trashes(top))]


def _prepared_trash(path: str) -> TrashFolder:
    """Prepares the Trash that a rename can reach from `path`. A copy would need room, and not be exact."""
    home, top = _home_trash(), _top_of(posixpath.dirname(path))
    return _first_usable([home] if top == _top_of(home.path) else _drive_trashes(top))


def _first_usable(trashes: list[TrashFolder]) -> TrashFolder:
    *preferred, last = trashes
    for trash in preferred:
        with suppress(Refusal):
            return _prepare(trash)
    return _prepare(last)


def _prepare(trash: TrashFolder) -> TrashFolder:
    problem = f"The Trash at {escape(trash.path)} cannot be used"
    try:
        for folder in (trash.path, f"{trash.path}/files", f"{trash.path}/info"):
            with suppress(FileExistsError):
                os.makedirs(folder, 0o700)
            status = os.lstat(folder)
            if not stat.S_ISDIR(status.st_mode):
                raise Refusal(f"{problem}: {escape(folder)} is not a folder.")
            # A drive without owners, such as FAT, gives all its files the owner of its top folder.
            if status.st_uid not in (os.getuid(), os.stat(trash.top).st_uid):
                raise Refusal(f"{problem}: it belongs to another user.")
    except OSError as error:
        raise Refusal(f"{problem}: {error.strerror}.") from error
    return trash


def _home_trash() -> TrashFolder:
    chosen = environment().get("XDG_DATA_HOME", "")
    data = chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/share")
    return TrashFolder(os.path.realpath(f"{data}/Trash"), os.path.realpath(data))


def _drive_trashes(top: str) -> list[TrashFolder]:
    """Returns a drive's Trash folders, best first: `.Trash/UID` if that is safe, then `.Trash-UID`."""
    own = TrashFolder(posixpath.join(top, f".Trash-{os.getuid()}"), top)
    shared = posixpath.join(top, ".Trash")
    if why := _why_unsafe(shared):
        _report(why)
    return [own] if why or not os.path.isdir(shared) else [TrashFolder(f"{shared}/{os.getuid()}", top), own]


def _why_unsafe(shared: str) -> str | None:
    """Says why a drive's `.Trash`, which all its users share, must not be used."""
    try:
        mode = os.lstat(shared).st_mode
    except OSError:
        return None
    if stat.S_ISDIR(mode) and mode & stat.S_ISVTX:
        return None
    faults = {stat.S_IFLNK: "is a symbolic link", stat.S_IFDIR: "lacks the sticky bit (chmod +t)"}
    fault = faults.get(stat.S_IFMT(mode), "is not a folder")
    return f"{escape(shared)} {fault}, so it is not used as a Trash. Tell the drive's administrator."


@lru_cache(maxsize=64)
def _report(fault: str) -> None:
    """Logs a fault once, and not for each item of a batch."""
    log.warning("%s", fault)


def _top_of(path: str) -> str:
    """Finds the nearest mount point. Only the table shows a bind mount, and only `ismount` a subvolume."""
    mounts = set(mount_points())
    while path != "/" and path not in mounts and not os.path.ismount(path):
        path = posixpath.dirname(path)
    return path


def _names_for(name: str) -> Iterator[str]:
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[:-1]
    stem, extension = posixpath.splitext(name)
    # Counting on would try a thousand names for the thousandth `node_modules`.
    numbers = itertools.chain(range(2, 10), (10 + secrets.randbelow(10**6) for _ in itertools.count()))
    return itertools.chain([name], (f"{stem}.{number}{extension}" for number in numbers))


def _info_path(location: str) -> str:
    files, name = posixpath.split(location)
    return f"{posixpath.dirname(files)}/info/{name}{_SUFFIX}"
