"""Works out the room that copies take on the disk, where hard links and clones take none of their own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elbowroom.protocol.tree.terms import allocated_bytes
from elbowroom.services.duplicates.files import ListedEntry, Lister, Listing
from elbowroom.services.host.extents import extents_of
from elbowroom.services.host.shared_blocks import distinct_bytes, span_bytes, span_fields

# Clones differ by a few blocks of bookkeeping. Less than this share of a copy is no waste.
_NEGLIGIBLE = 1 / 100


class FileBlocks(NamedTuple):
    """The room that one name of a file stands for."""

    inode: tuple[int, int]
    links: int
    private: int
    """The bytes that no clone shares."""
    spans: Sequence[int]
    """The `span_fields` of the blocks that a clone or a snapshot holds too."""


def blocks_of(listing: Listing, lister: Lister) -> list[FileBlocks]:
    """Returns the blocks of each file. Where files can be clones, this asks the file system."""
    return [_blocks(file, lister.sharing_volume(file)) for file in listing.files]


def wasted_by(copies: Sequence[Sequence[FileBlocks]]) -> int:
    """Returns what removing all copies but one frees. A file that has a name elsewhere frees nothing."""
    names = Counter(file.inode for copy in copies for file in copy)
    removable = [[file for file in copy if names[file.inode] >= file.links] for copy in copies]
    kept = min(map(_footprint, removable))
    wasted = _footprint(file for copy in removable for file in copy) - kept
    return wasted if wasted > _NEGLIGIBLE * kept else 0


def freed_alone(copy: Sequence[FileBlocks]) -> int:
    """Returns what removing one copy frees while all else stays."""
    names = Counter(file.inode for file in copy)
    return sum({file.inode: file.private for file in copy if names[file.inode] >= file.links}.values())


def is_mostly_shared(copy: Sequence[FileBlocks]) -> bool:
    return 2 * freed_alone(copy) < _footprint(copy)


def _blocks(file: ListedEntry, volume: int | None) -> FileBlocks:
    status, taken = file.status, allocated_bytes(file.status)
    spans = [] if volume is None else span_fields(extents_of(file.path) or (), 0, taken, volume)
    return FileBlocks((status.st_dev, status.st_ino), status.st_nlink, taken - span_bytes(spans), spans)


def _footprint(files: Iterable[FileBlocks]) -> int:
    """Returns the bytes that these files take together, with each block counted once."""
    distinct = {file.inode: file for file in files}.values()
    shared = [field for file in distinct for field in file.spans]
    return sum(file.private for file in distinct) + distinct_bytes(shared)
