"""Reopens a journalled batch. The work runs in the background, so it outlasts the call that asked."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import anyio
from anyio.abc import TaskGroup
from attrs import Factory, define, evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import ClosedBatch, Restoration
from elbowroom.protocol.messages.transport import Endpoint
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_age
from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.compute import compute
from elbowroom.services.tabs.actions.placing import Placement, WindowPlan, plan_undo
from elbowroom.services.tabs.actions.unconfirmed import receipt, reconcile, review_refusals
from elbowroom.services.tabs.browsers.connection import BrowserConnection, BrowserFailure
from elbowroom.services.tabs.browsers.inventory import Inventory
from elbowroom.services.tabs.browsers.results import Restored, Settled
from elbowroom.services.tabs.store import journal, layouts
from elbowroom.services.tabs.store.database import RETENTION_DAYS
from elbowroom.services.tabs.store.journal import ClosedTab

_STEP_SECONDS = 60.0
_BATCHES_NAMED = 10


@define
class _Undo:
    """The progress of one batch that is being reopened."""

    batch: ClosedBatch
    problems: Counter[str] = Factory(Counter)
    uncontained: int = 0  # Tabs reopened in no container, because theirs is gone.
    unrecorded: int = 0  # Tabs reopened, though a full disk kept that out of the journal.
    done: anyio.Event = Factory(anyio.Event)


class Undoer:
    """Runs at most one undo for each batch. A second request for the batch waits on the first."""

    def __init__(self, inventory: Inventory, tasks: TaskGroup, on_change: Callable[[], None]) -> None:
        self._inventory = inventory
        self._registry = inventory.registry
        self._database = inventory.database
        self._tasks = tasks
        self._on_change = on_change
        self._running: dict[int, _Undo] = {}
        # The batches whose asker was told to call again. That call must not go on to an older batch.
        self._unreported: set[int] = set()

    async def undo(self, batch_id: int | None) -> Restoration:
        """Reopens a batch, by default the latest. After `Timeouts.work`, returns the progress so far."""
        await review_refusals(self._inventory)
        batch = await self._find(batch_id)
        self._unreported.discard(batch.id)
        if batch.restored == batch.tabs and batch.id not in self._running:
            return Restoration(batch, finished=True, problems={})
        await self._registry.wait_for_browsers()
        if batch.id not in self._running:
            self._running[batch.id] = _Undo(batch)
            self._tasks.start_soon(self._run, self._running[batch.id])
        undo = self._running[batch.id]
        with anyio.move_on_after(self._inventory.timeouts.work):
            await undo.done.wait()
        finished = undo.done.is_set()
        if not finished:
            self._unreported.add(batch.id)
        batches = await self._database.run(journal.batches, time.time())
        batch = next((one for one in batches if one.id == batch.id), evolve(batch, tabs=0))
        batch = evolve(batch, restored=batch.restored + undo.unrecorded)
        return Restoration(batch, finished, dict(undo.problems), undo.uncontained)

    async def _find(self, batch_id: int | None) -> ClosedBatch:
        now = time.time()
        batches = await self._database.run(journal.batches, now)
        pending = [batch for batch in batches if batch.restored < batch.tabs or batch.id in self._unreported]
        if found := (pending if batch_id is None else [batch for batch in batches if batch.id == batch_id]):
            return found[0]
        choices = ", ".join(_describe_batch(batch, now) for batch in pending[:_BATCHES_NAMED])
        unknown = (
            "" if batch_id is None else f"There is no batch {batch_id} in the last {RETENTION_DAYS} days. "
        )
        raise Refusal(unknown + (f"Latest batches: {choices}." if choices else "There is nothing to undo."))

    async def _run(self, undo: _Undo) -> None:
        try:
            entries = await self._database.run(journal.unrestored, undo.batch.id)
            async with anyio.create_task_group() as tasks:
                for _, of_session in groupby(entries, lambda entry: entry.session):
                    tasks.start_soon(self._restore_in_one_browser, undo, list(of_session))
        except Refusal as failure:
            undo.problems[str(failure)] += undo.batch.tabs - undo.batch.restored
        finally:
            del self._running[undo.batch.id]
            undo.done.set()
            self._on_change()

    async def _restore_in_one_browser(self, undo: _Undo, entries: Sequence[ClosedTab]) -> None:
        untried = {entry.tab for entry in entries if entry.state != "refused"}
        try:
            connection = self._destination(entries[0])
            # A tab on its way out must not be taken for one that stayed, nor one on its way back be doubled.
            settled = await connection.ask(Settled, "settle", _STEP_SECONDS)
            plans = await self._plan(undo.batch.id, connection, entries, set(settled.reopened))
            untried = {placement.entry.tab for plan in plans for placement in plan.placements}
            for plan in plans:
                await self._restore_window(undo, connection, plan, settled.step, untried)
            # The last tabs are still being put to sleep.
            await connection.ask(Settled, "settle", _STEP_SECONDS)
        except Refusal as failure:
            undo.problems += Counter({str(failure): len(untried)})

    async def _plan(
        self, batch: int, to: BrowserConnection, entries: Sequence[ClosedTab], receipts: set[str]
    ) -> list[WindowPlan]:
        """Finds which of the entries are really closed, and where each belongs."""
        listings = await self._inventory.list_tabs([to])
        if listings.failures:
            raise BrowserFailure(listings.failures[to.browser.session])
        (open_now,) = listings.tabs.values()
        closed = await self._database.run(reconcile, batch, entries, open_now, receipts)
        history = await self._database.run(layouts.history, batch, entries[0].session, entries[0].profile)
        plans = await compute(plan_undo, closed, history, open_now)
        back = [tab for plan in plans for tab in plan.back]
        await self._database.run(journal.advance, batch, back, "restored")
        return plans

    async def _restore_window(
        self, undo: _Undo, to: BrowserConnection, plan: WindowPlan, size: int, untried: set[int]
    ) -> None:
        """Reopens one window's tabs `size` at a time, and takes each out of `untried`."""
        endpoint = await self._inventory.own_endpoint()
        batch, window, failed = undo.batch.id, plan.window, 0
        made: dict[int | None, int] = {}  # The new id of each group that had to be made again.
        for start in range(0, len(plan.placements), size):
            step = plan.placements[start : start + size]
            ids = [placement.entry.tab for placement in step]
            await self._database.run(journal.advance, batch, ids, "reopening")
            tabs = [_request(batch, placement, failed, made, endpoint) for placement in step]
            reply = await to.ask(Restored, "restore", _STEP_SECONDS, window=window, tabs=tabs)
            if not len(reply.errors) == len(reply.groups) == len(step):
                raise to.unreadable("restore")
            window = reply.window
            groups = zip(step, reply.groups, strict=True)
            made |= {placement.entry.group_id: group for placement, group in groups if group is not None}
            restored = [tab for tab, error in zip(ids, reply.errors, strict=True) if not error]
            failed += len(step) - len(restored)
            untried.difference_update(ids)
            undo.problems.update(to.describe_error(error) for error in reply.errors if error)
            undo.uncontained += reply.uncontained
            undo.unrecorded += len(restored)
            await self._database.run(journal.advance, batch, restored, "restored")
            undo.unrecorded -= len(restored)

    def _destination(self, entry: ClosedTab) -> BrowserConnection:
        """Returns the browser that had the tab, or one that looks like it with the extension reinstalled."""
        profiles = self._registry.profiles
        if own := self._registry.connections.get(entry.session) or self._registry.of_profile(entry.profile):
            return own
        original = profiles.get(entry.profile)
        for connection in self._registry.connections.values():
            profile = profiles[connection.browser.profile]
            if original and profile.product == original.product and profile.first_seen > original.last_seen:
                return connection
        raise BrowserFailure(f"{original.name if original else 'their browser'} is not connected")


