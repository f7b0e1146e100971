"""Reports a scan's totals, and words how far they can be trusted, for every front end."""

import os
from collections.abc import Callable

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import EntryKind, Progress, State
from elbowroom.protocol.units import MINUTE, format_age, format_time
from elbowroom.protocol.views.disk import ScanProgress, ScanState, Skipped, VolumeSize

_PLACES_NAMED = 50

_UNREADABLE = "Could not be read, so totals are a lower bound"
_NOT_ENTERED = {
    "mounts": (EntryKind.MOUNT, "On other file systems, which a scan does not cross"),
    "snapshots": (EntryKind.SNAPSHOT, "Btrfs snapshots, which share data with their originals"),
    "repeats": (EntryKind.REPEAT, "Second paths to what is counted elsewhere in the scan"),
    "excluded": (EntryKind.EXCLUDED, "Excluded by config.toml"),
}
_STOPPED = "Stopped early: this is only part of it."


def summary(scan: Scan, progress: Progress | None, now: float) -> ScanState:
    tree = scan.tree
    skipped = {"unreadable": _skipped(tree, tree.folders_in_state(State.UNREADABLE), Place, _UNREADABLE)}
    for key, (kind, meaning) in _NOT_ENTERED.items():
        skipped[key] = _skipped(tree, tree.skipped(kind), tree.place_of_entry, meaning)
    return ScanState(
        path=tree.root,
        status=scan.status,
        progress=ScanProgress(progress.files, progress.folders, progress.bytes) if progress else None,
        state=_state(scan, progress, now),
        warning=_warning(scan, progress),
        bytes=int(tree.bytes[0]),
        files=int(tree.files[0]),
        folders=len(tree),
        lower_bound=bool(tree.gaps[0]),
        skipped=skipped,
        volume=VolumeSize(scan.volume.total, scan.volume.used, scan.volume.free) if scan.volume else None,
        bytes_on_volume=scan.bytes_on(tree.root),
        whole_volume=scan.local and os.path.ismount(tree.root),
        local=scan.local,
        started=scan.started,
        dated=scan.dated,
        changed=scan.changed,
        live=not scan.unwatched(),
        seconds=scan.seconds,
        refresh_failure=scan.refresh_failure,
    )


def _state(scan: Scan, progress: Progress | None, now: float) -> str:
    if scan.status == "scanning":
        return f"Scanning for {scan.seconds:.0f} s…"
    age = f"{format_age(now - scan.read())} ago"
    when = "just now" if now - scan.read() - scan.seconds < MINUTE else age
    if progress:
        return f"Scanned {when}. Refreshing: {counted(progress.files, 'file')} so far…"
    if scan.refresh_failure:
        return f"An old scan, of {age}"
    if scan.watched is not None:
        return f"Live in part; the rest was scanned {when}" if scan.unwatched() else "Live"
    if scan.unwatched_because:
        return f"Scanned {when}. Not live, as {scan.unwatched_because}"
    return _STOPPED if scan.status == "stopped" else f"Scanned {when}"


def _warning(scan: Scan, progress: Progress | None) -> str | None:
    if scan.refresh_failure:
        return f"{scan.refresh_failure} This map is old: it shows the scan of {format_time(scan.started)}."
    return _STOPPED if scan.status == "stopped" and not progress else None


def _skipped(tree: Tree, rows: Column, place_of: Callable[[int], Place], meaning: str) -> Skipped:
    return Skipped(len(rows), [tree.path(*place_of(row)) for row in rows[:_PLACES_NAMED].tolist()], meaning)
