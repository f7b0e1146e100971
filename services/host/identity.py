"""What tells a file or folder from another of the same name, and follows it through a rename."""

import os
from typing import NamedTuple

from elbowroom.services.host.birth import birth_time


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
    born = birth_time(path, status)
    return Identity(status.st_ino, born) if born is not None else None
