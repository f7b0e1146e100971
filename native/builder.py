"""Makes a `Walk` from folders and files that arrive one at a time, from any source."""

import os
import re
import struct
import threading
from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from elbowroom.protocol.tree.small import SMALL, CompressedNames, SmallFiles
from elbowroom.protocol.tree.tables import ENTRY, FOLDER, OWNER, TYPE, Column, Names, Table, Walk
from elbowroom.protocol.tree.terms import BLOCK_BYTES, LARGE_FILE, UNKNOWN_OWNER, EntryKind, Progress, State

# What follows a dot and is longer than this is part of a name, not a type.
_MAX_EXTENSION = 16
_TRAILING_NUMBERS = re.compile(rb"(?:[.-]\d+)+\Z")

_TYPE_ROW = struct.Struct("=qIii")
_ENTRY_ROW = struct.Struct("=qqqQIIiiBI")
_SMALL_ROW = struct.Struct("=IIIiHB")
_FOUR_BYTES = 2**32


def extension_of(name: bytes) -> bytes:
    """A name's type. Numbers at its end are a version or a date: `libz.so.1.3` is a `so`."""
    stem, _, extension = _TRAILING_NUMBERS.sub(b"", name).rpartition(b".")
    return extension.lower() if stem and len(extension) <= _MAX_EXTENSION else b""


class BatchRules(NamedTuple):
    """These rules tell C code which files it may add up on a builder's behalf, and under which types."""

    large: int
    notable: frozenset[bytes]
    patterns: bytes
    """Each is two bytes, the lengths of its start and its end, followed by those two texts."""
    extensions: dict[bytes, int]
    """These are the builder's own numbers, to which the C code adds."""


class BatchPlace(NamedTuple):
    """This is the folder in which a batch starts, and the number that the batch's first new folder gets."""

    folder: int
    owner: int
    next_folder: int


class Batch(NamedTuple):
    """A batch is many folders and files that C code has added up."""

    folders: bytes
    """Each row has 64 bits for each column of `FOLDER` but `end`. The first adds to the starting folder."""
    folder_names: list[bytes]
    types: bytes
    """These are rows of `TYPE`."""
    single_files: list[tuple[int, bytes, int, int, int, int]]
    """These are not added up, since they may be kept by name or have another owner than their folder."""


