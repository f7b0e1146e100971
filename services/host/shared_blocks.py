"""Finds and counts the blocks that several files hold: reflinked copies, and files that a snapshot keeps.

A scan counts such blocks under each file, as `du` does. The disk holds them once, until the last holder goes.
"""

import time
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

import numpy as np
from attrs import frozen

from elbowroom.native.mounts import mount_of, read_mounts
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import ENTRY, Table, enclosed_links
from elbowroom.services.host.extents import SHARING_FILE_SYSTEMS, Extent, extents_of

# A shared extent of one entry. Addresses can be compared only within one `space`.
SPAN = np.dtype([(name, "i8") for name in ("entry", "space", "start", "length")])

# Spans are cut into pieces that files hold wholly or not at all. A share is one entry's hold on one piece,
# and `holders` counts the piece's shares. If that is 1, the other holder lies outside the scan.
# `device`, `inode` and `links` are those of the entry, and `number` tells a share from all others.
SHARE = np.dtype(
    [
        ("number", "i8"),
        ("entry", "i8"),
        ("piece", "i8"),
        ("bytes", "i8"),
        ("holders", "u4"),
        ("links", "u4"),
        ("device", "u4"),
        ("inode", "u8"),
    ]
)

NO_SHARES: Table = np.zeros(0, SHARE)

_ONE_FILE = np.ones(1, ENTRY)

# Btrfs packs up to 128 KiB into as little as 4 KiB, and reports the plain length at the packed address.
# Spreading the addresses by that ratio keeps neighbouring extents from seeming to overlap.
_MAX_COMPRESSION = 32

# A reply waits for this once for each tree. The largest files go first, so little is left when time runs out.
_MAX_SECONDS = 4.0


@frozen(eq=False)
class SharedBlocks:
    """The shared blocks of one finished, local tree. Reading `shares` blocks the first time."""

    tree: Tree
    known: Table | None = None
    """The shares, if they were read for an earlier state of the tree."""

    def within(self, tree: Tree, place: Place) -> Table:
        """Returns the shares of a place in this tree, or in another state of it."""
        own = place if tree is self.tree else self.tree.find(tree.path(*place))
        if own is None or not len(self.shares):
            return NO_SHARES
        rows, entries = self.tree.entries_at(own), self.shares["entry"]
        return self.shares[bisect_left(entries, rows.start) : bisect_left(entries, rows.stop)]

    def moved_to(self, tree: Tree, moved: Callable[[Place], Place | None]) -> "SharedBlocks":
        """Returns the shares of the files that a changed tree has as they were, and asks the disk nothing."""

        def entry_now(entry: int) -> int:
            place = moved(self.tree.place_of_entry(entry))
            if place is None or place.file is None:
                return -1
            facts = ["bytes", "written", "inode"]
            return (
                place.file
                if tree.entry(place.file)[facts].item() == self.tree.entry(entry)[facts].item()
                else -1
            )

        entries, rows = np.unique(self.shares["entry"], return_inverse=True)
        shares = self.shares.copy()
        shares["entry"] = np.fromiter(map(entry_now, entries.tolist()), np.int64)[rows]
        return SharedBlocks(tree, shares[shares["entry"] >= 0])

    @cached_property
    def shares(self) -> Table:
        if self.known is not None:
            return self.known
        tree, entries = self.tree, self.tree.walk.entries
        table = read_mounts()
        own = mount_of(tree.root, table)
        mounts = [mount for mount in table if mount == own or contains_path(tree.root, mount.point)]
        devices = [mount.device for mount in mounts if mount.file_system in SHARING_FILE_SYSTEMS]
        if not devices:
            return NO_SHARES

        @cache
        def volume_of(folder: int) -> int | None:
            mount = mount_of(tree.path(folder), mounts)
            return devices.index(mount.device) if mount and mount.device in devices else None

        deadline, spans, complete = time.monotonic() + _MAX_SECONDS, array("q"), True
        for entry in tree.large_files[np.argsort(-entries["bytes"][tree.large_files], kind="stable")]:
            if not (complete := time.monotonic() < deadline):
                break
            place = tree.place_of_entry(entry)
            if (volume := volume_of(place.folder)) is not None:
                extents = extents_of(tree.path(*place)) or ()
                spans.extend(span_fields(extents, entry, int(entries["bytes"][entry]), volume))
        shares = shares_of(np.frombuffer(spans, SPAN), entries)
        # A piece's other holder may be a file that was not reached, and so go together with it.
        return shares if complete else shares[shares["holders"] > 1]


