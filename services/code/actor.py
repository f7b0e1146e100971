"""The code index actor, which keeps the projects in use up to date and evicts idle ones."""

import math
import time
from pathlib import Path
from typing import NamedTuple

import anyio
from anyio import to_thread

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import EVICT_AFTER, DrawMap, Indexing
from elbowroom.protocol.requester import current_requester, on_behalf_of
from elbowroom.protocol.wire import Json
from elbowroom.services.code.forgetting import OUTLINES, SAVED_INDEXES
from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.pool import ParserPool
from elbowroom.services.code.project import Project
from elbowroom.services.code.rank.focus import MapOptions
from elbowroom.services.code.rank.render import draw_map
from elbowroom.services.code.saving import SavedIndex
from elbowroom.services.runtime.actor import Actor, concurrent_handler
from elbowroom.services.runtime.compute import compute
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.memory import EvictionPolicy, trim_heap


class _ProjectKey(NamedTuple):
    """Clients whose variables make the `exclude` setting mean different folders share no index."""

    root: str
    exclude: tuple[str, ...]


class _LoadedProject:
    """A project held in memory, with the state of its refreshes for callers to wait on."""

    def __init__(self, project: Project, saved: SavedIndex) -> None:
        self.project = project
        self.saved = saved
        self.wanted = anyio.Event()
        self.refreshed = Condition()
        self.began_at = -math.inf  # When the latest refresh began, finished or not.
        self.fresh_as_of = -math.inf
        self.refusal: str | None = None
        self.requester = current_requester()  # Whose git the next refresh runs.

    async def refresh(self) -> None:
        self.wanted = anyio.Event()
        self.began_at = time.monotonic()
        try:
            with on_behalf_of(self.requester):
                await self.project.refresh()
            self.refusal = None
        except* Refusal as refusals:
            self.refusal = str(refusals.exceptions[0])
        self.fresh_as_of = self.began_at
        self.refreshed.notify_all()

    async def save(self) -> None:
        await to_thread.run_sync(self.saved.save, self.project.indexed)


class CodeIndex(Actor):
    """The actor that owns each loaded project, the parser processes and the caches in the `state` folder."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._cache = OutlineCache(state / OUTLINES)
        self._pool = ParserPool()
        self._projects: dict[_ProjectKey, _LoadedProject] = {}
        self._eviction = EvictionPolicy(EVICT_AFTER)

    async def start(self) -> None:
        self.tasks.start_soon(self._pool.end_with_task)

    def report(self) -> Json:
        errors = {"cache_error": self._cache.last_error} if self._cache.last_error else {}
        return {"projects": len(self._projects), "workers": len(self._pool.running), **errors}

    async def save(self) -> None:
        """Saves every index now, for a process that is about to end."""
        for loaded in list(self._projects.values()):
            await loaded.save()

    @concurrent_handler
    async def draw(self, request: DrawMap) -> str | Indexing:
        """Writes the map once the index is fresh. Callers share one refresh, which outlasts their wait."""
        loaded = self._use(_ProjectKey(request.root, request.private))
        if loaded.began_at < request.since:
            loaded.requester = current_requester()
            loaded.wanted.set()
        with anyio.move_on_after(request.wait):
            await loaded.refreshed.wait_for(lambda: loaded.fresh_as_of >= request.since)
        index = loaded.project.index
        if loaded.fresh_as_of < request.since:
            if not request.may_be_partial:
                return Indexing(*loaded.project.progress)
            index = await loaded.project.index_so_far()
        elif loaded.refusal or index is None:
            raise Refusal(loaded.refusal)
        changes = await loaded.project.changes_in(request.changed) if request.changed.strip() else None
        options = MapOptions(request.query, changes, request.exclude, request.outline)
        return await compute(draw_map, index, request.anchors, request.token_budget, options)

    def _use(self, key: _ProjectKey) -> _LoadedProject:
        if key not in self._projects:
            project = Project(key.root, self._cache, self._pool, key.exclude)
            self._projects[key] = _LoadedProject(project, SavedIndex(self._state / SAVED_INDEXES, *key))
            self.tasks.start_soon(self._refresh_until_evicted, key)
        self._eviction.use(key)
        return self._projects[key]

    async def _refresh_until_evicted(self, key: _ProjectKey) -> None:
        """Saves the index at the first pause after it was made, and again as it is evicted."""
        loaded = self._projects[key]
        loaded.project.indexed = await to_thread.run_sync(loaded.saved.load, abandon_on_cancel=True)
        is_new = loaded.project.indexed is None
        while loaded.wanted.is_set() or not self._eviction.should_drop(key):
            with anyio.CancelScope(deadline=self._eviction.next_check(key)):
                await loaded.wanted.wait()
            if loaded.wanted.is_set():
                await loaded.refresh()
                self._eviction.use(key, loaded.project.indexed.nbytes if loaded.project.indexed else 0)
            elif is_new:
                is_new = False
                await loaded.save()
                await trim_heap()
        self._eviction.forget(key)
        del self._projects[key]
        await loaded.save()
        del loaded
        await trim_heap()
