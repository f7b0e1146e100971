"""Watches folders on macOS, where one stream of events covers a whole tree."""

import os
import sys
from itertools import count

import anyio
from watchfiles import Change
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from elbowroom.services.host.watching.watcher import FolderWatcher

# The library gathers events on a thread of its own, and offers nothing to wait on.
_POLL_SECONDS = 0.3


class FsEventsWatcher(FolderWatcher):
    """This watcher has room for every folder. An event arrives a moment after its change."""

    def __init__(self, root: str) -> None:
        super().__init__()
        try:
            self._stream: RustNotify | None = RustNotify([root], False, False, 0, True, True)
        except WatchfilesRustInternalError as error:
            raise OSError(0, str(error)) from None
        self._numbers = count(1)
        self._watches: dict[str, int] = {}
        self._paths: dict[int, str] = {}

    def add(self, path: str) -> int | None:
        with self._lock:
            watch = self._watches[path] = next(self._numbers)
            self._paths[watch] = path
            return watch

    def remove(self, watch: int) -> None:
        with self._lock:
            self._watches.pop(self._paths.pop(watch, ""), None)

    def room(self, share: float = 1) -> int:
        return sys.maxsize

    async def wait(self) -> None:
        await anyio.sleep(_POLL_SECONDS)

    def close(self) -> None:
        with self._lock:
            if self._stream:
                self._stream.close()
            self._stream = None

    def _gather(self) -> None:
        try:
            events = self._stream.watch(1, 1, 1, None) if self._stream else ()
        except (OSError, WatchfilesRustInternalError):
            self._changes.lost = True
            return
        for change, path in events if isinstance(events, set) else ():
            folder, name = os.path.split(path)
            holder, own = self._watches.get(folder), self._watches.get(path)
            self._changes.folders.update(filter(None, (holder, own)))
            if holder and own and change != Change.modified:
                self._changes.replaced.add((holder, name))
