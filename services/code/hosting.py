"""The daemon's side of the code index, which runs in a process of its own."""

from contextlib import suppress

import anyio
from anyio import to_thread
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import EVICT_AFTER, DrawMap, Indexing
from elbowroom.protocol.messages.settings import GetSettings, SettingsChanged
from elbowroom.protocol.wire import Json
from elbowroom.services.client.link import own_command
from elbowroom.services.code.forgetting import forget_what_must_not_be_kept
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.runtime.actor import concurrent_handler
from elbowroom.services.runtime.hosted import HostedActor, ProcessEnded
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.home import Home

# The process saves an index as it evicts it, which takes seconds at most.
_TIME_TO_SAVE = 30.0


class CodeHost(HostedActor):
    """Passes requests to the index process, and ends it when the user changes what is excluded."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        command = [*own_command(), "map", "--serve-index", str(home.state)]
        super().__init__(command, idle_limit=EVICT_AFTER + _TIME_TO_SAVE)
        self._home = home
        self._mesh = mesh
        self._exclude: tuple[str, ...] | None = (
            None  # The setting that the process and the caches agree with.
        )
        self._settling = anyio.Lock()

    async def start(self) -> None:
        self.tasks.start_soon(self._follow_settings)

    def report(self) -> Json:
        return {"projects": 0, "workers": 0, **super().report()}

    @concurrent_handler
    async def draw(self, request: DrawMap) -> str | Indexing:
        """Answers from the index process. Drawing changes nothing, so a request that it lost is repeated."""
        with suppress(ProcessEnded):
            return await self._draw_under_settings(request)
        return await self._draw_under_settings(request)

    async def _draw_under_settings(self, request: DrawMap) -> str | Indexing:
        private = client_exclusions(await self._settle_exclusions())
        return await self.forward(evolve(request, private=private))

    async def _settle_exclusions(self) -> tuple[str, ...]:
        """Returns the `exclude` setting, once nothing in memory or on disk holds what it excludes."""
        async with self._settling:
            exclude = (await self._mesh.ask(GetSettings())).config.exclude
            if exclude != self._exclude:
                await self.end_process()
                await to_thread.run_sync(forget_what_must_not_be_kept, self._home.state, exclude)
                self._exclude = exclude
            return exclude

    async def _follow_settings(self) -> None:
        while True:  # Subscribes again if it fell behind.
            with self._mesh.subscribe(SettingsChanged, capacity=1) as changes:
                with suppress(Refusal):  # The next request tries again, and reports it.
                    await self._settle_exclusions()
                await anext(changes, None)