def _describe_batch(batch: ClosedBatch, now: float) -> str:
    age = format_age(now - batch.closed_at)
    return f"{batch.id} ({counted(batch.tabs - batch.restored, 'tab')}, {age} ago)"


def _address_to_open(url: str, endpoint: Endpoint | None) -> str:
    """Returns a closed tab's address. Elbowroom's own page kept its token in the tab, so it gets it again."""
    if endpoint and url == f"http://127.0.0.1:{endpoint.port}/":
        return f"{url}#token={endpoint.token}"
    return url


def _request(
    batch: int, placement: Placement, failed: int, made: Mapping[int | None, int], endpoint: Endpoint | None
) -> Json:
    """Describes a tab to its browser. `failed` counts the tabs before it that did not come back."""
    entry, position, open_group = placement
    group = {
        "id": made.get(entry.group_id, open_group.id if open_group else entry.group_id),
        "gone": not (open_group or entry.group_id in made),
        "title": open_group.title if open_group else entry.group_title,
        "color": open_group.color if open_group else entry.group_color,
        "collapsed": open_group.collapsed if open_group else bool(entry.group_collapsed),
    }
    return {
        "receipt": receipt(batch, entry),
        "url": _address_to_open(entry.url, endpoint),
        "title": entry.title,
        "index": max(position - failed, 0),
        "pinned": bool(entry.pinned),
        "container": entry.container,
        "group": None if entry.group_id is None else group,
    }
