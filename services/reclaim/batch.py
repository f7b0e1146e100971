"""One batch of removals from a plan. For each item: check, journal, remove, journal."""

import logging
import os
import time

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.messages.verdicts import NoteRemoval, PrepareRemoval
from elbowroom.protocol.paths import contains_path, in_tree_order
from elbowroom.protocol.views.removal import RemovalOutcome
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.messages import STOPPED, Remove
from elbowroom.services.reclaim.planning.listing import why_not_offered
from elbowroom.services.reclaim.planning.plan import ONLY_TRASH, PlanItem
from elbowroom.services.reclaim.planning.store import PlanStore
from elbowroom.services.reclaim.removers import Remover
from elbowroom.services.reclaim.turns import Turn
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database, StorageFailure

log = logging.getLogger(__name__)


class Batch:
    """Removes the picked items of a plan in tree order. An item that has begun is never cancelled."""

    def __init__(
        self, number: int, request: Remove, remover: Remover, plans: PlanStore, database: Database, mesh: Mesh
    ) -> None:
        self._number, self._request, self._remover = number, request, remover
        self._plans, self._database, self._mesh = plans, database, mesh
        self._root = request.plan.root

    async def run(self, turn: Turn) -> tuple[list[RemovalOutcome], int]:
        """Returns each path's outcome, and the joint size of what went. A failure stops no other."""
        outcomes: list[RemovalOutcome] = []
        last_gone: RemovalOutcome | None = None
        paths = in_tree_order(self._request.paths)
        for path in paths:
            if last_gone and contains_path(last_gone.path, path):
                outcomes.append(
                    RemovalOutcome(path, last_gone.outcome, detail="With the folder that held it.")
                )
                continue
            if turn.stopping:
                outcomes.append(RemovalOutcome(path, "refused", detail=STOPPED))
                continue
            turn.begin(path, len(paths))
            outcomes.append(await self._remove(path))
            if outcomes[-1].gone:
                last_gone = outcomes[-1]
        freed = await anyio.to_thread.run_sync(
            self._request.plan.freed, [each.path for each in outcomes if each.gone]
        )
        await self._record_end(outcomes, freed)
        return outcomes, freed

    async def _record_end(self, outcomes: list[RemovalOutcome], freed: int) -> None:
        items, now = self._request.plan.items, time.time()
        spared = [
            journal.Spared(self._number, now, each.path, items[each.path].freed, each.detail or "")
            for each in outcomes
            if each.outcome == "refused" and not each.needless and each.path in items
        ]
        try:
            await self._database.run(journal.end_batch, self._number, freed, spared)
        except StorageFailure as failure:
            log.warning("The journal lacks a batch's total, and what it spared: %s", failure)

    async def _remove(self, path: str) -> RemovalOutcome:
        item = self._request.plan.items.get(path)
        if item is None:
            return RemovalOutcome(path, "refused", detail=why_not_offered(self._request.scan, path))
        try:
            survivors = await self._remover.require_as_shown(item)
            if self._request.method == "delete" and not item.judgement.regenerates:
                raise Refusal(ONLY_TRASH)
            await self._mesh.ask(PrepareRemoval(tuple(part.path for part in item.parts), self._request.scan))
        except (Refusal, OSError) as error:
            if not await anyio.to_thread.run_sync(_is_there, item):
                return RemovalOutcome(path, "refused", detail="It is no longer there.", needless=True)
            if isinstance(error, removal.Changed):
                self._plans.mark_outdated(item.contents)
            return RemovalOutcome(path, "refused", detail=removal.cause_of(error))
        with anyio.CancelScope(shield=True):
            outcome = await self._remove_parts(item, survivors)
            if outcome.gone:
                await self._forget_marks(path)
        return outcome

    async def _remove_parts(self, item: PlanItem, survivors: tuple[Survivor, ...]) -> RemovalOutcome:
        """Gives each file of a series its own journal entry, so that each can be put back by its name."""
        parts = item.parts
        for gone, part in enumerate(parts):
            outcome = await self._remove_with_journal(part, survivors)
            if not outcome.gone and gone:
                detail = f"{outcome.detail} {gone:,} of its {len(parts):,} files had already gone."
                return RemovalOutcome(item.path, "failed", detail=detail)
            if not outcome.gone:
                return evolve(outcome, path=item.path)
        return evolve(outcome, path=item.path, freed=item.freed)

    async def _remove_with_journal(self, item: PlanItem, survivors: tuple[Survivor, ...]) -> RemovalOutcome:
        path, method, trashed = item.path, self._request.method, None
        try:
            entry = await self._database.run(
                journal.begin,
                time.time(),
                path,
                item.freed,
                method,
                item.judgement.ground,
                self._number,
                survivors,
            )
        except StorageFailure as failure:
            return RemovalOutcome(path, "refused", detail=f"The journal comes first, and {failure}")
        try:
            trashed = await anyio.to_thread.run_sync(self._remover.remove, item, method, entry)
            outcome = RemovalOutcome(path, "trashed" if method == "trash" else "deleted", item.freed)
        except (Refusal, OSError) as error:
            outcome = RemovalOutcome(path, "failed", detail=removal.cause_of(error))
        try:
            await self._database.run(journal.finish, entry, outcome.outcome, outcome.detail, trashed)
        except StorageFailure as failure:
            log.warning("The journal still shows a removal as begun: %s", failure)
        return outcome

    async def _forget_marks(self, path: str) -> None:
        """Clears the marks in a removed folder, or a new one of the same name would be marked safe unseen."""
        try:
            await self._mesh.ask(NoteRemoval(self._root, path))
        except Refusal as refusal:
            log.warning("The marks of a removed folder were not cleared: %s", refusal)


def _is_there(item: PlanItem) -> bool:
    """Says whether any of an item may still be at its path. One that cannot be looked at may be."""
    for part in item.parts:
        try:
            os.lstat(part.path)
        except FileNotFoundError:
            continue
        except OSError:
            pass
        return True
    return False
