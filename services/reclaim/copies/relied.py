"""The copies that earlier removals relied on, and where they are now. Blocking."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.tree.measured import Tree
from elbowroom.services.duplicates.standing import lies_in_trash
from elbowroom.services.reclaim.journal import JournalEntry


def reliances(entries: Iterable[JournalEntry]) -> Iterator[tuple[Survivor, float]]:
    """Yields each copy that stayed for something which has not come back, with the time of that removal."""
    for entry in entries:
        if entry.outcome not in ("restored", "failed", "refused"):
            yield from ((survivor, entry.time) for survivor in entry.survivors)


def relied_on(entries: Iterable[JournalEntry], tree: Tree) -> dict[str, float]:
    """Returns the old and present paths of those copies, each with when it was last relied on."""
    since = dict(reliances(entries))
    moved = moved_copies([survivor for survivor in since if not _is_in_place(survivor)], tree)
    return {
        path: time for survivor, time in since.items() for path in (survivor.copy, *moved.get(survivor, ()))
    }


def _is_in_place(survivor: Survivor) -> bool:
    try:
        status = os.lstat(survivor.copy + survivor.landmark)
    except OSError:
        return False
    return (status.st_size, int(status.st_mtime)) == (survivor.size, survivor.written)


def moved_copies(lost: Collection[Survivor], tree: Tree) -> dict[Survivor, list[str]]:
    """Finds where copies may have gone, by the length and date of their largest file, which a move keeps."""
    if not lost:
        return {}
    files = tree.files_in(tree.subtree(0))
    files = files[np.isin(tree.column("apparent", files), [survivor.size for survivor in lost])]
    alike = defaultdict(list)
    for file, *key in zip(files, tree.column("apparent", files), tree.column("written", files), strict=True):
        alike[tuple(key)].append(file)
    found = defaultdict(list)
    for survivor in lost:
        for file in alike.get((survivor.size, survivor.written), ()):
            path = tree.path(*tree.place_of_entry(file))
            if path.endswith(survivor.landmark) and not lies_in_trash(path) and os.path.lexists(path):
                found[survivor].append(path.removesuffix(survivor.landmark))
    return found
