"""The actor that keeps the plans and the journal, and runs one batch of removals at a time."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Rescan
from elbowroom.protocol.messages.duplicates import GetDuplicates
from elbowroom.protocol.wire import Json
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.batch import Batch
from elbowroom.services.reclaim.copies.known import KnownCopies
from elbowroom.services.reclaim.copies.listing import CopyListing
from elbowroom.services.reclaim.copies.remover import CopyKeepingRemover
from elbowroom.services.reclaim.filesystem.space import FreeSpaceMeter
from elbowroom.services.reclaim.last_check import LastCheck
from elbowroom.services.reclaim.messages import (
    BatchEvent,
    BatchEvents,
    BatchReport,
    GetPlan,
    GetRemovals,
    Remove,
    Review,
    StopBatches,
)
from elbowroom.services.reclaim.planning.freshness import age_warning
from elbowroom.services.reclaim.planning.listing import describe_managed
from elbowroom.services.reclaim.planning.plan import RemovalPlan
from elbowroom.services.reclaim.planning.review import examine, review
from elbowroom.services.reclaim.planning.store import PlanStore
from elbowroom.services.reclaim.remnants import unfinished_deletions
from elbowroom.services.reclaim.removers import PathRemover
from elbowroom.services.reclaim.trash.history import RemovalHistory
from elbowroom.services.reclaim.trash.messages import EmptyTrash, RemovalsChanged, Restore
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.storage.database import Database
from elbowroom.services.storage.home import Home


class Reclaimer(Actor):
    """Serves plans and removals. A running batch counts as a client, so the daemon stays to finish it."""

    def __init__(self, home: Home, mesh: Mesh, client_counter: ClientCounter | None = None) -> None:
        self._home = home
        self._mesh = mesh
        self._client_counter = client_counter or ClientCounter()
        self._lock = anyio.Lock()
        self._plans = PlanStore()
        self._last_batch = 0
        self._roots_by_stop: dict[anyio.Event, str] = {}
        """The root of each running or waiting batch, by the event that stops that batch."""

    async def start(self) -> None:
        self._database = await Database.open(self._home.state / "removals.sqlite", journal.MIGRATIONS)
        self.resources.callback(self._database.close)
        self._history = RemovalHistory(self._database, self._mesh)
        await self._history.reconcile()

    @concurrent_handler
    async def _get_removals(self, request: GetRemovals) -> list[Json]:
        return await self._history.latest(request.limit, request.root)

    @concurrent_handler
    async def _restore(self, request: Restore) -> Json:
        async with self._turn(request.root) as stop:
            return await self._history.restore(request, stop)

    @concurrent_handler
    async def _empty_trash(self, request: EmptyTrash) -> Json:
        async with self._turn(request.root) as stop:
            return await self._history.empty(request, stop)

    @handler
    async def _stop_batches(self, request: StopBatches) -> None:
        for stop, root in self._roots_by_stop.items():
            if root == request.root:
                stop.set()

    @asynccontextmanager
    async def _turn(self, root: str) -> AsyncIterator[anyio.Event]:
        """Waits until no other batch is running. Yields the event that asks this one to stop."""
        stop = anyio.Event()
        self._roots_by_stop[stop] = root
        try:
            with self._client_counter.counting():
                async with self._lock:
                    yield stop
        finally:
            del self._roots_by_stop[stop]

    @concurrent_handler
    async def _review(self, request: Review) -> Json:
        scan = request.scan
        examiner = await examine(scan, self._mesh)
        unfinished = unfinished_deletions(await self._database.run(journal.entries))
        last_shown = self._plans.last_shown(scan.root)
        sets = await self._mesh.ask(GetDuplicates(scan.root)) if self._mesh.serves(GetDuplicates) else ()
        known = await anyio.to_thread.run_sync(KnownCopies, examiner, sets)
        copies = await anyio.to_thread.run_sync(
            CopyListing, examiner, known, sets if request.duplicates else ()
        )
        reviewed = await anyio.to_thread.run_sync(
            review, examiner, unfinished, last_shown, known, copies.items
        )
        notes = await anyio.to_thread.run_sync(lambda: examiner.notes)
        plan = self._plans.add(scan.root, scan.started, (item for item, _ in reviewed), time.time())
        return {
            "root": scan.root,
            "plan": plan.id,
            "scan": plan.stamp,
            "outdated": age_warning(scan, examiner.now),
            "notes": notes,
            "at_most": examiner.findings.may_clone,
            "items": [description for _, description in reviewed],
            "managed": await anyio.to_thread.run_sync(describe_managed, examiner),
            **({"duplicates": copies.describe()} if request.duplicates else {}),
        }

    @handler
    async def _get_plan(self, request: GetPlan) -> RemovalPlan:
        return self._plans.find(request.root, request.key, time.time())

    @handler
    async def _remove(self, request: Remove) -> BatchEvents:
        sender, receiver = anyio.create_memory_object_stream[BatchEvent](len(request.paths) + 1)
        self.tasks.start_soon(self._run_in_turn, request, sender)
        return receiver

    async def _run_in_turn(self, request: Remove, listener: MemoryObjectSendStream[BatchEvent]) -> None:
        def emit(event: BatchEvent) -> None:
            with suppress(anyio.BrokenResourceError):  # The listener has left.
                listener.send_nowait(event)

        with listener:
            try:
                async with self._turn(request.plan.root) as stop:
                    emit(await self._run_batch(request, emit, stop))
            except Refusal as refusal:
                emit(refusal)

    async def _run_batch(
        self, request: Remove, on_start: Callable[[str], None], stop: anyio.Event
    ) -> BatchReport:
        unfinished = unfinished_deletions(await self._database.run(journal.entries))
        # A batch in which nothing went is not in the journal, and its id must not pass to the next.
        number = self._last_batch = max(await self._database.run(journal.next_batch), self._last_batch + 1)
        meter = FreeSpaceMeter()
        remover = PathRemover(request.plan.root, LastCheck(self._mesh, request.scan, unfinished), meter)
        guarded = CopyKeepingRemover(remover, request.plan, request.paths)
        batch = Batch(number, request, guarded, self._plans, self._database, self._mesh)
        outcomes = await batch.run(on_start, stop)
        self._mesh.publish(RemovalsChanged())
        space = await anyio.to_thread.run_sync(meter.read)
        freed = request.plan.freed(outcome.path for outcome in outcomes if outcome.gone)
        # The whole root is rescanned: the Trash has grown, and what has changed must be read again.
        ticket = 0
        with suppress(Refusal):  # The outcomes matter more than the rescan.
            ticket = await self._mesh.ask(Rescan(request.plan.root))
        return BatchReport(number, tuple(outcomes), freed, space, ticket)
