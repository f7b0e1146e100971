"""Holds what a walker found, as flat tables. Only a few files need a full row, an entry.

Folders are in pre-order with children sorted by name, so a subtree is the slice `[folder:end]`, and
the other tables are sorted by folder. Files with several hard links are in `entries` alone: which
name they are counted under is for `Tree` to settle.
"""

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from elbowroom.protocol.tree.small import SmallFiles

Column = NDArray[Any]
Table = NDArray[np.void]

# Sizes are a folder's own: itself and its files. A time of 0 is unknown.
# Only a walk of this machine sets `holds_symlinks`, for the links to be read when they are needed.
FOLDER = np.dtype(
    [
        ("bytes", "i8"),
        ("apparent", "i8"),
        ("newest", "i8"),
        ("files", "u4"),
        ("parent", "i4"),
        ("end", "i4"),
        ("state", "u1"),
        ("holds_symlinks", "u1"),
        ("owner", "u4"),
    ]
)
TYPE = np.dtype([("bytes", "i8"), ("files", "u4"), ("folder", "i4"), ("extension", "i4")])

# A row totals the files in a folder that belong to another user than the folder does. Most folders have none.
OWNER = np.dtype([("bytes", "i8"), ("files", "u4"), ("folder", "i4"), ("owner", "u4")])

# Large, notable and hard-linked files, and skipped places; by kind, then name, within a folder.
# `device` is 0 unless `links` is above 1, and so is `inode` in a walk with no small files. Device numbers can
# change at each boot, so those of two scans cannot be compared.
# A series has no inode, and keeps its number of files in that column.
ENTRY = np.dtype(
    [
        ("bytes", "i8"),
        ("apparent", "i8"),
        ("written", "i8"),
        ("inode", "u8"),
        ("device", "u4"),
        ("links", "u4"),
        ("folder", "i4"),
        ("extension", "i4"),
        ("kind", "u1"),
        ("owner", "u4"),
    ]
)


@frozen
class Names:
    """Many file names, packed in one string, each ended by a NUL."""

    packed: bytes

    @classmethod
    def of(cls, names: Iterable[bytes]) -> "Names":
        return cls(b"\0".join([*names, b""]))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return os.fsdecode(self.raw(number))

    def raw(self, number: int) -> bytes:
        return self.packed[self._starts[number] : self._starts[number + 1] - 1]

    def between(self, start: int, stop: int) -> bytes:
        return self.packed[self._starts[start] : self._starts[stop]]

    def pieces(self, start: int, stop: int) -> Iterator[bytes]:
        """Yields packed names a few thousand at a time, since a search of one piece holds up every client."""
        return (self.between(at, min(at + 4096, stop)) for at in range(start, stop, 4096))

    def split(self) -> list[bytes]:
        return self.packed.split(b"\0")[:-1]

    def sketches(self) -> Column:
        """Returns a cheap hash of each name, from its length and its ends."""
        letters, starts = np.frombuffer(self.packed, np.uint8), self._starts
        sketches: Column = (np.diff(starts) * 251 + letters[starts[:-1]]) * 251 + letters[starts[1:] - 2]
        return sketches.astype(np.uint16)

    def raws(self, numbers: Column) -> list[bytes]:
        spans = map(slice, self._starts[numbers].tolist(), (self._starts[numbers + 1] - 1).tolist())
        return list(map(self.packed.__getitem__, spans))

    def decoded(self, numbers: Column) -> list[str]:
        """Returns many names in one pass, which is several times quicker than one by one."""
        return os.fsdecode(Names.of(self.raws(numbers)).packed).split("\0")[:-1]

    def numbers_of(self, expression: bytes) -> Column:
        """The numbers of the names that fit a regular expression as a whole."""
        pattern = b"\0(?:%b)(?=\0)" % expression
        starts = [match.start() for match in re.finditer(pattern, b"\0" + self.packed)]
        return np.searchsorted(self._starts, starts)

    def inserted(self, numbers: Sequence[int], names: Sequence[bytes]) -> "Names":
        """Returns a copy with each of `names` put before the name at its number. The numbers ascend."""
        bounds = [0, *self._starts[list(numbers)].tolist(), len(self.packed)]
        added = [*(name + b"\0" for name in names), b""]
        pieces = (self.packed[start:end] for start, end in pairwise(bounds))
        return Names(b"".join(piece + name for piece, name in zip(pieces, added, strict=True)))

    def spliced(self, start: int, stop: int, middle: "Names") -> "Names":
        return Names(self.packed[: self._starts[start]] + middle.packed + self.packed[self._starts[stop] :])

    @cached_property
    def _starts(self) -> Column:
        return np.concatenate(([0], np.flatnonzero(np.frombuffer(self.packed, np.uint8) == 0) + 1))


