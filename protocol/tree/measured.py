"""Defines the immutable `Tree`: a `Walk` with each hard link counted once and its subtrees totalled."""

import os
import posixpath
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.protocol.tree.series import series_in_folder
from elbowroom.protocol.tree.small import SmallFiles
from elbowroom.protocol.tree.tables import ENTRY, OWNER, Column, Table, Walk, file_ids, rows_between
from elbowroom.protocol.tree.terms import BLOCK_BYTES, LARGE_FILE, UNKNOWN_OWNER, EntryKind, State

_SAME_FOR_SMALL_FILES = {"inode": 0, "device": 0, "links": 1, "kind": EntryKind.FILE, "owner": UNKNOWN_OWNER}


class Place(NamedTuple):
    """A place is a folder or, if `file` is given, the file of that number in the folder."""

    folder: int
    file: int | None = None


class _Links(NamedTuple):
    """These columns have a row for each file with several names."""

    payer: Column  # The entry that is charged for it: its first name in the tree's order.
    last_folder: Column
    all_seen: Column


@frozen(eq=False)
class Tree:
    """A tree holds columns, computed on first use, with a row for each folder. Folder 0 is the root.

    `own_*` columns cover a folder and its files. The others cover its whole subtree.
    """

    root: str
    walk: Walk

    def __len__(self) -> int:
        return len(self.walk.folders)

    # Shape

    @cached_property
    def parent(self) -> Column:
        return np.ascontiguousarray(self.walk.folders["parent"])

    @cached_property
    def end(self) -> Column:
        return np.ascontiguousarray(self.walk.folders["end"])

    def subtree(self, folder: int) -> slice:
        return slice(folder, int(self.end[folder]))

    def children(self, folder: int) -> Column:
        """Returns a folder's sub-folders, in order of name."""
        offsets: Column = (self.parent[self.subtree(folder)] == folder).nonzero()[0]
        return offsets + folder

    @cached_property
    def _top_folders(self) -> Column:
        """The root's sub-folders, among which every path is first sought."""
        return self.children(0)

    def state(self, folder: int) -> State:
        return State(int(self.walk.folders["state"][folder]))

    def lineage(self, folder: int) -> list[int]:
        """Lists the folders from the root down to `folder`."""
        line = [folder]
        while line[-1]:
            line.append(int(self.parent[line[-1]]))
        return line[::-1]

    def above(self, place: Place) -> list[Place]:
        """Lists the folders that hold a place, nearest first."""
        line = self.lineage(place.folder)
        return [Place(folder) for folder in reversed(line[:-1] if place.file is None else line)]

    def outermost(self, folders: Column) -> Column:
        """Returns those of these ascending folders that lie in none of the others."""
        covered_until = np.maximum.accumulate(self.end[folders])
        kept: Column = folders[folders >= np.concatenate(([0], covered_until))[:-1]]
        return kept

    def entries_in(self, folders: slice) -> slice:
        return _rows_in(self.walk.entries["folder"], folders)

    def entries_at(self, place: Place) -> slice:
        """Returns a file's own entry, which a small file lacks, or all those in a folder's subtree."""
        folder, file = place
        return self.entries_in(self.subtree(folder)) if file is None else slice(file, file + 1)

    def entries_of(self, place: Place) -> Table:
        """Returns a file's own row, or the entries in a folder's subtree."""
        if place.file is None or place.file < len(self.walk.entries):
            return self.walk.entries[self.entries_at(place)]
        apparent, written, _, extension, blocks, _ = self.small.rows[
            place.file - len(self.walk.entries)
        ].item()
        row = _SAME_FOR_SMALL_FILES | {"apparent": apparent, "written": written, "extension": extension}
        row |= {"bytes": blocks * BLOCK_BYTES, "folder": place.folder}
        return np.array([tuple(row[name] for name in ENTRY.names or ())], ENTRY)

    def type_rows_in(self, folders: slice) -> slice:
        return _rows_in(self.walk.types["folder"], folders)

    def total(self, own: Column) -> Column:
        """Returns the subtree sums of any per-folder column."""
        running = np.concatenate(([0], np.cumsum(own, dtype=np.int64)))
        totals: Column = running[self.end] - running[:-1]
        return totals

    # Files. They are numbered in one sequence: the entries, then the small files.

    @property
    def knows_every_file(self) -> bool:
        """Whether files under 1 MiB are known by name. Snapshots, imports and ssh scans only add them up."""
        return self.walk.small is not None

    @cached_property
    def small(self) -> SmallFiles:
        return self.walk.small or SmallFiles.none(len(self))

    def files_in(self, folders: slice) -> Column:
        """Returns the files in these folders, ascending, with every name of a hard-linked one."""
        rows, small = self.entries_in(folders), self.small.rows_in(folders)
        named = np.flatnonzero(self.walk.entries["kind"][rows] == EntryKind.FILE) + int(rows.start)
        first = len(self.walk.entries)
        return np.concatenate((named, np.arange(first + small.start, first + small.stop)))

    def counted_files_in(self, folders: slice) -> Column:
        """Returns the files that count in these folders' totals: a hard-linked one under its first name."""
        files = self.files_in(folders)
        named = files[: files.searchsorted(len(self.walk.entries))]
        return np.delete(files, np.flatnonzero(self.payers[named] != named))

    def column(self, name: str, files: Column) -> Column:
        """Returns one column of `ENTRY` for any files."""
        entries = self.walk.entries
        is_entry = files < len(entries)
        if is_entry.all():
            values: Column = entries[name][files]
            return values
        values = self._small_column(name, (files - len(entries)).clip(0)).astype(ENTRY[name])
        values[is_entry] = entries[name][files[is_entry]]
        return values

    def _small_column(self, name: str, rows: Column) -> Column:
        if name == "bytes":
            sizes: Column = self.small.rows["blocks"][rows] * np.int64(BLOCK_BYTES)
            return sizes
        if name == "folder":
            return self.small.folders_of(rows)
        if name in _SAME_FOR_SMALL_FILES:
            return np.full(len(rows), _SAME_FOR_SMALL_FILES[name])
        values: Column = self.small.rows[name][rows]
        return values

    def entry(self, file: int) -> np.void:
        row: np.void = self.entries_of(self.place_of_entry(file))[0]
        return row

    def is_plain_file(self, file: int) -> bool:
        """Says whether a file has one name, and is not known to be a symbolic link, a pipe or a device."""
        entries = self.walk.entries
        if file < len(entries):
            return bool(entries["kind"][file] == EntryKind.FILE and entries["links"][file] <= 1)
        return bool(self.small.rows["is_regular"][file - len(entries)])

    # Names

    def file_name(self, file: int) -> str:
        entries = len(self.walk.entries)
        if file < entries:
            return self.walk.entry_names[file]
        return os.fsdecode(self.small.names.raw(file - entries))

    def name(self, folder: int) -> str:
        return self.walk.folder_names[folder]

    def relative_path(self, folder: int, file: int | None = None) -> str:
        names = [self.name(step) for step in self.lineage(folder)[1:]]
        return "/".join(names if file is None else [*names, self.file_name(file)]) or "."

    def path(self, folder: int, file: int | None = None) -> str:
        if (folder, file) == (0, None):
            return self.root
        return posixpath.join(self.root, self.relative_path(folder, file))

    def place_of_entry(self, entry: int) -> Place:
        holders = self.walk.entries["folder"]
        is_entry = entry < len(holders)
        folder = holders[entry] if is_entry else self.small.folders_of(np.array([entry - len(holders)]))[0]
        return Place(int(folder), int(entry))

    def child(self, folder: int, name: str) -> Place | None:
        """Finds the sub-folder, entry or small file of exactly this name."""
        wanted = os.fsencode(name)
        children = self.children(folder) if folder else self._top_folders
        at = bisect_left(children, wanted, key=self.walk.folder_names.raw)
        if at < len(children) and self.walk.folder_names.raw(children[at]) == wanted:
            return Place(int(children[at]))
        rows = self.entries_in(slice(folder, folder + 1))
        kinds, names = self.walk.entries["kind"], self.walk.entry_names
        for kind in EntryKind:
            at = bisect_left(
                range(rows.stop), (kind, wanted), rows.start, key=lambda row: (kinds[row], names.raw(row))
            )
            if at < rows.stop and names.raw(at) == wanted:
                return Place(folder, at)
        rows = self.small.rows_in(slice(folder, folder + 1))
        at = bisect_left(range(rows.stop), wanted, rows.start, key=self.small.names.raw)
        found = at < rows.stop and self.small.names.raw(at) == wanted
        return Place(folder, len(kinds) + at) if found else None

    def find(self, path: str) -> Place | None:
        """Finds the place with exactly this absolute path. `places.resolve` reads paths that people type."""
        inside = self.root.rstrip("/") + "/"
        if not (path + "/").startswith(inside):
            return None
        place: Place | None = Place(0)
        for name in filter(None, path[len(inside) :].split("/")):
            place = self.child(place.folder, name) if place and place.file is None else None
        return place

    # Measures

    def size(self, place: Place) -> int:
        """Returns what a place adds to the totals, which is 0 for a hard link counted under another name."""
        if place.file is None:
            return int(self.bytes[place.folder])
        entry = self.entry(place.file)
        return int(entry["bytes"]) if entry["links"] <= 1 or place.file in self._links.payer else 0

    def last_write(self, place: Place) -> int:
        """Returns when a file, or the newest file in a folder, was written. It is 0 if that is unknown."""
        folder, file = place
        return int(self.newest[folder] if file is None else self.entry(file)["written"])

    @cached_property
    def payers(self) -> Column:
        """Returns, for each entry, the entry that is charged for its file. Most are their own."""
        entries = self.walk.entries
        payers, linked = np.arange(len(entries)), np.flatnonzero(entries["links"] > 1)
        _, first, files = np.unique(file_ids(entries)[linked], return_index=True, return_inverse=True)
        payers[linked] = linked[first][files]
        return payers

    @cached_property
    def own_bytes(self) -> Column:
        return self._with_links("bytes", self.walk.entries["bytes"][self._links.payer])

    @cached_property
    def own_apparent(self) -> Column:
        return self._with_links("apparent", self.walk.entries["apparent"][self._links.payer])

    @cached_property
    def own_files(self) -> Column:
        return self._with_links("files", 1)

    @cached_property
    def own_newest(self) -> Column:
        return np.ascontiguousarray(self.walk.folders["newest"])

    @cached_property
    def bytes(self) -> Column:
        return self.total(self.own_bytes)

    @cached_property
    def apparent(self) -> Column:
        return self.total(self.own_apparent)

    @cached_property
    def files(self) -> Column:
        return self.total(self.own_files)

    @cached_property
    def newest(self) -> Column:
        """Returns each subtree's last file write, or 0 if unknown. Folders' own times say too little."""
        bounds = np.column_stack((np.arange(len(self)), self.end))
        # In reverse, the stretches between one subtree's end and the next one's start are empty.
        newest: Column = np.maximum.reduceat(np.append(self.own_newest, 0), bounds[::-1].ravel())[-2::-2]
        return newest.copy()

    @cached_property
    def gaps(self) -> Column:
        """Counts each subtree's folders that were not fully listed. Any makes its figures a lower bound."""
        return self.total(self.walk.folders["state"] != State.LISTED)

    @cached_property
    def freed(self) -> Column:
        """Returns what removing each folder would free.

        A hard-linked file counts only if all its names go.
        """
        payers = self.walk.entries[self._links.payer[self._links.all_seen]]
        holders, last = payers["folder"].copy(), self._links.last_folder[self._links.all_seen]
        while (too_low := self.end[holders] <= last).any():
            holders[too_low] = self.parent[holders[too_low]]
        own = self.walk.folders["bytes"].copy()
        np.add.at(own, holders, payers["bytes"])
        return self.total(own)

    @cached_property
    def large_files(self) -> Column:
        """Returns the large files' entries, ascending. A hard-linked file appears under its first name."""
        entries = self.walk.entries
        counted = (entries["kind"] == EntryKind.FILE) & (entries["links"] <= 1)
        counted[self._links.payer] = True
        return np.flatnonzero(counted & (np.maximum(entries["bytes"], entries["apparent"]) >= LARGE_FILE))

    def large_files_in(self, folders: slice) -> Column:
        return self.large_files[_rows_in(self.large_files, self.entries_in(folders))]

    @cached_property
    def series(self) -> Column:
        """The entries that each stand for a series of rotated logs, ascending."""
        return np.flatnonzero(self.walk.entries["kind"] == EntryKind.SERIES)

    def series_in(self, folders: slice) -> Column:
        return self.series[_rows_in(self.series, self.entries_in(folders))]

    def is_series(self, place: Place) -> bool:
        kinds, file = self.walk.entries["kind"], place.file
        return file is not None and file < len(kinds) and bool(kinds[file] == EntryKind.SERIES)

    def series_length(self, series: Place) -> int:
        """How many files a series had when it was scanned."""
        return int(self.walk.entries["inode"][series.file])

    def members(self, place: Place) -> Column:
        """Returns the files of a series, in order of name. Any other place has none."""
        if place.file is None or not self.is_series(place):
            return np.zeros(0, np.intp)
        return self._series_members(place.folder)[0][place.file]

    def series_of(self, place: Place) -> Place | None:
        """The series that a file is part of. The log that is still written to is part of none."""
        series = None if place.file is None else self._series_members(place.folder)[1].get(place.file)
        return None if series is None else Place(place.folder, series)

    def apart_from_series(self, files: Column, series: Column) -> Column:
        """Returns these files, less the members of these series."""
        if not len(series):
            return files
        members = np.concatenate([self.members(self.place_of_entry(each)) for each in series.tolist()])
        return files[~np.isin(files, members, kind="table")]

    def _series_members(self, folder: int) -> tuple[dict[int, Column], dict[int, int]]:
        """Returns the files of each series in a folder, and the series of each such file."""
        if not len(series := self.series_in(slice(folder, folder + 1))):
            return {}, {}
        if folder not in self._members_by_folder:
            by_name = series_in_folder(self, folder)
            members = {each: by_name.get(self.file_name(each), series[:0]) for each in series.tolist()}
            wholes = {file: each for each, files in members.items() for file in files.tolist()}
            self._members_by_folder[folder] = members, wholes
        return self._members_by_folder[folder]

    @cached_property
    def _members_by_folder(self) -> dict[int, tuple[dict[int, Column], dict[int, int]]]:
        return {}

    def folders_in_state(self, state: State, folder: int = 0) -> Column:
        if state is not State.LISTED and not self.gaps[folder]:
            return np.zeros(0, np.intp)
        return np.flatnonzero(self.walk.folders["state"][self.subtree(folder)] == state) + folder

    def skipped(self, kind: EntryKind, folder: int = 0) -> Column:
        """Returns the entries for one kind of skipped place in a subtree."""
        rows = self.entries_in(self.subtree(folder))
        return np.flatnonzero(self.walk.entries["kind"][rows] == kind) + int(rows.start)

    def types_in(self, folders: slice) -> tuple[Column, Column]:
        """Returns bytes and file counts, each indexed like `walk.extensions`."""
        return self._all_types if folders == self.subtree(0) else self._add_up_types(folders)

    @cached_property
    def _all_types(self) -> tuple[Column, Column]:
        return self._add_up_types(self.subtree(0))

    def _add_up_types(self, folders: slice) -> tuple[Column, Column]:
        payers = self._links.payer[_rows_in(self._links.payer, self.entries_in(folders))]
        linked = self.walk.entries[payers]
        plain = self.walk.types[self.type_rows_in(folders)]
        sizes, counts = np.zeros((2, len(self.walk.extensions)), np.int64)
        for rows, files in ((plain, plain["files"].astype(np.int64)), (linked, 1)):
            if len(rows):
                extensions = rows["extension"].astype(np.intp)
                np.add.at(sizes, extensions, rows["bytes"].copy())
                np.add.at(counts, extensions, files)
        return sizes, counts

    def owners_in(self, folders: slice) -> Table:
        """Returns `OWNER` rows that add up to all the bytes and files in these folders."""
        others = self.walk.owners[_rows_in(self.walk.owners["folder"], folders)]
        payers = self._links.payer[_rows_in(self._links.payer, self.entries_in(folders))]
        own, linked = np.zeros(folders.stop - folders.start, OWNER), np.ones(len(payers), OWNER)
        own["folder"] = np.arange(folders.start, folders.stop)
        for column in ("bytes", "files", "owner"):
            own[column] = self.walk.folders[column][folders]
        for measure in ("bytes", "files"):
            np.subtract.at(own[measure], others["folder"] - folders.start, others[measure])
        for column in ("bytes", "folder", "owner"):
            linked[column] = self.walk.entries[column][payers]
        return np.concatenate((own, others, linked))

    @cached_property
    def _links(self) -> _Links:
        entries = self.walk.entries
        linked = np.flatnonzero(entries["links"] > 1)
        ids = file_ids(entries)
        by_file = linked[np.argsort(ids[linked], kind="stable")]
        _, first, seen = np.unique(ids[by_file], return_index=True, return_counts=True)
        in_tree_order = np.argsort(by_file[first])
        first, seen = first[in_tree_order], seen[in_tree_order]
        payer = by_file[first]
        return _Links(payer, entries["folder"][by_file[first + seen - 1]], seen >= entries["links"][payer])

    def _with_links(self, measure: str, amounts: Column | int) -> Column:
        own = self.walk.folders[measure].astype(np.int64)
        np.add.at(own, self.walk.entries["folder"][self._links.payer], amounts)
        return own


def _rows_in(ascending: Column, span: slice) -> slice:
    return rows_between(ascending, span.start, span.stop)
