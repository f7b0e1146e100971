"""Reads what can go from a system's own stores: package caches, the journal and snaps. Blocking."""

import os
import re
from collections.abc import Iterator

from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry, UnreadableStoreError
from elbowroom.services.host.records import read_link


def whole_store(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields all the files of a store as one entry. Its command leaves the folders."""
    if store.parts:
        yield StoreEntry(int(store.tree.freed[list(store.parts)].sum()))
        return
    if store.files:
        yield StoreEntry(int(store.tree.walk.entries["bytes"][list(store.files)].sum()))
        return
    sizes, _ = store.tree.types_in(store.tree.subtree(store.folder))
    yield StoreEntry(min(int(sizes.sum()), int(store.tree.freed[store.folder])))


def archived_journals(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields the archived files, which have an `@` in their names. Vacuuming leaves the active ones."""
    files = store.named_files(store.folder)
    yield StoreEntry(sum(size for path, size in files if "@" in os.path.basename(path)))


def old_snaps(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields each revision but the current one, which need not be the latest, as after `snap revert`."""
    unknown = set()
    for path, size in store.named_files(store.folder):
        if not (match := re.fullmatch(r"([a-z0-9][a-z0-9_-]*)_(x?\d+)\.snap", os.path.basename(path))):
            continue
        name, revision = match.groups()
        links = (f"{store.system}{folder}/{name}/current" for folder in ("/snap", "/var/lib/snapd/snap"))
        current = next(filter(None, map(read_link, links)), None)
        if current is None:
            unknown.add(name)
        elif current != revision:
            command = f"sudo snap remove {name} --revision={revision}"
            caution = "snap cannot work in a chroot: run it in that system, booted." if store.system else ""
            yield StoreEntry(size, f"{name} {revision} (current: {current})", command, caution)
    if unknown:
        raise UnreadableStoreError(f"the current revision of {min(unknown)} is unknown")
