"""Lists the places that a scan did not enter, and hides from agents the marks in excluded ones."""

from collections.abc import Iterable

from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import lineage
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.memo import remembered
from elbowroom.protocol.tree.terms import SKIPPED_KINDS, EntryKind

_WITHHELD = "The reason is not shown, since the place is excluded."


def skipped_paths(scan: Scan | None) -> frozenset[str]:
    """Returns the paths of a scan's exclusions, mounts and snapshots."""
    return _paths_of(scan.tree, *SKIPPED_KINDS) if scan else frozenset()


def hiding_excluded(marks: Iterable[Mark], scan: Scan | None) -> list[Mark]:
    """Replaces the keeps in an excluded place with one on that place, and drops its other marks."""
    if not scan or not (excluded := _paths_of(scan.tree, EntryKind.EXCLUDED)):
        return list(marks)
    shown: dict[Mark, None] = {}
    for mark in marks:
        place = next((step for step in lineage(mark.path) if step in excluded), None)
        if place is None:
            shown[mark] = None
        elif mark.verdict == "keep":
            shown[evolve(mark, path=place, reason=_WITHHELD, gone=False, made_under=None)] = None
    return list(shown)


@remembered
def _paths_of(tree: Tree, *kinds: EntryKind) -> frozenset[str]:
    entries = (entry for kind in kinds for entry in tree.skipped(kind).tolist())
    return frozenset(tree.path(*tree.place_of_entry(entry)) for entry in entries)
