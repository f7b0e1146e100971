"""Digests all that is in a folder, so that any later change shows. It reads no file's content. Blocking."""

import operator
import os
import stat
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from xxhash import xxh3_64_intdigest


class Stamp(NamedTuple):
    """Sums of hashes, with a term for each file or folder.

    A part's stamp can be subtracted from the whole's, which is how a mark survives our own removal in it.
    """

    entries: int = 0
    layout: int = 0
    """Covers each path and inode, and each file's length and modification time."""
    unlinked: int = 0
    """Covers the paths of the files that have no other name."""
    changes: int = 0
    """Covers those files' change times, which show a write even if its date was set back."""

    def without(self, part: "Stamp") -> "Stamp":
        return Stamp(*map(operator.sub, self, part))

    def matches(self, other: "Stamp") -> bool:
        """Says whether nothing changed. A hard link that came or went elsewhere moves a change time too."""
        return self.layout == other.layout and (
            self.changes == other.changes or self.unlinked != other.unlinked
        )


def stamp_of(path: str, skipped: Container[str]) -> Stamp | None:
    """Returns the stamp of a file or folder, apart from the `skipped` paths, or None if it is not there."""
    entries = layout = unlinked = changes = 0
    for each, status in _walk(path, skipped):
        name = xxh3_64_intdigest(os.fsencode(each))
        entries += 1
        if stat.S_ISDIR(status.st_mode):
            layout += xxh3_64_intdigest(b"%d" % status.st_ino, name)
            continue
        layout += xxh3_64_intdigest(b"%d %d %d" % (status.st_ino, status.st_size, status.st_mtime_ns), name)
        if status.st_nlink == 1:
            unlinked += name
            changes += xxh3_64_intdigest(b"%d" % status.st_ctime_ns, name)
    return Stamp(entries, layout, unlinked, changes) if entries else None


def _walk(top: str, skipped: Container[str]) -> Iterator[tuple[str, os.stat_result]]:
    waiting = [top]
    while waiting:
        path = waiting.pop()
        try:
            status = os.lstat(path)
        except OSError:
            continue
        yield path, status
        if stat.S_ISDIR(status.st_mode):
            with suppress(OSError), os.scandir(path) as listing:
                waiting += (entry.path for entry in listing if entry.path not in skipped)
