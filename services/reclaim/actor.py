"""The actor that keeps the plans and the journal, and runs one batch of removals at a time."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Rescan
from elbowroom.protocol.views.removal import BatchStatus, History, Removal, Removed, Review, TrashResult
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.batch import Batch
from elbowroom.services.reclaim.copies.known import known_copies
from elbowroom.services.reclaim.copies.listing import CopyListing
from elbowroom.services.reclaim.copies.remover import keeping_copies
from elbowroom.services.reclaim.filesystem.space import FreeSpaceMeter
from elbowroom.services.reclaim.last_check import LastCheck
from elbowroom.services.reclaim.messages import (
    BatchEnd,
    BatchEvent,
    BatchEvents,
    EmptyTrash,
    GetBatchStatus,
    GetHistory,
    GetPlan,
    GetRemovals,
    MakePlan,
    MeasureTrash,
    RemovalsChanged,
    Remove,
    Restore,
    StopBatches,
)
from elbowroom.services.reclaim.planning.freshness import age_warning
from elbowroom.services.reclaim.planning.listing import describe_managed
from elbowroom.services.reclaim.planning.plan import RemovalPlan
from elbowroom.services.reclaim.planning.review import examine, review
from elbowroom.services.reclaim.planning.store import PlanStore
from elbowroom.services.reclaim.remnants import unfinished_deletions
from elbowroom.services.reclaim.removers import PathRemover
from elbowroom.services.reclaim.trash.freedesktop import warning_for
from elbowroom.services.reclaim.trash.history import RemovalHistory
from elbowroom.services.reclaim.trash.past import PastRemovals
from elbowroom.services.reclaim.turns import Turn, Turns
from elbowroom.services.reclaim.wording.lines import amount
from elbowroom.services.reclaim.wording.reports import removal_report
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.storage.database import Database
from elbowroom.services.storage.home import Home

# A listener that is this far behind misses some sentences of progress, but never the end.
_PROGRESS_BACKLOG = 64

BatchWork = Callable[[Turn], Awaitable[Removed | TrashResult]]


class Reclaimer(Actor):
    """Serves plans and removals. A running batch counts as a client, so the daemon stays to finish it."""

    def __init__(self, home: Home, mesh: Mesh, client_counter: ClientCounter | None = None) -> None:
        self._home = home
        self._mesh = mesh
        self._client_counter = client_counter or ClientCounter()
        self._turns = Turns(lambda: mesh.publish(RemovalsChanged()))
        self._plans = PlanStore()
        self._last_batch = 0

    async def start(self) -> None:
        self._database = await Database.open(self._home.state / "removals.sqlite", journal.MIGRATIONS)
        self.resources.callback(self._database.close)
        self._history = RemovalHistory(self._database, self._mesh)
        self._past = PastRemovals(self._database)
        await self._history.reconcile()

    @concurrent_handler
    async def _get_removals(self, request: GetRemovals) -> list[Removal]:
        return await self._past.latest(request.limit, request.root)

    @concurrent_handler
    async def _get_history(self, request: GetHistory) -> History:
        return await self._past.history(request.limit, request.root)

    @concurrent_handler
    async def _measure_trash(self, request: MeasureTrash) -> str:
        return await self._past.trash_total(request.root)

    @concurrent_handler
    async def _make_plan(self, request: MakePlan) -> Review:
        scan = request.scan
        examiner = await examine(scan, self._mesh)
        entries = await self._database.run(journal.entries)
        unfinished = unfinished_deletions(entries)
        shown = self._plans.shown_before(scan.root, request.picked)
        known = await known_copies(self._mesh, scan, examiner.marks, entries)
        copies = await anyio.to_thread.run_sync(
            CopyListing, examiner, known, known.sets if request.duplicates else ()
        )
        reviewed = await anyio.to_thread.run_sync(review, examiner, unfinished, shown, known, copies.items)
        notes = await anyio.to_thread.run_sync(lambda: examiner.notes)
        notes = [*notes, *filter(None, [await anyio.to_thread.run_sync(warning_for, scan.root)])]
        managed = await anyio.to_thread.run_sync(describe_managed, examiner)
        at_most, commands = examiner.findings.may_clone, {item.path: item.command for item in managed}
        plan = self._plans.add(scan.root, (item for item, _ in reviewed), commands, at_most, time.time())
        return Review(
            root=scan.root,
            plan=plan.id,
            scan=scan.started,
            outdated=age_warning(scan, examiner.now),
            notes=notes,
            at_most=at_most,
            items=[offer for _, offer in reviewed],
            managed=managed,
            duplicates=copies.describe() if request.duplicates else None,
        )

    @handler
    async def _get_plan(self, request: GetPlan) -> RemovalPlan:
        return self._plans.find(request.root, request.id, time.time())

    @handler
    async def _get_batch_status(self, request: GetBatchStatus) -> BatchStatus:
        return self._turns.status(request.root)

    @handler
    async def _stop_batches(self, request: StopBatches) -> None:
        self._turns.stop(request.root)

    @handler
    async def _remove(self, request: Remove) -> BatchEvents:
        return self._queue(Turn(request.plan.root, "Removing"), partial(self._run_removal, request))

    @handler
    async def _restore(self, request: Restore) -> BatchEvents:
        turn = Turn(request.seen_from, "Restoring", dry_run=request.dry_run)
        return self._queue(turn, partial(self._history.restore, request))

    @handler
    async def _empty_trash(self, request: EmptyTrash) -> BatchEvents:
        turn = Turn(request.seen_from, "Deleting", dry_run=request.dry_run)
        return self._queue(turn, partial(self._history.empty, request))

    def _queue(self, turn: Turn, work: BatchWork) -> BatchEvents:
        sender, receiver = anyio.create_memory_object_stream[BatchEvent](_PROGRESS_BACKLOG + 1)
        self.tasks.start_soon(self._run_in_turn, turn, work, sender)
        return receiver

    async def _run_in_turn(
        self, turn: Turn, work: BatchWork, listener: MemoryObjectSendStream[BatchEvent]
    ) -> None:
        def emit(event: BatchEvent) -> None:
            if not isinstance(event, str) or listener.statistics().current_buffer_used < _PROGRESS_BACKLOG:
                with suppress(anyio.BrokenResourceError):  # The listener has left.
                    listener.send_nowait(event)

        turn.on_progress = emit
        with listener, self._client_counter.counting():
            try:
                async with self._turns.taking(turn):
                    reply = await work(turn)
                    self._turns.record(turn, reply.statement)
                    emit(BatchEnd(reply, await self._rescan_after(turn, reply)))
            except Refusal as refusal:
                emit(refusal)

    async def _rescan_after(self, turn: Turn, reply: Removed | TrashResult) -> int | None:
        """Has the whole root scanned again: the Trash has changed, and so has an item that was refused."""
        if turn.dry_run or not reply.outcomes:
            return None
        try:
            return await self._mesh.ask(Rescan(turn.root))
        except Refusal:  # The outcomes matter more than the rescan.
            return None

    async def _run_removal(self, request: Remove, turn: Turn) -> Removed:
        plan = request.plan
        entries = await self._database.run(journal.entries)
        unfinished = unfinished_deletions(entries)
        # If the journal cannot be written, it does not hold a batch's id, which must not pass to the next.
        number = self._last_batch = max(await self._database.run(journal.next_batch), self._last_batch + 1)
        meter = FreeSpaceMeter()
        remover = PathRemover(
            plan.root, LastCheck(self._mesh, request.scan, unfinished, request.paths), meter
        )
        guarded = await keeping_copies(remover, request, entries, self._mesh)
        outcomes, freed = await Batch(number, request, guarded, self._plans, self._database, self._mesh).run(
            turn
        )
        space = list(await anyio.to_thread.run_sync(meter.read))
        went = amount(sum(outcome.gone for outcome in outcomes), freed, plan.at_most)
        report = removal_report(plan.root, outcomes, request.method, went, space)
        return Removed(number, outcomes, freed, space, report)
