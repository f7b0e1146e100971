"""Brings one project's index up to date, reading only the files that changed."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import anyio
from anyio import to_thread
from attrs import evolve

from elbowroom.services.code.files import git
from elbowroom.services.code.files.changes import Changes, find_changes
from elbowroom.services.code.files.inventory import Inventory, take_inventory
from elbowroom.services.code.files.private import PrivatePaths
from elbowroom.services.code.files.sources import SourceFile, SourceListing, read_source
from elbowroom.services.code.index import Index, build_index
from elbowroom.services.code.parse.cache import OutlineCache, key_of
from elbowroom.services.code.parse.file_names import named_after
from elbowroom.services.code.parse.languages import by_extension, extension_of, is_test
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.pool import FAILURES, ParserPool
from elbowroom.services.code.parse.process import Source

# A batch is about a third of a second of parsing: overheads vanish, and the cores still finish together.
_BATCH_FILES = 64
_BATCH_BYTES = 2**20

# A rough figure for the outlines, the graph and the search terms together.
_INDEX_BYTES_PER_SOURCE_BYTE = 4

_UNREADABLE = Outline(skipped_because="unreadable")

_Batch = dict[str, SourceFile]

# A stopping daemon does not wait for a slow disk or a slow git.
_in_thread = partial(to_thread.run_sync, abandon_on_cancel=True)


class Indexed(NamedTuple):
    """A finished index, with all that is needed to bring it up to date."""

    inventory: Inventory
    outlines: dict[str, Outline]
    commits: list[git.Commit]
    tables: Index
    nbytes: int  # An estimate of the memory that all this holds.


class Project:
    """One project's files, outlines and latest index.

    Only one `refresh` may run at a time. Threads read the state, and the event loop alone writes it.
    """

    def __init__(self, root: str, cache: OutlineCache, pool: ParserPool, exclude: Sequence[str] = ()) -> None:
        self.exclude = exclude  # The patterns of the user's setting.
        self.indexed: Indexed | None = None  # As of the last refresh that finished.
        self._root = root
        self._cache = cache
        self._pool = pool
        self._listing = SourceListing(root)
        self._outlines: dict[str, Outline] = {}  # Of the files as `_listing` has them.
        self._commits: list[git.Commit] = []

    @property
    def index(self) -> Index | None:
        return self.indexed.tables if self.indexed else None

    @property
    def progress(self) -> tuple[int, int]:
        """The number of source files indexed so far, and the number in all."""
        return len(self._outlines), len(self._listing.sources)

    async def refresh(self) -> None:
        """Lists the files, outlines those that changed, and replaces `indexed`."""
        last = self.indexed
        inventory, outlines = await _in_thread(self._look)
        self._listing, self._outlines = inventory.listing, outlines
        has_moved = inventory.head != (last and last.inventory.head)
        if last and not has_moved:
            self._commits = last.commits
            if len(outlines) == len(self._listing.sources) and self._listing == last.inventory.listing:
                self.indexed = last._replace(inventory=inventory)
                return
        batches = iter(await _in_thread(_split_into_batches, self._listing.sources, outlines))
        # One edit is soon followed by another, so a parser then stays.
        async with self._pool.in_use(keep_one=last is not None), anyio.create_task_group() as tasks:
            if has_moved:
                tasks.start_soon(self._read_history)
            # Two for each worker: one feeds it while the other reads files or writes the cache.
            for _ in range(2 * self._pool.size):
                tasks.start_soon(self._read_batches, batches)
        index = await self.index_so_far(finished=True)
        nbytes = _INDEX_BYTES_PER_SOURCE_BYTE * sum(map(attrgetter("size"), self._listing.sources.values()))
        self.indexed = Indexed(inventory, outlines, self._commits, index, nbytes)

    async def index_so_far(self, finished: bool = False) -> Index:
        """Builds an index of the files outlined so far. It may be called during a refresh."""
        outlines = self._outlines.copy()
        return await _in_thread(build_index, self._listing, outlines, self._commits, self.index, finished)

    async def changes_in(self, revisions: str) -> Changes:
        """Returns what some revisions touched, with the outlines of the sources as they were before."""
        changes = await _in_thread(find_changes, self._root, revisions, self.exclude)
        keys, sources = await _in_thread(_keyed_by_content, changes.old_sources)
        async with self._pool.in_use(keep_one=True):
            outlines = await self._outlines_of(sources)
        return evolve(changes, old_outlines={path: named_after(path, outlines[keys[path]]) for path in keys})

    def _look(self) -> tuple[Inventory, dict[str, Outline]]:
        """Returns the project's inventory, and the outlines that still hold."""
        last = self.indexed
        inventory, unchanged = take_inventory(self._root, self.exclude, last.inventory if last else None)
        if last is None:
            return inventory, {}
        if inventory.listing is last.inventory.listing:
            return inventory, last.outlines
        outlines = last.outlines.copy()
        for path in outlines.keys() - (unchanged.keys() & inventory.listing.sources):
            del outlines[path]
        return inventory, outlines

    async def _read_history(self) -> None:
        self._commits = await _in_thread(_public_commits, self._root, self.exclude)

    async def _read_batches(self, batches: Iterator[_Batch]) -> None:
        for batch in batches:
            keys, sources = await _in_thread(self._read, batch)
            outlines = await self._outlines_of(sources)
            for path in batch:
                self._outlines[path] = (
                    named_after(path, outlines[keys[path]]) if path in keys else _UNREADABLE
                )

    async def _outlines_of(self, sources: Mapping[bytes, Source]) -> dict[bytes, Outline]:
        """Returns an outline for each cache key, from the cache or else from a parser."""
        outlines = await _in_thread(self._cache.get, list(sources))
        if new := {key: source for key, source in sources.items() if key not in outlines}:
            outlines.update(zip(new, await self._pool.parse(list(new.values())), strict=True))
            parsed = {key: outlines[key] for key in new if outlines[key] not in FAILURES}
            await _in_thread(self._cache.put, parsed)
        return outlines

    def _read(self, batch: _Batch) -> tuple[dict[str, bytes], dict[bytes, Source]]:
        """Returns the cache key of each readable file, and the source for each key."""
        keys, sources = {}, {}
        for path, file in batch.items():
            if (content := read_source(self._root, path, file.size)) is not None:
                keys[path] = key_of(file.language, content)
                sources[keys[path]] = file.language.key, content
        return keys, sources


