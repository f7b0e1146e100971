"""Makes a map in this process, for `elbowroom map`. It needs no daemon, and is never partial."""

import math
import os
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any

import anyio
import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import CODE_INDEX
from elbowroom.protocol.messages.settings import GetSettings, Settings
from elbowroom.protocol.wire import Hello
from elbowroom.services.client.roots import absolute_path
from elbowroom.services.code.actor import CodeIndex
from elbowroom.services.code.tools import MapArguments, map_project
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.supervisor import Child, Supervisor
from elbowroom.services.storage.files import load_config
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.tool import Call, Progress

if TYPE_CHECKING:
    from rich.status import Status


class _FixedSettings(Actor):
    """Answers with the settings as they were when the command started."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @handler
    async def _get_settings(self, request: GetSettings) -> Settings:
        return self._settings


def print_map(project: str, seeds: tuple[str, ...], budget: int | None, **options: Any) -> None:
    """Indexes `project` and prints its map, with a spinner meanwhile if stderr is a terminal.

    `options` are the other fields of `MapArguments`.
    """
    arguments = MapArguments(seed_anchors=seeds, token_budget=budget, **options)
    client = Hello("control", cwd=os.path.realpath(absolute_path(project)))
    with ExitStack() as stack:

        @cache
        def spinner() -> "Status":
            from rich.console import Console

            return stack.enter_context(Console(stderr=True).status(""))

        async def show(done: float, message: str) -> None:
            if os.isatty(2):
                spinner().update(message)

        result = anyio.run(_map, Settings(load_config(Home.locate())), client, arguments, show)
    if isinstance(result, Refusal):
        raise result
    click.echo(result)


async def _map(
    settings: Settings, client: Hello, arguments: MapArguments, progress: Progress
) -> str | Refusal:
    mesh = Mesh()
    actors = [
        Child(GetSettings.to, lambda: _FixedSettings(settings)),
        Child(CODE_INDEX, lambda: CodeIndex(Home.locate(), mesh)),
    ]
    async with Supervisor(mesh).running(actors):
        try:
            return await map_project(arguments, Call(mesh, client, progress), partial_after=math.inf)
        except Refusal as refusal:
            return refusal  # Raised here, it would reach the caller inside an exception group.
