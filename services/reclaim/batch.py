"""One batch of removals from a plan. For each item: check, journal, remove, journal."""

import logging
import time
from collections.abc import Callable

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.messages.verdicts import NoteRemoval, PrepareRemoval
from elbowroom.protocol.paths import contains_path, in_tree_order
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.messages import STOPPED, RemovalOutcome, Remove
from elbowroom.services.reclaim.planning.listing import why_not_offered
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.planning.store import PlanStore
from elbowroom.services.reclaim.removers import Remover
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

    async def run(self, on_start: Callable[[str], None], stop: anyio.Event) -> list[RemovalOutcome]:
        """Returns an outcome for each path. One item's failure does not stop the rest."""
        outcomes: list[RemovalOutcome] = []
        last_gone: RemovalOutcome | None = None
        for path in in_tree_order(self._request.paths):
            if last_gone and contains_path(last_gone.path, path):
                outcomes.append(
                    RemovalOutcome(path, last_gone.outcome, detail="With the folder that held it.")
                )
                continue
            if stop.is_set():
                outcomes.append(RemovalOutcome(path, "refused", detail=STOPPED))
                continue
            on_start(path)
            outcomes.append(await self._remove(path))
            if outcomes[-1].gone:
                last_gone = outcomes[-1]
        return outcomes

    async def _remove(self, path: str) -> RemovalOutcome:
        item = self._request.plan.items.get(path)
        if item is None:
            return RemovalOutcome(path, "refused", detail=why_not_offered(self._request.scan, path))
        try:
            survivors = await self._remover.require_as_shown(item)
            if self._request.method == "delete" and not item.judgement.regenerates:
                raise Refusal("Nothing shows that it regenerates, so it can only go to the Trash.")
            await self._mesh.ask(PrepareRemoval(tuple(part.path for part in item.parts), self._request.scan))
        except (Refusal, OSError) as error:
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
