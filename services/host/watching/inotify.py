"""Watches folders on Linux."""

import select
from contextlib import suppress

import anyio
from inotify_simple import INotify, flags  # type: ignore[import-untyped]

from elbowroom.services.host.watching import allowance
from elbowroom.services.host.watching.watcher import FolderWatcher

# IN_MASK_CREATE. A folder that was moved is refused a second watch, which would share the first's number.
_ONLY_NEW = 0x10000000
_CAME_OR_WENT = int(flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO)
# What is written through a memory map raises no event until the file is closed.
_WRITTEN = int(flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE)
_MASK = _CAME_OR_WENT | _WRITTEN | _ONLY_NEW | int(flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
_ENDED, _OVERFLOWED, _OF_A_FOLDER = int(flags.IGNORED), int(flags.Q_OVERFLOW), int(flags.ISDIR)


class InotifyWatcher(FolderWatcher):
    """This watcher has one inotify instance, and takes its watches from the process's allowance."""

    def __init__(self) -> None:
        super().__init__()
        self._allowance = allowance.SHARED
        self._inotify = INotify(nonblocking=True)
        self._mount_table = open("/proc/self/mountinfo", "rb")  # noqa: SIM115
        self._remounts = select.poll()
        self._remounts.register(self._mount_table, select.POLLPRI)
        self._held = 0

    def add(self, path: str) -> int | None:
        with self._lock, suppress(OSError):
            if not self._inotify.closed and self._allowance.room() > 0:
                watch: int = self._inotify.add_watch(path, _MASK)
                self._count(1)
                return watch
        return None

    def remove(self, watch: int) -> None:
        with self._lock, suppress(OSError):  # It has ended already if its folder was deleted.
            if not self._inotify.closed:
                self._inotify.rm_watch(watch)
                self._gather()

    def room(self, share: float = 1) -> int:
        return self._allowance.room(share)

    async def wait(self) -> None:
        await anyio.wait_readable(self._inotify)

    def close(self) -> None:
        with self._lock:
            self._inotify.close()
            self._mount_table.close()
            self._count(-self._held)

    def _gather(self) -> None:
        changes = self._changes
        for watch, mask, _, name in () if self._inotify.closed else self._inotify.read(timeout=0):
            if mask & _ENDED:
                self._count(-1)
            elif mask & _OVERFLOWED:
                changes.lost = True
            else:
                changes.folders.add(watch)
                if mask & _OF_A_FOLDER and mask & _CAME_OR_WENT:
                    changes.replaced.add((watch, name))

    def _was_remounted(self) -> bool:
        return not self._inotify.closed and bool(self._remounts.poll(0))

    def _count(self, watches: int) -> None:
        self._held += watches
        self._allowance.take(watches)