class WalkBuilder:
    """A builder collects folders and files, in any order so long as a folder precedes its contents.

    One thread adds them, and any thread may `build`.
    """

    def __init__(
        self, notable: Iterable[str] = (), large: int = LARGE_FILE, keeps_small: bool = False
    ) -> None:
        self.cancelled = False
        """This is set when whoever is adding should stop."""
        self._notable = frozenset(map(os.fsencode, notable))
        patterns = [name.split(b"*", 1) for name in self._notable if b"*" in name]
        either = b"|".join(re.escape(start) + b".*" + re.escape(end) for start, end in patterns)
        self._fits_pattern = re.compile(either, re.DOTALL).fullmatch
        self._large = large
        self._lock = threading.Lock()
        self._folders = {column: array("q") for column in FOLDER.names or () if column != "end"}
        self._folder_names: list[bytes] = []
        self._types = bytearray()
        self._extensions = {b"": 0}
        self._other_owners: dict[tuple[int, int], list[int]] = {}  # Bytes and files, by folder and owner.
        self._entries = bytearray()
        self._entry_names: list[bytes] = []
        self._keeps_small = keeps_small
        self._small = bytearray()
        self._small_names: list[bytes] = []
        self._small_folders = array("q")
        # A run of files in one folder is added up here before it reaches the tables.
        self._tallied_folder = 0
        self._tallies: dict[int, list[int]] = {}
        self._files_seen = self._bytes_seen = 0
        # A pattern that is cut to fit matches more names, which `add_file` then rules out.
        ends = ((start[:255], end[-255:]) for start, end in patterns)
        packed = b"".join(bytes((len(start), len(end))) + start + end for start, end in ends)
        self.batch_rules = BatchRules(large, self._notable, packed, self._extensions)

    def add_folder(
        self,
        parent: int,
        name: bytes,
        size: int = 0,
        apparent: int = 0,
        state: State = State.LISTED,
        owner: int = UNKNOWN_OWNER,
    ) -> int:
        """Returns the folder's number. The first is the root, with parent -1 and an empty name."""
        with self._lock:
            for column, value in zip(
                self._folders.values(), (size, apparent, 0, 0, parent, state, False, owner), strict=True
            ):
                column.append(value)
            self._folder_names.append(name)
            self._bytes_seen += size
            return len(self._folder_names) - 1

    def set_state(self, folder: int, state: State) -> None:
        self._folders["state"][folder] = state

    def note_symlink(self, folder: int) -> None:
        self._folders["holds_symlinks"][folder] = True

    def add_file(
        self,
        folder: int,
        name: bytes,
        size: int,
        apparent: int,
        written: int,
        inode: int = 0,
        links: int = 1,
        device: int = 0,
        owner: int = UNKNOWN_OWNER,
        is_regular: bool = True,
    ) -> None:
        with self._lock:
            extension = self._extensions.setdefault(extension_of(name), len(self._extensions))
            self._files_seen += 1
            if written > self._folders["newest"][folder]:
                self._folders["newest"][folder] = written
            if links > 1:
                self._add_entry(
                    name,
                    size,
                    apparent,
                    max(written, 0),
                    inode,
                    device % _FOUR_BYTES,  # macOS gives it a sign.
                    links,
                    folder,
                    extension,
                    EntryKind.FILE,
                    owner,
                )
                self._bytes_seen += size // links
                return
            fits_small_row = max(size, apparent) < self._large and written < _FOUR_BYTES
            if not fits_small_row or name in self._notable or self._fits_pattern(name):
                facts = (size, apparent, max(written, 0), inode if self._keeps_small else 0, 0, 1)
                self._add_entry(name, *facts, folder, extension, EntryKind.FILE, owner)
            elif self._keeps_small:
                self._small += _SMALL_ROW.pack(
                    apparent, max(written, 0), inode % _FOUR_BYTES, extension, size // BLOCK_BYTES, is_regular
                )
                self._small_names.append(name)
                self._small_folders.append(folder)
            if folder != self._tallied_folder:
                self._flush_tallies()
                self._tallied_folder = folder
            tally = self._tallies.setdefault(extension, [0, 0])
            tally[0] += size
            tally[1] += 1
            if owner != self._folders["owner"][folder]:
                tally = self._other_owners.setdefault((folder, owner), [0, 0])
                tally[0] += size
                tally[1] += 1
            self._folders["apparent"][folder] += apparent
            self._bytes_seen += size

    def batch_place(self, folder: int) -> BatchPlace:
        return BatchPlace(folder, self._folders["owner"][folder], len(self._folder_names))

    def add_batch(self, folder: int, batch: Batch) -> list[int]:
        """Adds a batch that starts in `folder`. Returns the folders that it left pending, outermost first."""
        rows = np.frombuffer(batch.folders, np.int64).reshape(-1, len(self._folders))
        columns = dict(zip(self._folders, rows.T, strict=True))
        types = np.frombuffer(batch.types, TYPE)
        with self._lock:
            first = len(self._folder_names)
            self._folders["apparent"][folder] += columns["apparent"][0]
            self._folders["newest"][folder] = max(self._folders["newest"][folder], columns["newest"][0])
            for name, values in columns.items():
                self._folders[name].frombytes(values[1:].tobytes())
            self._folder_names += batch.folder_names
            self._types += batch.types
            self._files_seen += int(types["files"].sum())
            self._bytes_seen += int(types["bytes"].sum() + columns["bytes"].sum())
        for parent, file_name, size, apparent, written, owner in batch.single_files:
            self.add_file(parent, file_name, size, apparent, written, owner=owner)
        return [first + row for row in np.flatnonzero(columns["state"][1:] == int(State.PENDING)).tolist()]

    def skip(self, folder: int, name: bytes, why: EntryKind) -> None:
        with self._lock:
            self._add_entry(name, 0, 0, 0, 0, 0, 0, folder, 0, why, UNKNOWN_OWNER)

    def progress(self) -> Progress:
        return Progress(self._files_seen, len(self._folder_names), self._bytes_seen)

    def build(self) -> Walk:
        with self._lock:
            self._flush_tallies()
            names, entry_names = self._folder_names.copy(), self._entry_names.copy()
            extensions = list(self._extensions)
            types = np.frombuffer(self._types.copy(), TYPE)
            entries = np.frombuffer(self._entries.copy(), ENTRY)
            small, small_names = np.frombuffer(self._small.copy(), SMALL), self._small_names.copy()
            small_folders = np.array(self._small_folders)
            owners = np.array([(*tally, *key) for key, tally in self._other_owners.items()], OWNER)
            folders = np.zeros(len(names), FOLDER)
            for column, values in self._folders.items():
                folders[column] = values
        if not names:
            names, folders = (
                [b""],
                np.array([(0, 0, 0, 0, -1, 0, State.PENDING, False, UNKNOWN_OWNER)], FOLDER),
            )

        position, sizes = _preorder(folders["parent"], names)
        folders["end"] = position + sizes
        folders["parent"][1:] = position[folders["parent"][1:]]
        order = np.argsort(position)
        folders = folders[order]
        for table in (types, entries, owners):
            table["folder"] = position[table["folder"]]
        types = _merged(types)
        for measure in ("bytes", "files"):
            np.add.at(folders[measure], types["folder"], types[measure])
        by_name = entry_order(entries, entry_names)
        return Walk.assemble(
            folders,
            Names.of(map(names.__getitem__, order.tolist())),
            types,
            extensions,
            entries[by_name],
            Names.of(map(entry_names.__getitem__, by_name.tolist())),
            owners[np.argsort(owners["folder"], kind="stable")],
            _small_files(small, small_names, position[small_folders], len(folders))
            if self._keeps_small
            else None,
        )

    def _add_entry(self, name: bytes, *row: int) -> None:
        self._entries += _ENTRY_ROW.pack(*row)
        self._entry_names.append(name)

    def _flush_tallies(self) -> None:
        for extension, (size, files) in self._tallies.items():
            self._types += _TYPE_ROW.pack(size, files, self._tallied_folder, extension)
        self._tallies.clear()


