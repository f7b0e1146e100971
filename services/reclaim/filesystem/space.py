"""Free space as the file systems report it, before and after a batch. Blocking."""

import os
import posixpath
import shutil
from contextlib import suppress

from elbowroom.native import btrfs
from elbowroom.native.mounts import file_system_of, mount_of, read_mounts
from elbowroom.protocol.views.removal import FreeSpace


class FreeSpaceMeter:
    """Measures the change in free space on each file system that a batch touches."""

    def __init__(self) -> None:
        self._before: dict[str, int] = {}

    def watch(self, path: str) -> None:
        """Notes the free space around a path that is about to be touched, once for each file system."""
        volume = _volume_of(posixpath.dirname(path))
        if volume not in self._before:
            with suppress(OSError):
                self._before[volume] = _free_bytes(volume)

    def read(self) -> tuple[FreeSpace, ...]:
        """Measures each watched file system again, and leaves out any that cannot be measured."""
        spaces = []
        for volume, before in self._before.items():
            with suppress(OSError):
                spaces.append(FreeSpace(volume, before, _free_bytes(volume)))
        return tuple(spaces)


def _free_bytes(volume: str) -> int:
    if file_system_of(volume) == "btrfs":
        with suppress(OSError):
            btrfs.commit(volume)
    return shutil.disk_usage(volume).free


def _volume_of(folder: str) -> str:
    """Returns where a folder's file system is mounted. All subvolumes of a Btrfs share its free space."""
    mounts = read_mounts()
    if (own := mount_of(folder, mounts)) and own.file_system == "btrfs":
        same = (mount for mount in mounts if mount.device == own.device)
        return next((mount for mount in same if mount_of(mount.point, mounts) == mount), own).point
    while not os.path.ismount(folder):
        folder = posixpath.dirname(folder)
    return folder
