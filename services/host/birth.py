"""Reads when a file or folder was made."""

import ctypes
import os
import struct

# Python's `os.stat` has no birth time on Linux. The numbers are those of statx(2).
_statx = getattr(ctypes.CDLL(None), "statx", None)
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX = struct.Struct("=I76xqI164x")  # The mask, then the birth time's seconds and nanoseconds.


def birth_time(path: str, status: os.stat_result) -> int | None:
    """Returns nanoseconds since the epoch, given the path's `lstat`, or None if its file system keeps none.

    It is 0 for a file that came with a disk image, and never for one that was made since.
    """
    if born := int(getattr(status, "st_birthtime", 0) * 1e9):
        return born
    answer = ctypes.create_string_buffer(_STATX.size)
    if not _statx or _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    mask, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else None
