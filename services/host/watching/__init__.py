"""Learns from the system which folders have changed: through inotify on Linux, and FSEvents on macOS."""

import sys

from elbowroom.native.mounts import Mount
from elbowroom.services.host.watching.watcher import FolderWatcher

# Another machine, or the kernel, changes these without a word.
_SHARED = ("virtiofs", "vboxsf", "prl_fs", "drvfs", "afs", "lustre", "gpfs", "gfs2", "ocfs2", "proc", "sysfs")


def start_watcher(root: str) -> FolderWatcher:
    """Returns a watcher for folders at or below `root`, with none added yet. Blocking. Raises `OSError`."""
    if sys.platform == "linux":
        from elbowroom.services.host.watching.inotify import InotifyWatcher

        return InotifyWatcher()
    from elbowroom.services.host.watching.fsevents import FsEventsWatcher

    return FsEventsWatcher(root)


def reports_changes(mount: Mount | None) -> bool:
    """Says whether all changes on a mount are reported. Those behind a server or FUSE are not."""
    return mount is None or not (
        mount.is_network or "fuse" in mount.file_system or mount.file_system in _SHARED
    )
