"""Compares two trees of one root, and chooses the folders that best explain the difference."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import LARGE_FILE, SKIPPED_KINDS, EntryKind, State
from elbowroom.services.disk.history.links import Shift, shifts

_MOST_NOISE = 16 * 2**20


class Part(Enum):
    """A part says how much of a folder a change covers."""

    OWN_FILES = auto()  # The files directly in a folder that both trees have.
    REST = auto()  # All beneath such a folder that no other change accounts for.
    NEW = auto()
    GONE = auto()


class ChangeType(StrEnum):
    """A change type is the word that a reply uses for a change."""

    GROWN = "grown"
    SHRUNK = "shrunk"
    NEW = "new"
    GONE = "gone"
    # What one of the scans did not look at has not changed for that.
    NEWLY_COUNTED = "newly counted"
    NOT_COUNTED_NOW = "not counted now"


ONE_SIDED = (ChangeType.NEWLY_COUNTED, ChangeType.NOT_COUNTED_NOW)


class Change(NamedTuple):
    """A change is a difference in bytes at one folder.

    `folder` is a number in the earlier tree if the folder is gone, and otherwise in the later tree.
    """

    amount: int
    part: Part
    folder: int


def counterparts(before: Tree, after: Tree, top: int = 0) -> Column:
    """Returns, for each folder of `after`, the folder with the same path in `before`, or -1.

    The root of `after` is the folder `top` of `before`.
    """
    if before.walk.folder_names == after.walk.folder_names and np.array_equal(before.parent, after.parent):
        return np.arange(len(after))
    # Not dict(zip()), which would hold the interpreter's lock throughout.
    unclaimed = {key: folder for folder, key in enumerate(_parents_and_names(before, top), top + 1)}
    found = [top]
    for parent, name in _parents_and_names(after):
        # Each is claimed once: an export can give two siblings one name.
        found.append(unclaimed.pop((found[parent], name), -1))
    return np.array(found)


def drift_within_noise(before: Tree, after: Tree, drift: int) -> int | None:
    """Returns `drift` plus the bytes that changed between two trees, or None if that is more than noise."""
    earlier = counterparts(before, after)
    were = np.where(earlier >= 0, before.own_bytes[earlier], 0)
    drift += int(np.abs(after.own_bytes - were).sum() + before.bytes[0] - were.sum())
    is_noise = drift <= min(after.bytes[0] // 1000, _MOST_NOISE) and before.gaps[0] == after.gaps[0]
    return drift if is_noise else None


def _parents_and_names(tree: Tree, top: int = 0) -> "zip[tuple[int, bytes]]":
    start, stop = top + 1, int(tree.end[top])
    names = tree.walk.folder_names.between(start, stop).split(b"\0")[:-1]
    return zip(tree.parent[start:stop].tolist(), names, strict=True)


def large_files(tree: Tree, folder: int) -> dict[str, int]:
    """Returns the sizes of the large files directly in a folder, by name."""
    files = tree.large_files_in(slice(folder, folder + 1)).tolist()
    return {tree.walk.entry_names[file]: int(tree.walk.entries["bytes"][file]) for file in files}


class _UnscannedPlaces:
    """Knows which places a scan skipped or could not read."""

    def __init__(self, tree: Tree) -> None:
        self.unread: Column = tree.walk.folders["state"] != State.LISTED
        entries, names = tree.walk.entries, tree.walk.entry_names
        skipped = np.flatnonzero(np.isin(entries["kind"], SKIPPED_KINDS)).tolist()
        self._skipped = {(int(entries["folder"][entry]), names[entry]) for entry in skipped}

    def contains(self, parent: int, name: str) -> bool:
        return bool(self.unread[parent]) or (int(parent), name) in self._skipped


class Comparison:
    """A comparison holds the differences between two trees.

    Each byte of difference is in one folder's own files, or in one outermost new or gone folder. A
    hard-linked file is compared as if the earlier scan had charged it where the later one does.
    """

    def __init__(self, before: Tree, after: Tree, counterparts: Column) -> None:
        self.before, self.after, self.counterparts = before, after, counterparts
        kept = counterparts >= 0
        successors = np.full(len(before), -1)
        successors[counterparts[kept]] = np.flatnonzero(kept)
        self.successors = successors
        """For each folder of `before`, the same folder in `after`, or -1."""

        self._new = after.outermost(np.flatnonzero(~kept))
        self._gone = before.outermost(np.flatnonzero(successors < 0))
        self._shifts: dict[int, list[Shift]] = defaultdict(list)  # By the folders of `after` that they touch.
        stayed, arrived = before.own_bytes.copy(), np.zeros(len(after), np.int64)
        for shift in shifts(before, after, counterparts, successors):
            stayed[shift.source.folder] -= shift.bytes
            arrived[shift.target.folder] += shift.bytes
            for folder in {int(successors[shift.source.folder]), shift.target.folder}:
                self._shifts[folder].append(shift)
        self.earlier_own: Column = np.where(kept, stayed[counterparts], 0) + arrived
        """The earlier size of the files directly in each folder of `after`."""
        self.stayed: Column = before.total(stayed)
        """The size of each subtree of `before`, less what is now charged to another name."""
        self._arrived = after.total(arrived)
        self._own = np.where(kept, after.own_bytes - self.earlier_own, 0)
        self._unscanned_before, self._unscanned_after = _UnscannedPlaces(before), _UnscannedPlaces(after)

    @cached_property
    def net(self) -> Column:
        """The growth of each subtree of `after`."""
        stayed = np.where(self.counterparts >= 0, self.stayed[self.counterparts], 0)
        net: Column = self.after.bytes - self._arrived - stayed
        return net

    def earlier_large_files(self, folder: int) -> dict[str, int]:
        """Returns the earlier sizes of the large files directly in a folder of `after`, by name."""
        earlier, shifted = int(self.counterparts[folder]), self._shifts.get(folder, ())
        files = large_files(self.before, earlier) if earlier >= 0 else {}
        for _, source, _ in shifted:
            if source.folder == earlier and source.file is not None:
                files.pop(self.before.walk.entry_names[source.file], None)
        for size, _, target in shifted:
            if target.folder == folder and target.file is not None and size >= LARGE_FILE:
                files[self.after.walk.entry_names[target.file]] = size
        return files

    def change_type(self, change: Change) -> ChangeType:
        folder = change.folder
        if change.part is Part.NEW:
            parent = self.counterparts[self.after.parent[folder]]
            hidden = self._unscanned_before.contains(parent, self.after.name(folder))
            return ChangeType.NEWLY_COUNTED if hidden else ChangeType.NEW
        if change.part is Part.GONE:
            parent = self.successors[self.before.parent[folder]]
            hidden = self._unscanned_after.contains(parent, self.before.name(folder))
            return ChangeType.NOT_COUNTED_NOW if hidden else ChangeType.GONE
        unread_before = self._unscanned_before.unread[self.counterparts[folder]]
        if unread_before != self._unscanned_after.unread[folder]:
            return ChangeType.NEWLY_COUNTED if unread_before else ChangeType.NOT_COUNTED_NOW
        if change.part is Part.OWN_FILES and self._files_were_skipped(folder):
            return ChangeType.NEWLY_COUNTED
        return ChangeType.GROWN if change.amount > 0 else ChangeType.SHRUNK

    def _files_were_skipped(self, folder: int) -> bool:
        """Says whether the earlier scan took a folder's files for mounts, as 0.1.0 did in some overlays."""
        before, earlier = self.before, int(self.counterparts[folder])
        if before.own_files[earlier]:
            return False
        rows = before.entries_in(slice(earlier, earlier + 1))
        mounts = np.flatnonzero(before.walk.entries["kind"][rows] == EntryKind.MOUNT) + rows.start
        now = (self.after.child(folder, before.walk.entry_names[entry]) for entry in mounts)
        return any(
            place is None
            or (place.file is not None and self.after.entry(place.file)["kind"] == EntryKind.FILE)
            for place in now
        )

    @cached_property
    def newly_counted(self) -> Column:
        """How much of each subtree's `net` the earlier scan skipped or could not reach."""
        return self._one_sided(ChangeType.NEWLY_COUNTED)

    @cached_property
    def not_counted_now(self) -> Column:
        """How much of each subtree's `net` the later scan skipped or could not reach. It is negative."""
        return self._one_sided(ChangeType.NOT_COUNTED_NOW)

    @cached_property
    def known_net(self) -> Column:
        """The growth of each subtree, where both scans looked."""
        known: Column = self.net - self.newly_counted - self.not_counted_now
        return known

    def _one_sided(self, wanted: ChangeType) -> Column:
        # A folder's own files are left out only if it could not be read, or if it then seems to have none.
        is_doubtful = self._unscanned_after.unread | self._unscanned_before.unread[self.counterparts]
        is_doubtful |= self.before.own_files[self.counterparts] == 0
        own = np.zeros(len(self.after), np.int64)
        for holder, change in self._changes(np.flatnonzero(is_doubtful & (self._own != 0))):
            own[holder] += change.amount * (self.change_type(change) is wanted)
        return self.after.total(own)

    def _changes(self, with_own_files: Column) -> Iterator[tuple[int, Change]]:
        """Yields these folders' own changes, and the new and gone folders, each after its holder."""
        for folder in with_own_files.tolist():
            yield folder, Change(int(self._own[folder]), Part.OWN_FILES, folder)
        for folder in self._new.tolist():
            yield self.after.parent[folder], Change(int(self.net[folder]), Part.NEW, folder)
        for folder in self._gone.tolist():
            holder = self.successors[self.before.parent[folder]]
            yield holder, Change(-int(self.stayed[folder]), Part.GONE, folder)

    def change_type_of(self, folder: int) -> ChangeType:
        """Classifies any folder of `after`. A folder within a new folder is classified as that one is."""
        if self.counterparts[folder] >= 0:
            return self.change_type(Change(int(self.net[folder]), Part.REST, folder))
        outermost = int(self._new[np.searchsorted(self._new, folder, "right") - 1])
        return self.change_type(Change(int(self.net[outermost]), Part.NEW, outermost))

    def within(self, folder: int) -> "Changes":
        """Returns the changes in a folder, which must be in both trees."""
        span = self.after.subtree(folder)
        changed = np.flatnonzero(self._own[span]) + folder
        holders = np.concatenate(
            (changed, self.after.parent[self._new], self.successors[self.before.parent[self._gone]])
        )
        amounts = np.concatenate((self._own[changed], self.net[self._new], -self.stayed[self._gone]))
        parts = np.repeat(
            [Part.OWN_FILES.value, Part.NEW.value, Part.GONE.value],
            [len(changed), len(self._new), len(self._gone)],
        )
        folders = np.concatenate((changed, self._new, self._gone))
        inside = np.flatnonzero((holders >= span.start) & (holders < span.stop) & (amounts != 0))
        order = inside[np.argsort(-np.abs(amounts[inside]), kind="stable")]
        return Changes(self, folder, amounts[order], parts[order], folders[order], holders[order])


