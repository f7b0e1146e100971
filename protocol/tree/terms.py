"""Defines a walk's small types apart from its tables, so that a walk can start before numpy has loaded."""

import os
from enum import IntEnum
from typing import Literal, NamedTuple

# Every tree knows the files from this size by name. A disk holds at most a million of them per terabyte.
LARGE_FILE = 1024 * 1024

# `stat` counts the room that a file takes in this unit on every system.
BLOCK_BYTES = 512

# No user has this id: POSIX keeps -1 to mean "no owner given".
UNKNOWN_OWNER = 2**32 - 1

FileKind = Literal["installers", "disk_images", "archives", "logs", "dumps", "partial_downloads", "media"]


def allocated_bytes(status: os.stat_result) -> int:
    """Returns the room that a file takes on disk."""
    return status.st_blocks * BLOCK_BYTES


class State(IntEnum):
    """A state says how much of a folder's listing is known."""

    LISTED = 0
    UNREADABLE = 1
    PENDING = 2


class EntryKind(IntEnum):
    """What an entry stands for: a file, a series of files, or a place that the scan did not enter."""

    FILE = 0
    EXCLUDED = 1
    MOUNT = 2
    SERIES = 3
    """Stands for a folder's rotated logs of one name, which its totals already count. No walker adds it."""
    SNAPSHOT = 4
    """This is a Btrfs snapshot, which shares its data with its origin."""
    REPEAT = 5
    """This is a mount or a subvolume that the tree counts at another path."""


SKIPPED_KINDS = (EntryKind.EXCLUDED, EntryKind.MOUNT, EntryKind.SNAPSHOT, EntryKind.REPEAT)
"""An entry of one of these kinds is a place that the scan did not enter."""


class Progress(NamedTuple):
    """The totals that a running walk has reached."""

    files: int = 0
    folders: int = 0
    bytes: int = 0
