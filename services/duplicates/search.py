"""One search: it narrows lookalikes by their listings, then by samples, then by a full hash. Blocking."""

import heapq
import posixpath
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from elbowroom.protocol.messages.disk import Scan, read_at
from elbowroom.protocol.messages.duplicates import Copy, DuplicateSet, SearchResult, SkipReason
from elbowroom.protocol.places import resolve_folder
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.duplicates.cache import SETTLING_SECONDS, ReadCache
from elbowroom.services.duplicates.files import ListedEntry, Lister, Listing, NotCompared
from elbowroom.services.duplicates.fingerprint import Fingerprint
from elbowroom.services.duplicates.hashing import SAMPLES, WHOLE, Hasher, HashMethod
from elbowroom.services.duplicates.lookalikes import LookalikeGroup, lookalike_groups
from elbowroom.services.duplicates.standing import TRASH_NAME, Standings
from elbowroom.services.duplicates.unpacked import UnpackedFinder, archives_beside_folders
from elbowroom.services.duplicates.waste import blocks_of, is_mostly_shared, wasted_by

# Groups are compared in batches: large enough to keep the threads busy, and small enough to answer early.
_BATCH_BYTES = 2**30
_BATCH_FILES = 2000

# A folder's largest files are sampled, since those would cost the most to read in vain.
_SAMPLED_FILES = 8


class SearchStopped(Exception):
    """The search was asked to stop."""


class _Lookalike(NamedTuple):
    """A file or folder that has not yet been found to differ from the rest of its group."""

    place: Place
    listing: Listing


