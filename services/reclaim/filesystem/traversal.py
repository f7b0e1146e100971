"""Walks folders by file descriptors, so that no link is followed and no path is too long. Blocking."""

import os
import posixpath
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from elbowroom.native.btrfs import is_subvolume_of
from elbowroom.native.mounts import read_mounts
from elbowroom.protocol.errors import Refusal

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW

MOUNTED = "Another file system is mounted in it, or on the way to it."


class Visit(NamedTuple):
    """One file or folder that `descend` has reached."""

    parent_fd: int | None
    """A descriptor of the entry's folder, valid until the next visit. Without it, `name` is absolute."""
    name: str
    status: os.stat_result
    path: str
    """The entry's path, relative to the folder in which the walk began."""


@contextmanager
def open_parent(root: str, path: str) -> Iterator[int]:
    """Opens the folder that holds `path`. Refuses if a link or a mount lies between it and the root.

    A subvolume of the root's own Btrfs may lie between them.
    """
    if os.path.realpath(path) != path:
        raise Refusal("It, or a folder above it, is now a link.")
    current = os.open(root, _FOLDER)
    try:
        device, folder = os.fstat(current).st_dev, root
        for name in os.path.relpath(path, root).split("/")[:-1]:
            status = os.stat(name, dir_fd=current, follow_symlinks=False)
            folder = posixpath.join(folder, name)
            if status.st_dev != device and not is_subvolume_of(folder, root, read_mounts()):
                raise Refusal(MOUNTED)
            device = status.st_dev
            current = _step(current, name, status)
        yield current
    finally:
        os.close(current)


def descend(
    parent_fd: int | None, name: str, *, unlock: bool = False, on_enter: Callable[[Visit], None] | None = None
) -> Iterator[Visit]:
    """Yields `name` and all below it, each folder after its contents. Refuses at another file system.

    With no `parent_fd`, `name` is an absolute path, and the folder that holds it is never opened: macOS lets
    no program list the Trash without Full Disk Access. `unlock` makes folders writable, since Go's module
    cache is read-only. `on_enter` is called with each folder below `name` before anything in it is touched,
    and may raise to end the walk.
    """
    holder = os.stat(posixpath.dirname(name) if parent_fd is None else parent_fd)
    current = None if parent_fd is None else os.dup(parent_fd)
    levels = [("", holder, [name])]  # Each folder's path, its status, and the names to come.
    device = holder.st_dev
    try:
        while levels[-1][2] or len(levels) > 1:
            if not levels[-1][2]:
                path, status, _ = levels.pop()
                if parent_fd is None and len(levels) == 1:
                    yield Visit(None, path, status, path)
                    return
                current = _step(current, "..", levels[-1][1])
                yield Visit(current, posixpath.basename(path), status, path)
                continue
            name = levels[-1][2].pop()
            path = f"{levels[-1][0]}/{name}" if len(levels) > 1 else name
            status = os.stat(name, dir_fd=current, follow_symlinks=False)
            # In an overlay, a file has the device of its layer. A mounted file cannot be unlinked anyway.
            if not stat.S_ISDIR(status.st_mode):
                yield Visit(current, name, status, path)
                continue
            if status.st_dev != device:
                raise Refusal(MOUNTED)
            if on_enter and len(levels) > 1:
                on_enter(Visit(current, name, status, path))
            current = _step(current, name, status)
            if unlock and not status.st_mode & stat.S_IWUSR:
                os.fchmod(current, status.st_mode | stat.S_IWUSR)
            levels.append((path, status, os.listdir(current)))
    finally:
        if current is not None:
            os.close(current)


def _step(current: int | None, name: str, expected: os.stat_result) -> int:
    """Opens a child or the parent of the folder `current`, and closes `current`."""
    following = os.open(name, _FOLDER, dir_fd=current)
    if not os.path.samestat(os.fstat(following), expected):
        os.close(following)
        raise Refusal("A folder was moved while it was being read.")
    if current is not None:
        os.close(current)
    return following
