"""Finds the archives whose whole content lies unpacked beside them. Blocking."""

import os
import posixpath
import time
from collections.abc import Callable
from functools import cached_property

from elbowroom.protocol.messages.duplicates import Copy, DuplicateSet
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.duplicates.archives import ARCHIVE_SUFFIX, compare_archive, top_name
from elbowroom.services.duplicates.cache import ReadCache
from elbowroom.services.duplicates.files import ListedEntry, Lister, Listing, OnRead
from elbowroom.services.duplicates.lookalikes import files_from, wholly_scanned
from elbowroom.services.duplicates.waste import blocks_of, freed_alone


def archives_beside_folders(tree: Tree, top: int, min_size: int) -> list[Place]:
    """Returns the archives that have any folder beside them, largest first."""
    files = files_from(tree, top, min_size)
    folders = tree.column("folder", files)
    files = files[tree.end[folders] > folders + 1]
    largest_first = files[(-tree.column("apparent", files)).argsort(kind="stable")].tolist()
    return [
        tree.place_of_entry(file) for file in largest_first if ARCHIVE_SUFFIX.search(tree.file_name(file))
    ]


class UnpackedFinder:
    """Compares an archive with the folder of its name, and with the folder that its first member names."""

    def __init__(self, tree: Tree, lister: Lister, cache: ReadCache, on_read: OnRead) -> None:
        self._tree, self._lister, self._cache, self._on_read = tree, lister, cache, on_read

    def find(self, place: Place) -> DuplicateSet | None:
        """Returns the set of an archive and its folder, if there is one. Raises `NotCompared`."""
        archive = self._lister.listing(self._tree.path(*place))
        wasted = freed_alone(blocks_of(archive, self._lister))
        if archive.is_folder or not wasted:
            return None
        stem = ARCHIVE_SUFFIX.sub("", posixpath.basename(archive.top.path))
        top = self._cached(b"t" + archive.stamp, archive.entries, lambda: top_name(archive.top))
        for name in dict.fromkeys((stem, top)):
            beside = self._tree.child(place.folder, name)
            if beside is None or beside.file is not None or not self._wholly_scanned[beside.folder]:
                continue
            folder = self._lister.listing(self._tree.path(*beside))
            if (match := self._compare(archive, folder)) in ("contained", "exact"):
                copies = tuple(Copy(each.top.path, each.written) for each in (archive, folder))
                return DuplicateSet(
                    "archive", copies, archive.size, len(folder.files), wasted, exact=match == "exact"
                )
        return None

    @cached_property
    def _wholly_scanned(self) -> Column:
        return wholly_scanned(self._tree)

    def _compare(self, archive: Listing, folder: Listing) -> str:
        key, sources = b"a" + archive.stamp + folder.stamp, [archive.top, *folder.entries]
        return self._cached(key, sources, lambda: compare_archive(archive.top, folder, self._on_read))

    def _cached(self, key: bytes, sources: list[ListedEntry], read: Callable[[], str]) -> str:
        if (known := self._cache.get([key]).get(key)) is not None:
            return os.fsdecode(known)
        began, text = time.time(), read()
        self._cache.put(key, os.fsencode(text), sources, began)
        self._cache.save_if_due()
        return text