def _keyed_by_content(contents: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[bytes, Source]]:
    """Returns the cache key of each path, and the source for each key."""
    written_in = {path: by_extension()[extension_of(path)] for path in contents}
    keys = {path: key_of(written_in[path], content) for path, content in contents.items()}
    return keys, {keys[path]: (written_in[path].key, content) for path, content in contents.items()}


def _public_commits(root: str, exclude: Sequence[str]) -> list[git.Commit]:
    """Returns the recent commits without their excluded paths, and without those that changed no other."""
    private = PrivatePaths(root, exclude)
    commits = (each._replace(paths=list(private.shown(each.paths))) for each in git.recent_commits(root))
    return [commit for commit in commits if commit.paths]


def _split_into_batches(sources: Mapping[str, SourceFile], done: Container[str]) -> list[_Batch]:
    """Batches the sources that are not `done`. Tests go last, so that a partial map shows the product."""
    paths = [path for path in sources if path not in done]
    batches: list[_Batch] = []
    size = 0
    for path in sorted(paths, key=lambda path: (is_test(sources[path].language, path), path)):
        if not batches or len(batches[-1]) == _BATCH_FILES or size >= _BATCH_BYTES:
            batches.append({})
            size = 0
        batches[-1][path] = sources[path]
        size += sources[path].size
    return batches
