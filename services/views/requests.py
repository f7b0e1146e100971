"""Declares the requests by which a page reads and changes which root is on screen."""

import math
import os
from contextlib import suppress

import anyio

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import CrossMounts, GetProgress, GetScan, Rescan, WaitForScan
from elbowroom.protocol.messages.screen import GetShown, SetMarkedOnly, Show
from elbowroom.protocol.messages.transport import GetEndpoint, IssueTicket
from elbowroom.protocol.paths import path_of_url
from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import screen as views
from elbowroom.services.client.roots import canonical_root
from elbowroom.services.host.desktop import has_desktop
from elbowroom.services.host.volumes import volumes
from elbowroom.services.serving.loopback import HOST, page_token
from elbowroom.services.toolkit.scans import root_of
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers

# A root that has gone fails at once. A host that is slow to answer is not waited for.
_START_SECONDS = 2.0
_START_POLL_SECONDS = 0.02


@answers(views.SCREEN)
async def screen(arguments: Nothing, call: Call) -> views.ScreenState:
    shown = await call.mesh.ask(GetShown())
    return views.ScreenState(shown.root, shown.recent, shown.marked_only, real_home(), has_desktop())


@answers(views.LIST_VOLUMES)
async def list_volumes(arguments: Nothing, call: Call) -> views.Volumes:
    return views.Volumes(await anyio.to_thread.run_sync(volumes, abandon_on_cancel=True))


@answers(views.ADDRESS)
async def address(arguments: Nothing, call: Call) -> views.Address:
    endpoint = await call.mesh.ask(GetEndpoint())
    page = f"http://{HOST}:{endpoint.port}/"
    ticket = await call.mesh.ask(IssueTicket())
    return views.Address(f"{page}#token={page_token(endpoint.token)}", f"{page}#ticket={ticket}")


@answers(views.SHOW)
async def show(arguments: views.ShowArguments, call: Call) -> views.ShownRoot:
    """Scans a root, and puts it on every page."""
    root = await anyio.to_thread.run_sync(_root_named, arguments.path, abandon_on_cancel=True)
    await _start_scanning(call, root)
    scan = await call.mesh.ask(GetScan(root))  # Refuses what cannot be scanned, before it is on screen.
    await call.mesh.ask(Show(root))
    return views.ShownRoot(root, scan.refresh_failure)


async def _start_scanning(call: Call, root: str) -> None:
    """Scans a root unless that is being done, and returns once the scan is under way or has failed."""
    running = await call.mesh.ask(GetProgress(root)) is not None
    ticket = await call.mesh.ask(Rescan(root, asked=-math.inf if running else math.inf))
    with anyio.move_on_after(_START_SECONDS), suppress(Refusal):  # The scan that is left says why.
        while progress := await call.mesh.ask(WaitForScan(root, _START_POLL_SECONDS, ticket)):
            if progress.folders:
                break


@answers(views.CROSS_MOUNTS)
async def cross_mounts(arguments: views.CrossMountsArguments, call: Call) -> Nothing:
    """Sets whether a root's scans enter other local file systems. By default the configuration decides."""
    root = await anyio.to_thread.run_sync(_root_named, arguments.path, abandon_on_cancel=True)
    await call.mesh.ask(CrossMounts(root, arguments.enabled))
    return Nothing()


@answers(views.GO_HOME)
async def go_home(arguments: Nothing, call: Call) -> Nothing:
    await call.mesh.ask(Show(None))
    return Nothing()


@answers(views.MARKED_ONLY)
async def marked_only(arguments: views.MarkedOnlyArguments, call: Call) -> Nothing:
    await call.mesh.ask(SetMarkedOnly(await root_of(call), arguments.on))
    return Nothing()


def _root_named(typed: str) -> str:
    """Resolves a typed root. A page has no working directory, so a relative path starts from home."""
    path = typed if os.path.exists(typed) else path_of_url(typed.strip().strip("\"'"))
    if not path or "\0" in path:
        raise Refusal("path: name a folder, like ~/Downloads.")
    return canonical_root(path if path.startswith(("/", "~")) or "://" in path else f"~/{path}")


SCREEN_VIEWS: Answers = [screen, list_volumes, address, show, cross_mounts, go_home, marked_only]
