"""Asks macOS how much of a file a clone or a snapshot holds too. Blocking. The file is not opened."""

import ctypes
import os
import struct
from functools import cache
from typing import Any, NamedTuple

# These are from <sys/attr.h> and <fcntl.h>.
_RETURNED_ATTRS = 0x80000000
_ALLOCSIZE = 0x4
_PRIVATESIZE = 0x8
_CLONEID = 0x100
_NOFOLLOW = 0x1
_ATTR_CMN_EXTENDED = 0x20
_AT_FDCWD = -2

_WANTED = (_RETURNED_ATTRS, 0, 0, _ALLOCSIZE, _PRIVATESIZE | _CLONEID)
_REQUEST = struct.pack("=HH5I", len(_WANTED), 0, *_WANTED)
_REPLY = struct.Struct("=I5IqqQ")


class Sharing(NamedTuple):
    """The bytes that deleting a file would not free. Files with the same `content_id` are exact clones."""

    bytes: int
    content_id: int


def read_sharing(path: str, parent_fd: int | None = None) -> Sharing | None:
    """Returns None where the volume does not tell, as any but APFS does not."""
    reply = ctypes.create_string_buffer(_REPLY.size)
    folder = _AT_FDCWD if parent_fd is None else parent_fd
    size, options = ctypes.c_size_t(_REPLY.size), ctypes.c_ulong(_NOFOLLOW | _ATTR_CMN_EXTENDED)
    if _system().getattrlistat(folder, os.fsencode(path), _REQUEST, reply, size, options) != 0:
        return None
    _, *returned, allocated, private, content_id = _REPLY.unpack(reply.raw)
    if tuple(returned[-2:]) != _WANTED[-2:] or private < 0:
        return None
    return Sharing(max(0, allocated - private), content_id)


@cache
def _system() -> Any:
    return ctypes.CDLL(None)