def fold(name: str) -> str:
    """Returns one spelling for names that differ in case, or in how their accents are encoded."""
    return unicodedata.normalize("NFC", name).lower()


@frozen(eq=False)
class Walk:
    """A walk holds the tables and names that a walker found."""

    folders: Table
    folder_names: Names
    types: Table
    extensions: Names
    """Extensions are sorted, in lower case and without the dot. The first is "", for files with none."""
    entries: Table
    entry_names: Names
    owners: Table
    small: SmallFiles | None = None
    """The files that have no entry. Only the daemon's walks of this machine keep them; others add them up."""

    @property
    def nbytes(self) -> int:
        tables = sum(table.nbytes for table in (self.folders, self.types, self.entries, self.owners))
        names = len(self.folder_names.packed) + len(self.entry_names.packed)
        return tables + names + (self.small.nbytes if self.small else 0)

    @classmethod
    def assemble(
        cls,
        folders: Table,
        folder_names: Names,
        types: Table,
        extensions: Sequence[bytes],
        entries: Table,
        entry_names: Names,
        owners: Table,
        small: SmallFiles | None,
    ) -> "Walk":
        """Takes over tables whose `extensions` may be repeated, unused or out of order."""
        used = np.zeros(len(extensions), bool)
        used[types["extension"]] = used[entries["extension"]] = True
        kept = sorted({b"", *(extensions[number] for number in np.flatnonzero(used).tolist())})
        numbers = {extension: number for number, extension in enumerate(kept)}
        renumbered = np.array([numbers.get(extension, 0) for extension in extensions], np.int32)
        for table in (types, entries, *([small.rows] if small else [])):
            table["extension"] = renumbered[table["extension"]]
        return cls(folders, folder_names, types, Names.of(kept), entries, entry_names, owners, small)

    def with_entries(self, rows: Table, names: Sequence[bytes]) -> "Walk":
        """Returns a walk with further entries for what it has already counted."""
        folders, kinds = self.entries["folder"], self.entries["kind"]

        def key(entry: int) -> tuple[int, int, bytes]:
            return folders[entry], kinds[entry], self.entry_names.raw(entry)

        keys = list(zip(rows["folder"].tolist(), rows["kind"].tolist(), names, strict=True))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        before = [bisect_left(range(len(self.entries)), keys[row], key=key) for row in order]
        entries = np.insert(self.entries, before, rows[order])
        entry_names = self.entry_names.inserted(before, [names[row] for row in order])
        return evolve(self, entries=entries, entry_names=entry_names)

    def without_entries(self, dropped: Column) -> "Walk":
        if not len(dropped):
            return self
        kept = np.delete(np.arange(len(self.entries)), dropped)
        return evolve(self, entries=self.entries[kept], entry_names=Names.of(self.entry_names.raws(kept)))


def rows_between(ascending: Column, start: int, stop: int) -> slice:
    """Finds the rows whose values are from `start` and below `stop`."""
    # Not searchsorted, which would first copy a table's column.
    return slice(bisect_left(ascending, start), bisect_left(ascending, stop))


def spans_devices(entries: Table) -> bool:
    """Says whether the hard-linked files among these entries lie on more than one device."""
    devices = entries["device"][entries["links"] > 1]
    return bool((devices != devices[:1]).any())


def file_ids(entries: Table) -> Column:
    """Returns a number for each hard-linked entry, equal for the names of one file.

    An inode number identifies a file only on its own device. The numbers of two calls cannot be compared.
    """
    if not spans_devices(entries):
        return entries["inode"]
    _, inodes = np.unique(entries["inode"], return_inverse=True)
    ids: Column = entries["device"].astype(np.int64) * len(entries) + inodes
    return ids


def outward_links(entries: Table) -> Table:
    """Returns one row for each hard-linked file that has a name outside these entries, in order of inode."""
    files, all_names_seen = _linked_files(entries)
    return files[~all_names_seen]


def enclosed_links(entries: Table) -> Table:
    """Returns one row for each hard-linked file that has all its names among these entries."""
    files, all_names_seen = _linked_files(entries)
    return files[all_names_seen]


def _linked_files(entries: Table) -> tuple[Table, Column]:
    linked = entries[entries["links"] > 1]
    _, first, seen = np.unique(file_ids(linked), return_index=True, return_counts=True)
    return linked[first], seen >= linked["links"][first]
