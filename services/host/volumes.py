"""The mounted file systems and their space, read so that a dead mount can hang nobody. Blocking."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

from elbowroom.native.mounts import Mount, read_mounts

if TYPE_CHECKING:
    from elbowroom.protocol.views.screen import ListedVolume

# A healthy server answers in milliseconds.
_TIMEOUT_SECONDS = 2.0

# These hold nothing that a user could remove: images that are always full, and an automounter's stand-in.
_WITHOUT_USER_DATA = ("squashfs", "erofs", "iso9660", "cd9660", "autofs", "devtmpfs", "devfs", "hugetlbfs")

# Below these are the kernel's own views, and the helper volumes that macOS shows through "/".
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/System/Volumes/")


class Space(NamedTuple):
    """A file system's bytes and inodes, as `df` and `df -i` give them."""

    total: int
    used: int
    free: int
    """What an ordinary user can still write."""
    inodes: int = 0
    """The number of inodes, or 0 where that is not fixed."""
    free_inodes: int = 0

    @property
    def reserved(self) -> int:
        """The bytes that are neither used nor free."""
        return max(0, self.total - self.used - self.free)


class MountedVolume(NamedTuple):
    """One file system, under its main mount point."""

    mount: Mount
    space: Space | str
    """Its space, or why that is unknown."""
    points: tuple[str, ...]
    """Every place where it is mounted."""


def read_space(path: str) -> Space:
    """Returns the space of the file system that holds a path. It hangs if that does; `spaces_of` does not."""
    figures = os.statvfs(path)
    total, free = figures.f_blocks * figures.f_frsize, figures.f_bavail * figures.f_frsize
    # The volumes of an APFS container draw on one pool, so all that is not free is in use by one of them.
    unused = free if sys.platform == "darwin" else figures.f_bfree * figures.f_frsize
    return Space(total, total - unused, free, figures.f_files, figures.f_ffree)


# A thread that waits on a dead mount cannot be ended. Later askers share it, so there is one for each path.
_probes: dict[str, Future[Space]] = {}
_probes_lock = threading.Lock()


def spaces_of(paths: Sequence[str]) -> list[Space | str]:
    """Returns the space at each folder, or why it is unknown. It waits two seconds at most in all."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    return [_await(probe, deadline) for probe in list(map(_probe, paths))]


def _probe(path: str) -> Future[Space]:
    with _probes_lock:
        if path not in _probes:
            _probes[path] = Future()
            threading.Thread(target=_answer, args=(path, _probes[path]), daemon=True).start()
        return _probes[path]


def _answer(path: str, probe: Future[Space]) -> None:
    try:
        probe.set_result(read_space(path))
    except OSError as error:
        probe.set_exception(error)
    finally:
        with _probes_lock:
            del _probes[path]


def _await(probe: Future[Space], deadline: float) -> Space | str:
    try:
        return probe.result(max(0, deadline - time.monotonic()))
    except OSError as error:  # `TimeoutError` is one.
        return error.strerror or "not answering"


def mounted_volumes() -> list[MountedVolume]:
    """Lists each file system that can hold a user's data, once however often it is mounted, by path."""
    by_device: dict[str, list[Mount]] = {}
    visible = {mount.point: mount for mount in read_mounts()}.values()  # A later mount covers an earlier.
    for mount in sorted(visible, key=lambda mount: (mount.source != "/", len(mount.point))):
        if mount.file_system not in _WITHOUT_USER_DATA and not mount.point.startswith(_SYSTEM_FOLDERS):
            by_device.setdefault(mount.device, []).append(mount)
    groups = sorted(by_device.values(), key=lambda mounts: mounts[0].point)
    spaces = spaces_of([mounts[0].point for mounts in groups])
    return [
        MountedVolume(mounts[0], space, tuple(mount.point for mount in mounts))
        for mounts, space in zip(groups, spaces, strict=True)
        if isinstance(space, str) or space.total
    ]


def volumes() -> "list[ListedVolume]":
    """Lists the volumes for the home screen: those that answer, and are folders on a disk or a server."""
    from elbowroom.protocol.views.screen import ListedVolume  # Late, since `elbowroom scan` has no views.

    return [
        ListedVolume(space.total, space.used, space.free, mount.point)
        for mount, space, _ in mounted_volumes()
        if isinstance(space, Space)
        and (mount.point == "/" or mount.file_system not in ("tmpfs", "overlay"))
        and os.path.isdir(mount.point)
    ]