class Changes:
    """Lists one subtree's changes, largest first, each under a folder that both trees have."""

    def __init__(
        self,
        comparison: Comparison,
        top: int,
        amounts: Column,
        parts: Column,
        folders: Column,
        holders: Column,
    ) -> None:
        self.amounts = amounts
        self._comparison, self._top = comparison, top
        self._parts, self._folders, self._holders = parts, folders, holders
        held = np.zeros(len(comparison.after), np.int64)
        np.add.at(held, holders, np.abs(amounts))
        self._movement = comparison.after.total(held)[comparison.after.subtree(top)]

    def digest(self, rows: int) -> list[Change]:
        """Returns at most `rows` changes, largest first, none of which includes another."""
        if not rows:
            return []
        # Find a low threshold that at most `rows` changes reach. Raising it by steps takes a few tries.
        threshold = abs(int(self.amounts[rows])) + 1 if rows < len(self.amounts) else 1
        while len(digest := self._changes_reaching(threshold, rows)) > rows:
            threshold += threshold // 4 + 1
        return sorted(digest, key=lambda change: -abs(change.amount))

    def _changes_reaching(self, threshold: int, enough: int) -> list[Change]:
        """Lists the changes that reach a threshold.

        Smaller changes add up towards the root, until some folder's share of them reaches it.
        """
        named: list[Change] = []
        accounted: Counter[int] = Counter()
        for rank in range(np.count_nonzero(np.abs(self.amounts) >= threshold)):
            named.append(Change(int(self.amounts[rank]), Part(self._parts[rank]), int(self._folders[rank])))
            accounted[int(self._holders[rank])] += named[-1].amount
        net, parents = self._comparison.net, self._comparison.after.parent
        below_top = np.flatnonzero(self._movement[1:] >= threshold) + self._top + 1
        for folder in reversed(below_top.tolist()):
            if abs(rest := int(net[folder]) - accounted[folder]) >= threshold:
                named.append(Change(rest, Part.REST, folder))
                accounted[folder] += rest
                if len(named) > enough:
                    break
            accounted[int(parents[folder])] += accounted[folder]
        return named
