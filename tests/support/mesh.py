"""Actors in this process, for tests that need no daemon."""

from contextlib import asynccontextmanager

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.settings import GetSettings, Settings
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.supervisor import Child, Supervisor


class FixedSettings(Actor):
    """Settings with no file behind them, and so no thread to upset a virtual clock."""

    def __init__(self, config):
        self._config = config

    @handler
    async def _get_settings(self, request: GetSettings):
        return Settings(self._config)


@asynccontextmanager
async def running(config=None, **builders):
    """A mesh with one actor for each `name=lambda mesh: Actor(...)`, and by default fixed settings."""
    mesh = Mesh()
    builders = {"settings": lambda _: FixedSettings(config or Config())} | builders
    children = [Child(name, lambda build=build: build(mesh)) for name, build in builders.items()]
    async with Supervisor(mesh).running(children):
        yield mesh
