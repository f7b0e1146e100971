"""Takes the measurements that make up a scan's `Accounts`. Blocking."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from elbowroom.native.btrfs import is_subvolume_of, read_subvolume
from elbowroom.native.mounts import Mount, mount_of, read_mounts
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.requester import asked_at
from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.protocol.units import MINUTE
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.disk.accounting import btrfs, unseen, xfs
from elbowroom.services.disk.accounting.accounts import Accounts, Cause
from elbowroom.services.disk.accounting.btrfs_causes import extent_causes
from elbowroom.services.host.deleted_files import DeletedFile, DeletedFiles, deleted_files
from elbowroom.services.host.extents import SHARING_FILE_SYSTEMS, extents_of
from elbowroom.services.host.shared_blocks import repeated_bytes
from elbowroom.services.host.shared_reading import SharedReading
from elbowroom.services.host.volumes import Space, spaces_of

# A reply waits for these measurements. One that takes longer is named as not measured.
_MAX_SECONDS = 5.0

# Linux writes data out within half a minute, unless the disk is far behind.
_MAY_BE_PENDING_FOR = 5 * MINUTE

# On these, `df` leaves the file system's own records out of both its total and its used space.
_METADATA_APART = ("ext2", "ext3", "ext4", "tmpfs", "overlay")


def accounts_of(scan: Scan, volume_top: str | None = None, *, max_age: float = 0) -> Accounts | None:
    """Measures one of a scan's volumes as it is now, by default the root's.

    Returns None for another machine's tree, or a dead mount. The processes may have been examined up to
    `max_age` seconds ago, as by `examine_processes`.
    """
    top, mounts = volume_top or scan.tree.root, read_mounts()
    if not scan.local or not (mount := mount_of(top, mounts)):
        return None
    (space,) = spaces_of([top])
    if isinstance(space, str) or not space.total:
        return None
    return _Audit(scan, top, mount, mounts, space).run(max_age)


def examine_processes(root: str) -> None:
    """Does the slowest part of `accounts_of` ahead of time. It needs no scan."""
    if sys.platform == "linux" and (mount := mount_of(root, read_mounts())):
        _deleted_files_on(mount.device).since(time.monotonic())


@cache
def _deleted_files_on(device: str) -> SharedReading[DeletedFiles]:
    return SharedReading(partial(deleted_files, device))


class _Audit:
    """One round of measurements. Each either adds causes or says why it could not."""

    def __init__(self, scan: Scan, top: str, mount: Mount, mounts: list[Mount], space: Space) -> None:
        self._scan, self._tree, self._top = scan, scan.tree, top
        self._mount, self._mounts, self._space = mount, mounts, space
        # The scan can enter one file system at several places, as it does the subvolumes of a Btrfs.
        self._entrances = sorted({top, *(each.path for each in scan.crossings if each.volume_top == top)})
        self._on_volume = scan.folders_on(top)
        self._scanned = scan.bytes_on(top)
        self._deadline = time.monotonic() + _MAX_SECONDS
        self._causes: list[Cause] = []
        self._unmeasured: list[str] = []
        self._covers_volume = mount.file_system != "overlay" and mount.source == "/"

    def run(self, max_age: float) -> Accounts:
        mount = self._mount
        deleted = self._find_deleted_files(max_age)
        at_top = self._top == mount.point and (
            mount.source == "/" or is_subvolume_of(self._top, self._top, self._mounts)
        )
        if at_top and self._scan.status == "done":
            self._measure_volume()
        outside = ["the rest of the volume"] if at_top and not self._covers_volume else []
        return Accounts(
            mount.point,
            mount.file_system,
            self._space,
            self._scanned,
            "mount" if at_top else "folder",
            tuple(sorted((cause for cause in self._causes if cause.bytes), key=lambda cause: -cause.bytes)),
            tuple(deleted),
            (*self._uncounted(), *outside),
            tuple(self._unmeasured),
        )

    def _uncounted(self) -> Iterator[str]:
        tree = self._tree
        for folders, noun in (
            (tree.folders_in_state(State.UNREADABLE), "unreadable folder"),
            (tree.folders_in_state(State.PENDING), "unscanned folder"),
            (tree.walk.entries["folder"][tree.skipped(EntryKind.EXCLUDED)], "excluded place"),
        ):
            if count := int(self._on_volume[folders].sum()):
                yield counted(count, noun)

    def _find_deleted_files(self, max_age: float) -> list[DeletedFile]:
        if sys.platform != "linux":
            self._unmeasured.append("deleted files that are still open (`lsof +L1` lists them)")
            return []
        files, complete = _deleted_files_on(self._mount.device).since(asked_at() - max_age)
        self._causes.append(Cause("deleted", sum(file.bytes for file in files)))
        if not complete:
            self._unmeasured.append("deleted files that protected or other users' processes hold open")
        # An agent learns no file's name from outside its root.
        return [
            file if contains_path(self._tree.root, file.path) else file._replace(path="") for file in files
        ]

    def _measure_volume(self) -> None:
        if sys.platform == "darwin":
            self._unmeasured += [
                "the container's other volumes",
                "local snapshots",
                "purgeable space",
                "clones",
            ]
            return
        file_system = self._mount.file_system
        if file_system == "overlay":
            with self._attempt("what comes from the overlay's lower layers"):
                upper = unseen.upper_layer_bytes(self._mount, self._deadline)
                self._causes.append(Cause("layers", min(0, upper - self._scanned)))
            return
        self._measure_hidden()
        if file_system == "btrfs":
            self._measure_btrfs()
        elif file_system == "xfs":
            self._measure_xfs()
        elif file_system not in _METADATA_APART:
            self._unmeasured.append(f"the metadata and any snapshots of {file_system}")
        if file_system in SHARING_FILE_SYSTEMS and all(cause.id != "shared" for cause in self._causes):
            self._measure_shared()

    def _measure_hidden(self) -> None:
        sizes: dict[str, int] = {}
        with self._attempt("data hidden under mount points"):
            for mount in {mount_of(path, self._mounts) or self._mount for path in self._entrances}:
                if points := unseen.covered_points(self._tree, mount, self._mounts):
                    sizes |= unseen.hidden_bytes(mount.point, points, self._deadline)
            places = sorted(sizes, key=lambda point: -sizes[point])
            self._causes.append(Cause("hidden", sum(sizes.values()), tuple(places)))

    def _measure_xfs(self) -> None:
        with self._attempt("metadata"), self._open_root() as root:
            held_back = xfs.unallocated_bytes(root, self._deadline) - (self._space.total - self._space.used)
            # What is held back for data that waits to be written is in the scan already.
            metadata = xfs.inode_bytes(root) + max(0, held_back - self._pending_bytes())
            self._causes.append(Cause("metadata", metadata))

    def _measure_btrfs(self) -> None:
        self._causes.append(Cause("pending", -self._pending_bytes()))
        data = None
        with self._attempt("metadata"), self._open_root() as root:
            if (data := btrfs.data_bytes(root)) is None:
                self._unmeasured.append("metadata and snapshots (this volume mixes metadata with data)")
            else:
                self._causes.append(Cause("metadata", max(0, self._space.used - data)))
        with self._attempt("snapshots, compression and overwritten data"), self._open_root() as root:
            originals, snapshots = map(set, btrfs.subvolumes(root, self._deadline))
            entered = {each.number for each in map(read_subvolume, self._entrances) if each}
            scanned, others = (
                btrfs.file_extents(root, numbers, os.fstatvfs(root).f_frsize, self._deadline)
                for numbers in (entered, originals - entered)
            )
            self._causes += extent_causes(scanned, others, data if snapshots - entered else None)
            self._covers_volume = True

    def _measure_shared(self) -> None:
        if blocks := findings_of(self._scan).shared_blocks:
            own = self._on_volume[blocks.tree.walk.entries["folder"][blocks.shares["entry"]]]
            self._causes.append(Cause("shared", -repeated_bytes(blocks.shares[own])))
        self._unmeasured.append("blocks shared by files under 1 MiB")

    def _pending_bytes(self) -> int:
        """Returns the bytes of large files that are still in memory only."""
        tree = self._tree
        files = tree.walk.entries[["written", "folder"]][tree.large_files]
        is_recent = files["written"] > time.time() - _MAY_BE_PENDING_FOR
        recent = tree.large_files[is_recent & self._on_volume[files["folder"]]]
        paths = (tree.path(*tree.place_of_entry(entry)) for entry in recent)
        return sum(extent.length for path in paths for extent in extents_of(path) or () if extent.delayed)

    @contextmanager
    def _open_root(self) -> Iterator[int]:
        descriptor = os.open(self._top, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    @contextmanager
    def _attempt(self, subject: str) -> Iterator[None]:
        """Records the subject as not measured, with the reason, if the block fails."""
        try:
            yield
        except PermissionError:
            self._unmeasured.append(f"{subject} (needs root)")
        except TimeoutError:
            self._unmeasured.append(f"{subject} (too much to read in {_MAX_SECONDS:.0f} s)")
        except OSError:
            self._unmeasured.append(f"{subject} (not shown to this process)")
