"""Brings the sets of an earlier search up to date with a tree, without reading a file."""

from collections.abc import Iterable

from attrs import evolve

from elbowroom.protocol.messages.duplicates import Copy, DuplicateSet
from elbowroom.protocol.tree.measured import Tree


def remaining(sets: Iterable[DuplicateSet], tree: Tree) -> list[DuplicateSet]:
    """Returns the sets without the copies that have gone or been written to, by bytes wasted, most first."""

    def remains(copy: Copy) -> bool:
        place = tree.find(copy.path)
        return place is not None and tree.last_write(place) <= max(0, copy.written)

    left = []
    for found in sets:
        copies = tuple(filter(remains, found.copies))
        if len(copies) > 1:
            wasted = found.wasted * (len(copies) - 1) // (len(found.copies) - 1)
            left.append(evolve(found, copies=copies, wasted=wasted))
    return sorted(left, key=lambda found: (-found.wasted, found.paths))
