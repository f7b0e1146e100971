"""The code index actor, which keeps the projects in use up to date and evicts idle ones."""

import math
from contextlib import suppress
from typing import NamedTuple

import anyio
from anyio import to_thread

from elbowroom.protocol.errors import Refusal, Unavailable
from elbowroom.protocol.messages.code import DrawMap, Indexing, Refresh
from elbowroom.protocol.messages.settings import GetSettings, SettingsChanged
from elbowroom.protocol.requester import current_requester, on_behalf_of
from elbowroom.protocol.wire import Json
from elbowroom.services.code.files.changes import find_changes
from elbowroom.services.code.forgetting import CACHE_PREFIX, forget_if_more_is_excluded
from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.pool import ParserPool
from elbowroom.services.code.project import Project
from elbowroom.services.code.rank.focus import MapOptions
from elbowroom.services.code.rank.render import draw_map
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.runtime.actor import Actor, concurrent_handler
from elbowroom.services.runtime.compute import compute
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.memory import EvictionPolicy, trim_heap
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.home import Home

# An evicted index comes back from the cache in a fraction of the time that it took to make.
EVICT_AFTER = 10 * 60.0


class _ProjectKey(NamedTuple):
    """Clients whose variables make the `exclude` setting mean different folders share no index."""

    root: str
    exclude: tuple[str, ...]


class _LoadedProject:
    """A project held in memory, with the state of its refreshes for callers to wait on."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.lifetime = anyio.CancelScope()
        self.wanted = anyio.Event()
        self.refreshed = Condition()
        self.began_at = -math.inf  # When the latest refresh began, finished or not.
        self.fresh_as_of = -math.inf
        self.refusal: str | None = None
        self.requester = current_requester()  # Whose git the next refresh runs.

    async def refresh(self) -> None:
        self.wanted = anyio.Event()
        self.began_at = anyio.current_time()
        try:
            await self.project.refresh()
            self.refusal = None
        except* Refusal as refusals:
            self.refusal = str(refusals.exceptions[0])
        self.fresh_as_of = self.began_at
        self.refreshed.notify_all()


class CodeIndex(Actor):
    """The actor that owns each loaded project, the parser processes and the outline cache."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._home = home
        self._mesh = mesh
        self._exclude: tuple[str, ...] | None = None  # The setting that the projects and caches agree with.
        self._settling = anyio.Lock()
        self._cache = OutlineCache(home.state / f"{CACHE_PREFIX}.sqlite")
        self._pool = ParserPool()
        self._projects: dict[_ProjectKey, _LoadedProject] = {}
        self._eviction = EvictionPolicy(EVICT_AFTER)

    async def start(self) -> None:
        self.tasks.start_soon(self._follow_settings)

    def report(self) -> Json:
        errors = {"cache_error": self._cache.last_error} if self._cache.last_error else {}
        return {"projects": len(self._projects), "workers": len(self._pool.running), **errors}

    @concurrent_handler
    async def refresh(self, request: Refresh) -> Indexing:
        """Reports how far indexing has got. Callers share one refresh, which goes on after they leave."""
        key = await self._key_of(request.root)
        if key not in self._projects:
            self._projects[key] = _LoadedProject(Project(key.root, self._cache, self._pool, key.exclude))
            self.tasks.start_soon(self._refresh_until_evicted, key, self._projects[key])
        loaded = self._projects[key]
        self._eviction.use(key)
        if loaded.began_at < request.since:
            loaded.requester = current_requester()
            loaded.wanted.set()
        with anyio.move_on_after(request.wait):
            while loaded.fresh_as_of < request.since:
                await loaded.refreshed.wait()
        finished = loaded.fresh_as_of >= request.since
        if finished and loaded.refusal:
            raise Refusal(loaded.refusal)
        return Indexing(*loaded.project.progress, finished)

    @concurrent_handler
    async def draw(self, request: DrawMap) -> str:
        """Writes the map, from a partial index if the refresh has not finished."""
        if (loaded := self._projects.get(await self._key_of(request.root))) is None:
            raise Unavailable("The code index restarted during this request. Try again.")
        index = loaded.project.index
        if index is None or loaded.fresh_as_of < request.since:
            index = await loaded.project.index_so_far()
        changes = None
        if request.changed.strip():
            changes = await to_thread.run_sync(
                find_changes, request.root, request.changed, loaded.project.exclude, abandon_on_cancel=True
            )
        options = MapOptions(request.query, changes, request.exclude, request.outline)
        return await compute(draw_map, index, request.anchors, request.token_budget, options)

    async def _key_of(self, root: str) -> _ProjectKey:
        return _ProjectKey(root, client_exclusions(await self._settle_exclusions()))

    async def _settle_exclusions(self) -> tuple[str, ...]:
        """Returns the `exclude` setting, once nothing in memory or on disk holds what it excludes."""
        async with self._settling:
            exclude = (await self._mesh.ask(GetSettings())).config.exclude
            if exclude != self._exclude:
                while self._projects:
                    key, loaded = self._projects.popitem()
                    loaded.lifetime.cancel()
                    self._eviction.forget(key)
                await to_thread.run_sync(forget_if_more_is_excluded, self._home.state, exclude)
                self._exclude = exclude
            return exclude

    async def _follow_settings(self) -> None:
        while True:  # Subscribes again if it fell behind.
            with self._mesh.subscribe(SettingsChanged, capacity=1) as changes:
                with suppress(Refusal):  # The next request tries again, and reports it.
                    await self._settle_exclusions()
                await anext(changes, None)

    async def _refresh_until_evicted(self, key: _ProjectKey, loaded: _LoadedProject) -> None:
        with loaded.lifetime:
            while loaded.wanted.is_set() or not self._eviction.should_drop(key):
                with anyio.CancelScope(deadline=self._eviction.next_check(key)):
                    await loaded.wanted.wait()
                await anyio.lowlevel.checkpoint_if_cancelled()
                if loaded.wanted.is_set():
                    with on_behalf_of(loaded.requester):
                        await loaded.refresh()
                    await anyio.lowlevel.checkpoint_if_cancelled()
                    self._eviction.use(key, loaded.project.nbytes)
            self._eviction.forget(key)
            del self._projects[key]
        del loaded
        await trim_heap()
