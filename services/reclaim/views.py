"""Answers the view requests behind the review screens and `elbowroom clean`."""

import time
from contextlib import suppress

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.marks import MarkIndex
from elbowroom.protocol.messages.disk import GetScan, Rescan, Scan
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.protocol.text import quoted
from elbowroom.protocol.views import Nothing, Reply, Text
from elbowroom.protocol.views import removal as views
from elbowroom.services.reclaim import messages
from elbowroom.services.reclaim.planning.freshness import age_warning, require_trusted, why_untrusted
from elbowroom.services.reclaim.wording.confirmations import select
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.scans import root_of, wait_for_scan
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers

_LONGEST_LOG = 100_000


@answers(views.RECLAIMABLE)
async def reclaimable(arguments: views.ReviewArguments, call: Call) -> views.Review:
    """Returns a plan of the cleanup targets and `safe` marks, largest first. Waits for a first scan."""
    root = await root_of(call)
    await _wait_until_scanned(call, root)
    scan = await call.mesh.ask(GetScan(root))
    if arguments.rescan and scan.local and await anyio.to_thread.run_sync(_is_outdated, scan):
        # A saved scan is already being refreshed, and that will do.
        rescan = Rescan(root, asked=scan.dated) if scan.from_snapshot else Rescan(root)
        await _wait_until_scanned(call, root, await call.mesh.ask(rescan))
        scan = await call.mesh.ask(GetScan(root))
    await call.progress(0, "Checking what can go…")
    return await call.mesh.ask(messages.MakePlan(scan, arguments.duplicates, arguments.picked))


@answers(views.SELECTION)
async def selection(arguments: views.SelectionArguments, call: Call) -> views.Selection:
    """Says what these items of a plan would free together, and which of them would stay."""
    plan = await call.mesh.ask(messages.GetPlan(await root_of(call), arguments.plan))
    unknown = [path for path in arguments.paths if path not in plan.items]
    if unknown and not arguments.method:
        raise Refusal(f"{quoted(unknown[0])} is not on that list.")
    marks = await call.mesh.ask(GetMarks(plan.root)) if unknown else ()
    return await compute(lambda: select(plan, arguments.paths, arguments.method, MarkIndex(marks)))


@answers(views.RECLAIM)
async def reclaim(arguments: views.ReclaimArguments, call: Call) -> views.Removed:
    """Removes each path that is still as it was shown, then rescans. The reply has an outcome for each."""
    root = await root_of(call)
    scan = await call.mesh.ask(GetScan(root))
    if not scan.from_snapshot:
        await anyio.to_thread.run_sync(require_trusted, scan)
    plan = await call.mesh.ask(messages.GetPlan(root, arguments.plan))
    if scan.from_snapshot:  # The tree was unloaded while the user was choosing.
        await _wait_until_scanned(call, root, await call.mesh.ask(Rescan(root, asked=scan.dated)))
        scan = await call.mesh.ask(GetScan(root))
        await anyio.to_thread.run_sync(require_trusted, scan)
    return await _run(
        call, messages.Remove(plan, arguments.paths, arguments.method, scan), root, views.Removed
    )


@answers(views.RESTORE)
async def restore(arguments: views.RestoreArguments, call: Call) -> views.TrashResult:
    """Puts trashed items back, and overwrites nothing."""
    if arguments.ids is not None and arguments.batch is not None:
        raise Refusal("Give `batch` or `ids`, not both.")
    root = await root_of(call)
    scope = _scope(call, root, named=arguments.ids is not None or arguments.batch is not None)
    request = messages.Restore(scope, root, arguments.ids, arguments.dry_run, arguments.batch)
    return await _run(call, request, root, views.TrashResult)


@answers(views.EMPTY_TRASH)
async def empty_trash(arguments: views.EmptyArguments, call: Call) -> views.TrashResult:
    """Deletes trashed items for good."""
    root = await root_of(call)
    scope = _scope(call, root, named=arguments.ids is not None)
    return await _run(
        call, messages.EmptyTrash(scope, root, arguments.ids, arguments.dry_run), root, views.TrashResult
    )


@answers(views.BATCH_STATUS)
async def batch_status(arguments: Nothing, call: Call) -> views.BatchStatus:
    return await call.mesh.ask(messages.GetBatchStatus(await root_of(call)))


@answers(views.STOP_REMOVAL)
async def stop_removal(arguments: Nothing, call: Call) -> Nothing:
    """Ends the root's batches after the current item. Each still gets its own reply."""
    await call.mesh.ask(messages.StopBatches(await root_of(call)))
    return Nothing()


@answers(views.REMOVALS)
async def removals(arguments: views.LogArguments, call: Call) -> views.Removals:
    root = await root_of(call) if arguments.within else "/"
    return views.Removals(await call.mesh.ask(messages.GetRemovals(min(arguments.limit, _LONGEST_LOG), root)))


@answers(views.HISTORY)
async def history(arguments: views.LogArguments, call: Call) -> views.History:
    root = await root_of(call) if arguments.within else "/"
    return await call.mesh.ask(messages.GetHistory(min(arguments.limit, _LONGEST_LOG), root))


@answers(views.TRASH_TOTAL)
async def trash_total(arguments: Nothing, call: Call) -> Text:
    """Measures what Elbowroom trashed from under the root. The text is empty if there is none."""
    return Text(await call.mesh.ask(messages.MeasureTrash(await root_of(call))))


def _is_outdated(scan: Scan) -> bool:
    return bool(why_untrusted(scan) or age_warning(scan, time.time()))


def _scope(call: Call, root: str, named: bool) -> str:
    """Returns the folder whose items a request may touch. An id or a batch needs no root on screen."""
    return (call.client.root or "/") if named else root


async def _run(call: Call, request: messages.BatchRequest, root: str, reply: type[Reply]) -> Reply:
    """Queues a batch, and relays its progress until it and the scan after it have ended."""
    with await call.mesh.ask(request) as events:
        async for event in events:
            if isinstance(event, Refusal):
                raise event
            if isinstance(event, str):
                await call.progress(0, event)
                continue
            if event.rescan is not None:
                with suppress(Refusal):  # The outcomes matter more than a rescan that was stopped.
                    await wait_for_scan(call, root, event.rescan)
            assert isinstance(event.reply, reply)
            return event.reply
    raise Refusal("Elbowroom stopped during the batch. Its history says what was touched.")


async def _wait_until_scanned(call: Call, root: str, ticket: int = 0) -> None:
    while not await wait_for_scan(call, root, ticket):
        pass


RECLAIM_VIEWS: Answers = [
    reclaimable,
    selection,
    reclaim,
    batch_status,
    stop_removal,
    removals,
    history,
    trash_total,
    restore,
    empty_trash,
]