class BuildingWalker:
    """This `TreeWalker` runs `fill` on a thread. What `fill` raises, `result` raises."""

    def __init__(self, name: str, builder: WalkBuilder, fill: Callable[[WalkBuilder], None]) -> None:
        self.name = name
        self._builder = builder
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(fill,), daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def progress(self) -> Progress:
        return self._builder.progress()

    def cancel(self) -> None:
        self._builder.cancelled = True

    def result(self) -> Walk:
        if self._error:
            raise self._error
        return self._builder.build()

    def _run(self, fill: Callable[[WalkBuilder], None]) -> None:
        try:
            fill(self._builder)
        except Exception as error:
            self._error = error


def _small_files(rows: Table, names: list[bytes], holders: Column, folders: int) -> SmallFiles:
    order = _order(holders, names)
    packed = Names.of(map(names.__getitem__, order.tolist())).packed
    return SmallFiles(
        rows[order], CompressedNames.of(packed), np.bincount(holders, minlength=folders).astype("u4")
    )


def entry_order(entries: Table, names: list[bytes]) -> Column:
    """Returns the order that a walk's entries must have: by folder, then by kind, then by name."""
    return _order(entries["folder"].astype(np.int64) << 8 | entries["kind"], names)


def _order(groups: Column, names: list[bytes]) -> Column:
    """Returns the order by group, then by name.

    numpy sorts by each name's first bytes, which leaves Python the ties. It sorts one run of those at a time,
    since one sort of millions would stall every other thread.
    """
    first_bytes = np.array(names, "S8").view(">u8").astype(np.uint64)
    order = np.lexsort((first_bytes, groups))
    tied = (np.diff(groups[order]) == 0) & (np.diff(first_bytes[order]) == 0)
    edges = np.flatnonzero(np.diff(tied, prepend=False, append=False))
    for first, last in edges.reshape(-1, 2).tolist():
        order[first : last + 1] = sorted(order[first : last + 1].tolist(), key=names.__getitem__)
    return order


def _preorder(parents: Column, names: list[bytes]) -> tuple[Column, Column]:
    """Returns each folder's position in pre-order, and how many folders its subtree holds."""
    parent_of = parents.tolist()
    counts = [1] * len(names)
    for folder in range(len(names) - 1, 0, -1):
        counts[parent_of[folder]] += counts[folder]
    sizes = np.array(counts)

    # A folder comes one after its parent, and after the subtrees of its earlier siblings.
    by_parent = _order(parents, names)
    before = np.cumsum(sizes[by_parent]) - sizes[by_parent]
    first_sibling = np.searchsorted(parents[by_parent], parents[by_parent])
    offsets = np.empty_like(sizes)
    offsets[by_parent] = before - before[first_sibling]

    # Each round doubles the number of ancestors whose offsets a position includes.
    position, ancestors = offsets + 1, np.maximum(parents, 0)
    position[0] = 0
    while ancestors.any():
        position, ancestors = position + position[ancestors], ancestors[ancestors]
    return position, sizes


def _merged(types: Table) -> Table:
    """Merges type rows into one for each folder and extension, in order of folder."""
    keys = types["folder"].astype(np.int64) << 32 | types["extension"]
    _, first, rows = np.unique(keys, return_index=True, return_inverse=True)
    merged = types[first]
    for measure in ("bytes", "files"):
        totals = np.zeros(len(merged), np.int64)
        np.add.at(totals, rows, types[measure].astype(np.int64))
        merged[measure] = totals
    return merged
