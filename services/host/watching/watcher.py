"""Defines what a watcher of folders offers on every system."""

import threading
from abc import ABC, abstractmethod

from attrs import Factory, define, evolve


@define
class Changes:
    """What has happened in watched folders, each of which is given by the number of its watch."""

    folders: set[int] = Factory(set)
    """The folders in which something was made, written, moved or deleted, or whose own status changed."""
    replaced: set[tuple[int, str]] = Factory(set)
    """The names at which a sub-folder came or went. A watch at or below one may now be on another path."""
    lost: bool = False
    """Whether events were dropped, so that anything may have changed. The watcher should be replaced."""
    remounted: bool = False
    """Whether something was mounted or unmounted, anywhere."""


class FolderWatcher(ABC):
    """A watcher reports changes directly in the folders that were added. Any thread may call it.

    Add a folder before reading it, and its ancestors too: a move is reported only to the folder above.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._changes = Changes()

    @abstractmethod
    def add(self, path: str) -> int | None:
        """Returns the new watch's number, or None if there is no room or the folder cannot be watched."""

    @abstractmethod
    def remove(self, watch: int) -> None: ...

    @abstractmethod
    def room(self, share: float = 1) -> int:
        """Returns how many more folders fit in this share of the allowance that all watchers draw on."""

    def pending(self) -> Changes:
        """Takes the system's events, lest its queue overflow, and returns a copy of all so far."""
        with self._lock:
            self._gather()
            changes = self._changes
            return evolve(changes, folders=set(changes.folders), replaced=set(changes.replaced))

    def drain(self) -> Changes:
        """Returns and forgets all that has gathered. On Linux that is every change before the call."""
        with self._lock:
            self._gather()
            changes, self._changes = self._changes, Changes()
            changes.remounted = self._was_remounted()
            return changes

    @abstractmethod
    async def wait(self) -> None:
        """Waits until the system may have events. The wait must be cancelled before `close`."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _gather(self) -> None:
        """Adds the system's events to `_changes`. The caller holds the lock."""

    def _was_remounted(self) -> bool:
        return False
