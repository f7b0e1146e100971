"""The actor that keeps the settings in step with `config.toml`."""

import logging
import math
import time

import anyio

from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.settings import GetSettings, Settings, SettingsChanged
from elbowroom.protocol.requester import asked_at
from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.actor import Actor, concurrent_handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.files import load_config
from elbowroom.services.storage.home import Home

log = logging.getLogger(__name__)

# Each request reads the file anyway. This is for what no request leads to, such as opening the HTTP port.
_CHECK_INTERVAL = 2.0

# An editor empties or renames the file before it writes, and for that moment nothing would be excluded.
_SAVE_TIME = 0.1
_LONGEST_SAVE = 2.0


class SettingsFile(Actor):
    """Answers with the settings as the file has them now or, if it is broken, as it last had them."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._home = home
        self._mesh = mesh
        self._reading = anyio.Lock()
        self._read_at = -math.inf  # When the last finished check began.
        self._found: Config | str | None = None
        self._config: Config | None = None
        self._problem: str | None = None

    async def start(self) -> None:
        self._adopt(await self._read())
        self.tasks.start_soon(self._keep_checking)

    def report(self) -> Json:
        return {"problem": f"{self._problem} The last good settings apply."} if self._problem else {}

    @concurrent_handler
    async def _get_settings(self, request: GetSettings) -> Settings:
        await self._check()
        if self._config is None:
            raise Refusal(self._problem)
        return Settings(self._config, self._problem)

    async def _keep_checking(self) -> None:
        while True:
            await anyio.sleep(_CHECK_INTERVAL)
            await self._check()

    async def _check(self) -> None:
        """Brings the settings up to date. One reading serves all who asked before it began."""
        asked = asked_at()
        if self._read_at > asked:
            return
        async with self._reading:
            if self._read_at <= asked:
                began = time.monotonic()
                await self._follow_file()
                self._read_at = began

    async def _follow_file(self) -> None:
        earlier, found = self._found, await self._read()
        if found == earlier:
            return
        with anyio.move_on_after(_LONGEST_SAVE):
            while found != earlier:
                await anyio.sleep(_SAVE_TIME)
                earlier, found = found, await self._read()
        self._adopt(found)
        self._mesh.publish(SettingsChanged())

    def _adopt(self, found: Config | str) -> None:
        self._found = found
        if isinstance(found, Config):
            self._config, self._problem = found, None
        else:
            self._problem = found
            log.warning("%s", found)

    async def _read(self) -> Config | str:
        """Returns the settings that the file holds now, or a sentence that names its fault."""
        try:
            return await anyio.to_thread.run_sync(load_config, self._home, abandon_on_cancel=True)
        except Refusal as refusal:
            return f"{str(refusal).rstrip('.')}."
