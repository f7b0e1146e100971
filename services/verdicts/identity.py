"""What tells a file or folder from another of the same name, and follows it through a rename."""

import ctypes
import os
import struct
from typing import NamedTuple

# Python's `os.stat` has no birth time on Linux. The numbers are those of statx(2).
_statx = getattr(ctypes.CDLL(None), "statx", None)
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX = struct.Struct("=I76xqI164x")  # The mask, then the birth time's seconds and nanoseconds.


class Identity(NamedTuple):
    """An inode number and a birth time. The number alone will not do, since ext4 reuses it at once."""

    inode: int
    born: int
    """The birth time, in nanoseconds since the epoch."""


def identity_of(path: str) -> Identity | None:
    """Returns a path's identity, or None if it is missing or its file system keeps no birth time.

    Those that keep none, such as FAT through FUSE, also number their inodes anew at each mount.
    """
    try:
        status = os.lstat(path)
    except OSError:
        return None
    born = int(getattr(status, "st_birthtime", 0) * 1e9) or _born_on_linux(path)
    return Identity(status.st_ino, born) if born is not None else None


def _born_on_linux(path: str) -> int | None:
    """Returns a birth time. It is 0 for a file that came with a disk image, which no later file's is."""
    answer = ctypes.create_string_buffer(_STATX.size)
    if not _statx or _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    mask, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else None
