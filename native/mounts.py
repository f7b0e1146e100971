"""Reads where file systems are mounted, and finds the other paths that bind mounts give a folder."""

import os
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from elbowroom.protocol.paths import MACOS_DATA_VOLUME, contains_path

# Looking at a path on one of these can hang until its server answers.
_NETWORK_FILE_SYSTEMS = (
    "nfs",
    "cifs",
    "smb",
    "autofs",
    "9p",
    "ceph",
    "fuse.sshfs",
    "fuse.rclone",
    "fuse.gvfs",
    "afpfs",
    "webdav",
)

# These keep files on this machine. Any other type may be a pseudo or a network file system.
_LOCAL_FILE_SYSTEMS = frozenset(
    [
        *("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "bcachefs", "f2fs", "jfs", "reiserfs", "nilfs2"),
        *("apfs", "hfs", "hfsplus", "ufs", "vfat", "msdos", "exfat", "ntfs", "ntfs3", "fuseblk"),
        *("udf", "iso9660", "cd9660", "squashfs", "erofs", "tmpfs", "overlay"),
    ]
)

_OVERLAY_LAYER_OPTIONS = ("upperdir", "lowerdir", "lowerdir+")


class Mount(NamedTuple):
    """A mount is one row of the mount table."""

    device: str
    """This is the device number, as "major:minor". All mounts of one file system share it."""
    source: str
    """This is the folder that is mounted, as a path from the top of its file system."""
    point: str
    file_system: str = ""
    """This is the type, such as "ext4", or "" where it is unknown."""
    options: tuple[str, ...] = ()
    """These are the options of the file system itself, such as "subvol=/home"."""

    @property
    def is_local(self) -> bool:
        """Says whether it is known to keep files on this machine, so that touching it cannot hang."""
        return self.file_system in _LOCAL_FILE_SYSTEMS

    @property
    def is_network(self) -> bool:
        return self.file_system.startswith(_NETWORK_FILE_SYSTEMS)

    @property
    def overlay_layers(self) -> list[str]:
        """Lists an overlay's folders as they were given at mounting, so some may be relative."""
        settings = (option.partition("=") for option in self.options)
        lists = (paths for name, _, paths in settings if name in _OVERLAY_LAYER_OPTIONS)
        return [layer for paths in lists for layer in paths.split(":") if layer]


def read_mounts() -> list[Mount]:
    """Reads the mount table, in the order of mounting. It is empty where the system shows none."""
    if sys.platform == "darwin":
        return _read_macos_mounts()
    with suppress(FileNotFoundError), open("/proc/self/mountinfo", "rb") as table:
        return list(map(_parse_mount, table))
    return []


@lru_cache(maxsize=4096)  # The table is read many times for each request, and seldom changes.
def _parse_mount(line: bytes) -> Mount:
    row = line.rstrip(b"\n").split(b" ")
    device, source, point, file_system = map(_unescaped, (*row[2:5], row[-3]))
    return Mount(device, source, point, file_system, tuple(map(_unescaped, row[-1].split(b","))))


def _read_macos_mounts() -> list[Mount]:
    """Reads the table of macOS, and shows its system and data volumes as two mounts of one file system."""
    import psutil  # Imported late, since Linux does not need it.

    startup = [
        Mount("data", "/", "/", "apfs"),
        Mount("data", "/", MACOS_DATA_VOLUME, "apfs", ("dontbrowse",)),
    ]
    return startup + [
        Mount(row.device, "/", row.mountpoint, row.fstype, tuple(row.opts.split(",")))
        for row in psutil.disk_partitions(all=True)
        if row.mountpoint not in ("/", MACOS_DATA_VOLUME)
    ]


def mount_points() -> Iterator[str]:
    """Lists every mount point but "/", without touching any.

    Comparing device numbers instead would miss a bind mount, and can wake an automounter or hang.
    """
    return (mount.point for mount in read_mounts() if mount.point != "/")


def file_system_of(path: str) -> str | None:
    """Returns the type of the file system that holds a path, such as "ext4", or None if that is unknown."""
    # The device number would not do: each Btrfs subvolume has one that is not in the table.
    mount = mount_of(path, read_mounts())
    return mount.file_system if mount else None


def on_another_server(path: str, root: str, mounts: Sequence[Mount]) -> bool:
    """Says whether a path is on a network file system that the root is not on. It touches neither."""
    mount, root_mount = mount_of(path, mounts), mount_of(root, mounts)
    return bool(mount and root_mount and mount.is_network and mount.device != root_mount.device)


def mounted_elsewhere(path: str, mounts: Sequence[Mount]) -> list[str]:
    """Lists the other paths at which bind mounts show a real path, or a folder inside it."""
    if not (own := mount_of(path, mounts)):
        return []
    source = _rebased(path, own.point, own.source)
    others = []
    for mount in mounts:
        if mount.device != own.device or mount == own:
            continue
        if contains_path(mount.source, source):
            here, there = path, _rebased(source, mount.source, mount.point)
        elif contains_path(source, mount.source):
            here, there = _rebased(mount.source, source, path), mount.point
        else:
            continue
        with suppress(OSError):
            if here != there and os.path.samefile(here, there):  # A later mount can hide either.
                others.append(there)
    return others


def mount_of(path: str, mounts: Sequence[Mount]) -> Mount | None:
    """Finds the mount that holds a real path, without touching the path."""
    holding = (mount for mount in reversed(mounts) if contains_path(mount.point, path))
    return max(holding, key=lambda mount: len(mount.point), default=None)


def _rebased(path: str, old: str, new: str) -> str:
    return posixpath.normpath(posixpath.join(new, path[len(old) :].lstrip("/")))


def _unescaped(field: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), field))
