"""Entry points that import the MCP SDK on first use, since it takes as long to import as the whole daemon."""

import gc
from collections.abc import Callable
from functools import cache
from importlib import import_module

import anyio
from anyio.abc import TaskStatus

from elbowroom.protocol.config import HttpSettings
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.settings import GetSettings, SettingsChanged
from elbowroom.protocol.wire import Hello, Json
from elbowroom.services.mcp.address import http_address
from elbowroom.services.runtime.actor import Actor
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving.channel import Channel
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.serving.hosting import listen_on_loopback
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.toolbox import Toolbox


async def serve_mcp(channel: Channel, toolbox: Toolbox) -> None:
    """Serves one MCP client. The first client waits for the import, while other requests go on."""
    await anyio.to_thread.run_sync(_import_sdk)
    from elbowroom.services.mcp.session import serve_session

    await serve_session(channel, toolbox)


class HttpSwitch(Actor):
    """Serves MCP over HTTP while the settings enable it, on the port that they name."""

    def __init__(
        self, home: Home, mesh: Mesh, toolbox_for: Callable[[Hello], Toolbox], client_counter: ClientCounter
    ) -> None:
        self._home = home
        self._mesh = mesh
        self._toolbox_for = toolbox_for
        self._client_counter = client_counter
        self._report: Json = {}

    async def start(self) -> None:
        await self.tasks.start(self._follow_settings)

    def report(self) -> Json:
        return self._report

    async def _follow_settings(self, task_status: TaskStatus[None]) -> None:
        announce_start: Callable[[], None] | None = task_status.started
        while True:
            with self._mesh.subscribe(SettingsChanged, capacity=16) as changes:
                settings = await self._settings()
                async with anyio.create_task_group() as serving:
                    self._report = await serving.start(self._serve, settings)
                    if announce_start:
                        announce_start()
                        announce_start = None
                    async for _ in changes:
                        if await self._settings() != settings:
                            break
                    serving.cancel_scope.cancel()

    async def _settings(self) -> HttpSettings:
        return (await self._mesh.ask(GetSettings())).config.http

    async def _serve(self, settings: HttpSettings, task_status: TaskStatus[Json]) -> None:
        if not settings.enabled:
            task_status.started({"enabled": False})
            return
        try:
            address = await anyio.to_thread.run_sync(http_address, self._home, settings)
            # Clients have this port in their settings, so a taken one is a failure, not a reason to move.
            listener = listen_on_loopback(address.port)
        except (OSError, Refusal) as error:
            task_status.started({"state": "failed", "last_error": str(error)})
            return
        with listener:
            # The port is open first, so a client that comes during a slow import waits, and is not refused.
            await anyio.to_thread.run_sync(_import_sdk)
            from elbowroom.services.mcp.http import HttpTransport

            task_status.started({"url": address.url})
            await HttpTransport(address.token, self._toolbox_for, self._client_counter).serve(listener)


@cache
def _import_sdk() -> None:
    gc.disable()  # An import makes many objects and no garbage.
    try:
        import_module("mcp.server.lowlevel")
        gc.freeze()  # Otherwise each full collection stops every client to walk the SDK's classes.
    finally:
        gc.enable()
