"""Reads a Hugging Face cache whose models keep their large files in one shared folder. Blocking."""

import glob
import os
import shlex
from collections import Counter
from collections.abc import Iterator

from elbowroom.services.cleanup.finding.checks import hub_id
from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry


def hub_repositories(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields each model or dataset with the bytes that are its alone, and the files that none links to."""
    tree, shared = store.tree, store.tree.child(store.folder, "blobs")
    sizes = dict(store.named_files(shared.folder)) if shared and shared.file is None else {}
    folders = (folder for folder in tree.children(store.folder).tolist() if "--" in tree.name(folder))
    linked = {folder: _linked_from(tree.path(folder)) & sizes.keys() for folder in folders}
    users = Counter(blob for blobs in linked.values() for blob in blobs)
    # The user's shell may have another cache than the one that was found.
    where = ("--cache-dir", store.path)
    for folder, blobs in linked.items():
        name = hub_id(tree.name(folder))
        freed = int(tree.freed[folder]) + sum(sizes[blob] for blob in blobs if users[blob] == 1)
        yield StoreEntry(freed, name, shlex.join(["hf", "cache", "rm", name, *where]))
    yield StoreEntry(
        sum(size for blob, size in sizes.items() if blob not in users),
        "files that no model uses",
        shlex.join(["hf", "cache", "prune", *where]),
        "It also removes revisions that no branch or tag names.",
    )


def _linked_from(repository: str) -> set[str]:
    return set(map(os.path.realpath, glob.glob(f"{glob.escape(repository)}/blobs/*")))