class DuplicateSearch:
    """Searches one folder of a scan. `run` blocks, and other threads may call `result` and `stop`."""

    def __init__(self, scan: Scan, path: str, min_size: int, cache_path: Path, started: float) -> None:
        self._scan, self._tree, self._path, self._min_size = scan, scan.tree, path, min_size
        self._cache = ReadCache(cache_path)
        self._listed = Fingerprint()
        self._lister = Lister(
            lambda folder: read_at(scan.readings, folder, scan.started, whole=False), self._listed.add
        )
        self._hasher = Hasher(self._cache, self._count_read, self._skip)
        self._folder_path = cache(scan.tree.path)
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._bytes_read = 0
        self._progress = SearchResult(started)
        self._sets: list[DuplicateSet] = []
        self._skipped: dict[str, SkipReason] = {}
        # What lies in the Trash, or in a folder that is already shown as a spare copy, gets no row.
        self._left_out = np.zeros(len(scan.tree), bool)

    def result(self) -> SearchResult:
        """Returns what has been found so far."""
        with self._lock:
            sets, reasons = list(self._sets), Counter(self._skipped.values())
        ranked = sorted(sets, key=lambda found: (-found.wasted, found.copies[0].path))
        skipped = tuple(sorted(reasons.items()))
        return evolve(self._progress, sets=tuple(ranked), skipped=skipped, bytes_read=self._bytes_read)

    def fingerprint(self) -> Fingerprint | None:
        """Returns the stamp of the files that a finished search read, or None if it could miss a change.

        A file can become readable, be downloaded or be made a clone without a change that was recorded.
        """
        settled = self._listed.last_change < self._progress.started - SETTLING_SECONDS
        unseen = self._lister.met_clones or {"unreadable", "placeholder"} & set(self._skipped.values())
        return self._listed if self._progress.status == "done" and settled and not unseen else None

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        """Searches until all is compared, or until `stop` is called."""
        try:
            self._search(resolve_folder(self._scan, escape(self._path)))
            self._progress = evolve(self._progress, status="done")
        except SearchStopped:
            self._progress = evolve(self._progress, status="stopped")
        finally:
            self._cache.save()

    @cached_property
    def _standings(self) -> Standings:
        return Standings(self._scan)

    def _search(self, top: int) -> None:
        tree = self._tree
        trashes = [folder for folder, target in findings_of(self._scan).targets.items() if target.is_trash]
        for folder in (*trashes, *tree.walk.folder_names.numbers_of(TRASH_NAME.encode()).tolist()):
            if top < folder < tree.end[top] and tree.bytes[folder] >= self._min_size:
                self._left_out[tree.subtree(folder)] = True
        groups = lookalike_groups(tree, top, self._min_size)
        archives = archives_beside_folders(tree, top, self._min_size)
        self._progress = evolve(
            self._progress, groups=len(groups) + len(archives), left_out_trash=bool(self._left_out.any())
        )
        for batch in _batches(groups):
            self._compare(batch)
            self._advance(len(batch))
        self._compare_archives(archives)

    def _compare(self, batch: Sequence[LookalikeGroup]) -> None:
        groups = _split(map(self._list, batch), lambda listing: listing.layout)
        groups = [group for group in groups if _has_several_inodes(group)]
        groups = self._split_by_digest(groups, SAMPLES, _largest_files)
        for group in self._split_by_digest(groups, WHOLE, lambda listing: listing.files):
            self._accept(group)

    def _list(self, group: LookalikeGroup) -> list[_Lookalike]:
        places = [place for place in group.places if not self._left_out[place.folder]]
        listed = []
        for place in places if len(places) > 1 else ():
            self._count_read(0)
            path = self._folder_path(place.folder)
            if place.file is not None:
                path = posixpath.join(path, self._tree.file_name(place.file))
            try:
                listing = self._lister.listing(path)
                if place.file is not None and (listing.is_folder or listing.size != group.size):
                    raise NotCompared(path, "changed")
            except NotCompared as failure:
                self._skip(failure)
            else:
                listed.append(_Lookalike(place, listing))
        return [each for each in listed if each.listing.size >= self._min_size]

    def _split_by_digest(
        self,
        groups: list[list[_Lookalike]],
        method: HashMethod,
        chosen: Callable[[Listing], list[ListedEntry]],
    ) -> list[list[_Lookalike]]:
        files = (file for group in groups for each in group for file in chosen(each.listing))
        digests = self._hasher.digests(files, method)

        def key(listing: Listing) -> Hashable:
            # A file that could not be read stands for itself, and so equals no other.
            return tuple(digests.get(file.path, file.path) for file in chosen(listing))

        return _split(groups, key)

    def _accept(self, group: list[_Lookalike]) -> None:
        """Records identical copies as a set, the likely original first, unless they share their storage."""
        rank = self._standings.rank
        group = sorted(group, key=lambda each: rank(each.listing.top.path, each.listing.written))
        first = group[0].listing
        blocks = [blocks_of(each.listing, self._lister) for each in group]
        wasted = wasted_by(blocks)
        if not wasted:
            return
        copies = tuple(
            Copy(each.listing.top.path, each.listing.written, is_mostly_shared(own))
            for each, own in zip(group, blocks, strict=True)
        )
        for spare in group[1:] if first.is_folder else ():
            self._left_out[self._tree.subtree(spare.place.folder)] = True
        self._add(
            DuplicateSet(
                "folders" if first.is_folder else "files", copies, first.size, len(first.files), wasted
            )
        )

    def _compare_archives(self, archives: Sequence[Place]) -> None:
        finder = UnpackedFinder(self._tree, self._lister, self._cache, self._count_read)
        first_copy = {copy.path: found.copies[0].path for found in self._sets for copy in found.copies}
        counted = set()  # A set of identical archives already counts all but one of them as waste.
        for place in archives:
            path = self._tree.path(*place)
            original = first_copy.get(path, path)
            try:
                if (
                    not self._left_out[place.folder]
                    and original not in counted
                    and (found := finder.find(place))
                ):
                    counted.add(original)
                    self._add(found)
            except NotCompared as failure:
                self._skip(failure)
            self._advance(1)

    def _add(self, found: DuplicateSet) -> None:
        with self._lock:
            self._sets.append(found)

    def _skip(self, failure: NotCompared) -> None:
        with self._lock:
            self._skipped[failure.path] = failure.reason

    def _advance(self, groups: int) -> None:
        self._progress = evolve(self._progress, compared=self._progress.compared + groups)
        self._count_read(0)

    def _count_read(self, length: int) -> None:
        """Counts bytes that were read. It is also where a search notices that it should stop."""
        if self._stopping.is_set():
            raise SearchStopped
        with self._lock:
            self._bytes_read += length


def _batches(groups: Sequence[LookalikeGroup]) -> Iterator[list[LookalikeGroup]]:
    """Cuts the groups into batches. One of folders ends its batch, since it may spare the later ones."""
    batch, size, files = [], 0, 0
    for group in groups:
        batch.append(group)
        size += group.size * len(group.places)
        files += len(group.places)
        if group.of_folders or size >= _BATCH_BYTES or files >= _BATCH_FILES:
            yield batch
            batch, size, files = [], 0, 0
    if batch:
        yield batch


def _split(groups: Iterable[list[_Lookalike]], key: Callable[[Listing], Hashable]) -> list[list[_Lookalike]]:
    """Divides each group by a key, and drops whatever is then alone."""
    divided: dict[Hashable, list[_Lookalike]] = defaultdict(list)
    for number, group in enumerate(groups):
        for each in group:
            divided[number, key(each.listing)].append(each)
    return [group for group in divided.values() if len(group) > 1]


def _largest_files(listing: Listing) -> list[ListedEntry]:
    return heapq.nlargest(_SAMPLED_FILES, listing.files, key=lambda file: file.status.st_size)


def _has_several_inodes(group: list[_Lookalike]) -> bool:
    """Says whether a group is more than the names of the same files, which would not be worth reading."""
    return any(
        (one.status.st_ino, one.status.st_dev) != (other.status.st_ino, other.status.st_dev)
        for each in group[1:]
        for one, other in zip(group[0].listing.files, each.listing.files, strict=True)
    )