def span_fields(extents: Iterable[Extent], entry: int, scanned_bytes: int, volume: int) -> list[int]:
    """Returns the fields of a file's `SPAN` rows, up to what the scan counted should it have grown."""
    fields: list[int] = []
    for extent in extents:
        if extent.shared and (length := min(extent.length, scanned_bytes)):
            start = extent.physical * (_MAX_COMPRESSION if extent.compressed else 1)
            fields += (entry, 2 * volume + extent.compressed, start, length)
            scanned_bytes -= length
    return fields


def shares_of(spans: Table, entries: Table) -> Table:
    """Cuts spans wherever another begins or ends. The shares come in order of entry."""
    tables, pieces = [NO_SHARES], 0
    for space in np.unique(spans["space"]):
        within = spans[spans["space"] == space]
        starts, ends = within["start"], within["start"] + within["length"]
        cuts = np.unique(np.concatenate((starts, ends)))
        first = np.searchsorted(cuts, starts)
        counts = np.searchsorted(cuts, ends) - first
        piece = np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        table = np.zeros(len(piece), SHARE)
        table["entry"] = np.repeat(within["entry"], counts)
        table["piece"] = piece + pieces
        table["bytes"] = np.diff(cuts)[piece]
        table["holders"] = np.bincount(piece)[piece]
        tables.append(table)
        pieces += len(cuts)
    shares = np.concatenate(tables)
    shares["number"] = np.arange(len(shares))
    for column in ("links", "device", "inode"):
        shares[column] = entries[column][shares["entry"]]
    return shares[np.argsort(shares["entry"], kind="stable")]


def repeated_bytes(shares: Table) -> int:
    """Returns how much less the disk holds than the sum of these shares."""
    _, first = np.unique(shares["piece"], return_index=True)
    return int(shares["bytes"].sum() - shares["bytes"][first].sum())


def unfreed_bytes(shares: Sequence[Table], entries: Sequence[Table]) -> int:
    """Returns how much less than their sizes some places free together, from their shares and entries.

    A piece counts as freed once all its known holders go. One outside the scan may still keep it, so
    what is left after subtracting this is an upper bound.
    """
    if not any(map(len, shares)):
        return 0
    going, names = np.concatenate(shares), np.concatenate(entries)
    going = going[np.unique(going["number"], return_index=True)[1]]  # The places may overlap.
    unlinked = enclosed_links(names)
    released_file = going["links"] <= 1
    for device in np.unique(unlinked["device"]):  # Each Btrfs subvolume numbers its inodes anew.
        inodes = unlinked["inode"][unlinked["device"] == device]
        released_file |= (going["device"] == device) & np.isin(going["inode"], inodes)
    going = going[released_file]
    _, first, seen = np.unique(going["piece"], return_index=True, return_counts=True)
    released = first[(seen == going["holders"][first]) & (seen > 1)]
    return int(going["bytes"].sum() - going["bytes"][released].sum())


def unfreed_on_deleting(fields: Sequence[int]) -> int:
    """Returns how much less than their sizes some files free together, from `span_fields` as entry 0."""
    return unfreed_bytes([_shares_of_fields(fields)], [_ONE_FILE])


def span_bytes(fields: Sequence[int]) -> int:
    """Returns the total length of some `span_fields`."""
    return int(np.array(fields, np.int64).view(SPAN)["length"].sum()) if fields else 0


def distinct_bytes(fields: Sequence[int]) -> int:
    """Returns the room that some `span_fields`, all as entry 0, take with each block counted once."""
    return span_bytes(fields) - repeated_bytes(_shares_of_fields(fields)) if fields else 0


def _shares_of_fields(fields: Sequence[int]) -> Table:
    return shares_of(np.array(fields, np.int64).view(SPAN), _ONE_FILE)
