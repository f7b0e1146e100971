"""Reads the metadata of many files at once, in C where that was built."""

import os
import struct

# A file's inode, size, time of writing and time of change. All are 0 for a file that cannot be reached.
STAMP = struct.Struct("=4Q")


def read_plain_stamps(folder: int, paths: bytes, /) -> bytes:
    """Returns a `STAMP` for each of `paths`, which end in NULs and start from the open `folder`."""
    return b"".join([_stamp_of(folder, path) for path in paths.split(b"\0")[:-1]])


def _stamp_of(folder: int, path: bytes) -> bytes:
    try:
        status = os.lstat(path, dir_fd=folder)
    except OSError:
        return bytes(STAMP.size)
    return STAMP.pack(status.st_ino, status.st_size, status.st_mtime_ns % 2**64, status.st_ctime_ns % 2**64)


try:
    from elbowroom.native._stamps import read_stamps as read_stamps
except ImportError:
    read_stamps = read_plain_stamps
