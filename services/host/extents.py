"""Asks where a file's blocks lie, and which of them another file or a snapshot holds too. Blocking.

No content is read, and nothing is flushed. On Linux the call is FIEMAP, which `filefrag -v` also uses.
"""

import fcntl
import os
import stat
import struct
import sys
from typing import NamedTuple

from elbowroom.services.host.clones import read_sharing

# The file systems on which files can share blocks, and the system says so.
SHARING_FILE_SYSTEMS = ("btrfs", "xfs", "bcachefs", "ocfs2", "apfs")

# These are from <linux/fiemap.h>.
_FS_IOC_FIEMAP = 0xC020660B
_HEADER = struct.Struct("=QQIII4x")
_RECORD = struct.Struct("=QQQ16xI12x")
_LAST = 0x1
_UNKNOWN = 0x2
_DELAYED = 0x4
_ENCODED = 0x8
_INLINE = 0x200
_SHARED = 0x2000

_RECORDS_PER_CALL = 256

# Multiplying by this, as a fraction of 2**64, spreads neighbouring numbers as far apart as can be.
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class Extent(NamedTuple):
    """A run of a file's bytes that lie together on the disk."""

    logical: int
    """The offset in the file."""
    physical: int
    """The address in the file system, which means nothing on another one."""
    length: int
    flags: int

    @property
    def shared(self) -> bool:
        """Whether something else holds these blocks too. An extent without an address never does."""
        return bool(self.flags & _SHARED) and not self.flags & (_UNKNOWN | _INLINE)

    @property
    def delayed(self) -> bool:
        """Whether the bytes are still in memory, with no place on the disk yet."""
        return bool(self.flags & _DELAYED)

    @property
    def compressed(self) -> bool:
        """Whether `length` is that of the bytes before compression, and so more than they take."""
        return bool(self.flags & _ENCODED)


def read_extents(descriptor: int) -> list[Extent] | None:
    """Returns an open file's extents in order, or None where the system does not tell them."""
    if sys.platform != "linux":
        return None
    extents: list[Extent] = []
    while not extents or not extents[-1].flags & _LAST:
        start = extents[-1].logical + extents[-1].length if extents else 0
        buffer = bytearray(_HEADER.size + _RECORDS_PER_CALL * _RECORD.size)
        _HEADER.pack_into(buffer, 0, start, 2**63 - 1 - start, 0, 0, _RECORDS_PER_CALL)
        try:
            fcntl.ioctl(descriptor, _FS_IOC_FIEMAP, buffer)
        except OSError:
            return None
        _, _, _, count, _ = _HEADER.unpack_from(buffer)
        if not count:
            break
        records = buffer[_HEADER.size : _HEADER.size + count * _RECORD.size]
        extents += map(Extent._make, _RECORD.iter_unpack(records))
    return extents


def extents_of(path: str, parent_fd: int | None = None) -> list[Extent] | None:
    """Returns the extents of the regular file at a path, or None if they cannot be known."""
    try:
        # Opening a device or a FIFO can have effects, and the path may have changed since it was scanned.
        if not stat.S_ISREG(os.lstat(path, dir_fd=parent_fd).st_mode):
            return None
        if sys.platform == "darwin":
            return _shared_as_extents(path, parent_fd)
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent_fd)
    except OSError:
        return None
    try:
        return read_extents(descriptor)
    finally:
        os.close(descriptor)


def _shared_as_extents(path: str, parent_fd: int | None) -> list[Extent] | None:
    """APFS tells how much is shared but not where, so the address is made up: the same for exact clones."""
    if (sharing := read_sharing(path, parent_fd)) is None:
        return None
    address = sharing.content_id * _GOLDEN_RATIO % 2**64 // 4
    return [Extent(0, address, sharing.bytes, _SHARED | _LAST)] if sharing.bytes else []
