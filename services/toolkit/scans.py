"""Finds the tree that a call is about, and waits for it no longer than a client will."""

from collections.abc import Sequence

import anyio

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.messages.disk import GetScan, Scan, WaitForScan
from elbowroom.protocol.messages.screen import GetShownRoot
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_size
from elbowroom.services.toolkit.tool import MAX_WAIT_SECONDS, Call

# The ticket of the scan that begins when a root is first asked for, which is what refreshes a snapshot.
FIRST_TICKET = 1

_REPORT_EVERY = 1.0


async def root_of(call: Call) -> str:
    """Returns the root that the client is confined to, or else the one on screen, or else the home folder."""
    if call.client.root:
        return call.client.root
    shown = await call.mesh.ask(GetShownRoot()) if call.mesh.serves(GetShownRoot) else None
    return shown or real_home()


async def scan_so_far(call: Call, about: Sequence[str | None] = (), *, judged: bool = True) -> Scan:
    """Returns the root's scan as it stands, which may be partial or saved. `GetScan` explains the options."""
    return await call.mesh.ask(GetScan(await root_of(call), tuple(about), judged=judged))


async def scan_of(
    call: Call, about: Sequence[str | None] = (), *, reread: bool = False, judged: bool = True
) -> Scan:
    """Returns a whole tree if there is one in time, else a partial one. `GetScan` explains the options."""
    root = await root_of(call)
    await wait_for_scan(call, root)
    return await call.mesh.ask(GetScan(root, tuple(about), reread, judged))


async def wait_for_scan(call: Call, root: str, ticket: int = 0) -> bool:
    """Waits for a scan while reporting its progress, and says whether it ended in time.

    An agent's call tries a failed first scan again. A view's does not: it asks at every event, and a scan
    would raise another.
    """
    retry = call.client.role != "view"
    give_up = anyio.current_time() + MAX_WAIT_SECONDS
    reported = 0
    while progress := await call.mesh.ask(WaitForScan(root, _REPORT_EVERY, ticket, retry)):
        retry = False
        reported = max(reported + 1, progress.files)
        await call.progress(
            reported, f"Scanned {counted(progress.files, 'file')}, {format_size(progress.bytes)}"
        )
        if anyio.current_time() >= give_up:
            return False
    return True
