"""Defines what a watcher of folders offers on every system."""

from typing import Protocol

from attrs import Factory, define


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


class FolderWatcher(Protocol):
    """A watcher reports changes directly in the folders that were added. Any thread may call it.

    Add a folder before reading it, and its ancestors too: a move is reported only to the folder above.
    """

    def add(self, path: str) -> int | None:
        """Returns the new watch's number, or None if there is no room or the folder cannot be watched."""

    def remove(self, watch: int) -> None: ...

    def room(self, share: float = 1) -> int:
        """Returns how many more folders fit in this share of the allowance that all watchers draw on."""

    def pending(self) -> Changes:
        """Takes the system's events, lest its queue overflow, and returns a copy of all so far."""

    def drain(self) -> Changes:
        """Returns and forgets all that has gathered. On Linux that is every change before the call."""

    async def wait(self) -> None:
        """Waits until the system may have events. The wait must be cancelled before `close`."""

    def close(self) -> None: ...
