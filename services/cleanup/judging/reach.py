"""Says why a removal from one scan cannot take a place, whatever its verdict."""

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import quoted
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.terms import EntryKind

_HOLDS_MOUNT = "Another file system is mounted in it."
_HOLDS_SUBVOLUME = (
    "It is or holds a Btrfs subvolume or snapshot, which is for btrfs subvolume delete to remove."
)


def why_out_of_reach(scan: Scan, place: Place, path: str) -> str | None:
    """Returns a sentence if a place is the root, or if removing it would cross a mount or a subvolume."""
    if path == scan.root:
        return "It is the scan's root. Scan the folder above it."
    for crossing in reversed(scan.crossings):
        is_mount = crossing.volume_top != scan.tree.root
        if contains_path(path, crossing.path):
            return _HOLDS_MOUNT if is_mount else _HOLDS_SUBVOLUME
        if is_mount and contains_path(crossing.path, path):
            return f"It is on another file system than the root. Clean {quoted(crossing.path)} itself."
    return why_incomplete(scan.tree, place)


def why_incomplete(tree: Tree, place: Place) -> str | None:
    """Returns a sentence if the scan does not know all that is in a place."""
    kinds = tree.entries_of(place)["kind"].tobytes()
    if EntryKind.MOUNT in kinds or EntryKind.REPEAT in kinds:
        return _HOLDS_MOUNT
    if EntryKind.SNAPSHOT in kinds:
        return _HOLDS_SUBVOLUME
    unscanned = EntryKind.EXCLUDED in kinds or (place.file is None and tree.gaps[place.folder])
    return "Part of it was not scanned." if unscanned else None
