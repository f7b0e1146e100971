"""Runs the code index in this process: once for `elbowroom map`, or for as long as the daemon wants it."""

import gc
import math
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import CODE_INDEX
from elbowroom.protocol.wire import Hello
from elbowroom.services.client.roots import absolute_path
from elbowroom.services.code.actor import CodeIndex
from elbowroom.services.code.forgetting import forget_what_must_not_be_kept
from elbowroom.services.code.tools import MapArguments, map_project
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.runtime.hosted import serve_hosted
from elbowroom.services.runtime.memory import limit_heaps
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.supervisor import Child, Supervisor
from elbowroom.services.storage.files import load_config
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.tool import Call, Progress

if TYPE_CHECKING:
    from rich.status import Status


def serve_index_in(state: Path) -> None:
    """Answers the daemon that started this process, with the caches in its `state` folder."""
    limit_heaps()
    gc.freeze()  # Or each full collection walks the imported modules.
    gc.set_threshold(50_000)  # Indexing makes millions of objects, and few cycles.
    gc.enable()
    anyio.run(serve_hosted, Child(CODE_INDEX, lambda: CodeIndex(state)))


def print_map(project: str, arguments: MapArguments) -> None:
    """Indexes `project` and prints its whole map, with a spinner meanwhile if stderr is a terminal."""
    limit_heaps()
    client = Hello("control", cwd=os.path.realpath(absolute_path(project)))
    home = Home.locate()
    exclude = load_config(home).exclude
    forget_what_must_not_be_kept(home.state, exclude)
    with ExitStack() as stack:

        @cache
        def spinner() -> "Status":
            from rich.console import Console

            return stack.enter_context(Console(stderr=True).status(""))

        async def show(done: float, message: str) -> None:
            if os.isatty(2):
                spinner().update(message)

        def write(text: str) -> None:
            stack.close()
            click.echo(text)

        error = anyio.run(_map, home, client, arguments, client_exclusions(exclude), show, write)
    if error:
        raise error


async def _map(
    home: Home,
    client: Hello,
    arguments: MapArguments,
    exclude: tuple[str, ...],
    progress: Progress,
    write: Callable[[str], None],
) -> Refusal | OSError | None:
    """Returns what went wrong, since an error raised here would reach the caller in an exception group."""
    mesh, index = Mesh(), CodeIndex(home.state)
    async with Supervisor(mesh).running([Child(CODE_INDEX, lambda: index)]):
        try:
            write(await map_project(arguments, Call(mesh, client, progress), exclude, math.inf))
        except (Refusal, OSError) as error:
            return error
        await index.save()
        return None
