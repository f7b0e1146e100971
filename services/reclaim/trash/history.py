"""Restores or deletes the earlier removals that are still in the Trash."""

import logging
import os
import posixpath
from collections import Counter
from collections.abc import Sequence

from anyio.to_thread import run_sync

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import escape
from elbowroom.protocol.views.removal import TrashOutcome, TrashResult
from elbowroom.services.cleanup.judging.facts import Facts
from elbowroom.services.cleanup.judging.judge import judge
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.copies.emptying import TrashedCopies
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.filesystem.space import FreeSpaceMeter
from elbowroom.services.reclaim.journal import JournalEntry
from elbowroom.services.reclaim.messages import STOPPED, EmptyTrash, RemovalsChanged, Restore
from elbowroom.services.reclaim.trash import items
from elbowroom.services.reclaim.trash.items import Inode, Trashed
from elbowroom.services.reclaim.trash.recovery import corrections
from elbowroom.services.reclaim.turns import Turn
from elbowroom.services.reclaim.wording.reports import emptying_report, restore_report
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database, StorageFailure

log = logging.getLogger(__name__)

_PARTLY_EMPTIED = "Its deletion from the Trash did not finish, so part of it may be gone."


class RemovalHistory:
    """Restores and empties the journal's items. No other batch may run meanwhile."""

    def __init__(self, database: Database, mesh: Mesh) -> None:
        self._database = database
        self._mesh = mesh

    async def reconcile(self) -> list[JournalEntry]:
        """Corrects the journal by the disk, and returns all its entries."""
        entries = await self._database.run(journal.entries)
        corrected = await run_sync(lambda: {entry.id: entry for entry in corrections(entries)})
        for entry in corrected.values():
            await self._record(entry, entry.outcome, entry.detail)
        if corrected:
            self._mesh.publish(RemovalsChanged())
        return [corrected.get(entry.id, entry) for entry in entries]

    async def restore(self, request: Restore, turn: Turn) -> TrashResult:
        entries = await self.reconcile()
        chosen = await run_sync(_to_restore, entries, request)
        waiting = await run_sync(lambda: {each.id: each for each in entries if each.in_trash()})
        meter, outcomes = FreeSpaceMeter(), []
        # Newest first, so that a folder is back before what was taken out of it earlier.
        for entry in reversed(chosen):
            if turn.stopping:
                outcomes.append(_not_done(entry, Refusal(STOPPED)))
                continue
            turn.begin(entry.path, len(chosen))
            try:
                trashed = await run_sync(_check_restorable, entry, list(waiting.values()))
            except (Refusal, OSError) as error:
                outcomes.append(_not_done(entry, error, needless=entry.outcome == "restored"))
                continue
            waiting.pop(entry.id, None)
            done = TrashOutcome(entry.id, entry.path, "restored", entry.bytes)
            try:
                if not request.dry_run:
                    await run_sync(meter.watch, trashed.location)
                    await run_sync(items.restore, trashed, entry.path)
                    await self._record(entry, "restored")
                outcomes.append(done)
            except (Refusal, OSError) as error:
                outcomes.append(_not_done(entry, error, failed=True))
        outcomes.reverse()
        report = restore_report(turn.root, outcomes, request.dry_run)
        return TrashResult(outcomes, list(await run_sync(meter.read)), report)

    async def empty(self, request: EmptyTrash, turn: Turn) -> TrashResult:
        journal_entries = await self.reconcile()
        entries = journal.under(request.root, journal_entries)
        if request.ids is None:
            chosen = await run_sync(lambda: list(filter(JournalEntry.in_trash, entries)))
        else:
            chosen = _with_ids(entries, request.ids, request.root)
        meter, outcomes, names_seen = FreeSpaceMeter(), [], Counter[Inode]()
        copies = TrashedCopies(self._mesh, turn.root, journal_entries)
        for entry in chosen:
            if turn.stopping:
                outcomes.append(_not_done(entry, Refusal(STOPPED)))
                continue
            turn.begin(entry.path, len(chosen))
            outcomes.append(await self._empty_one(entry, request.dry_run, meter, names_seen, copies))
            if not request.dry_run:  # The files' own link counts have dropped.
                names_seen.clear()
        space = list(await run_sync(meter.read))
        return TrashResult(outcomes, space, emptying_report(turn.root, outcomes, request.dry_run, space))

    async def _empty_one(
        self,
        entry: JournalEntry,
        dry_run: bool,
        meter: FreeSpaceMeter,
        names_seen: Counter[Inode],
        copies: TrashedCopies,
    ) -> TrashOutcome:
        try:
            trashed, partly_deleted = await run_sync(_require_in_trash, entry), entry.outcome == "interrupted"
            freed = await run_sync(items.measure_untouched, trashed, entry.time, partly_deleted, names_seen)
            done = TrashOutcome(entry.id, entry.path, "emptied", freed)
            await self._require_no_obstacle(entry, trashed.location, copies)
            if dry_run:
                return done
            # Written first, so that what a kill leaves is never restored as if it were whole.
            await self._database.run(journal.finish, entry.id, "interrupted", _PARTLY_EMPTIED)
        except (Refusal, OSError) as error:
            return _not_done(entry, error, needless=entry.outcome == "emptied")
        try:
            await run_sync(meter.watch, trashed.location)
            await run_sync(removal.delete, None, trashed.location)
        except (Refusal, OSError) as error:
            await self._record(entry, "interrupted", f"{_PARTLY_EMPTIED} {removal.cause_of(error)}")
            return _not_done(entry, error, failed=True)
        await run_sync(trashed.remove_record)
        await self._record(entry, "emptied")
        return done

    async def _require_no_obstacle(self, entry: JournalEntry, location: str, copies: TrashedCopies) -> None:
        """Asks the judge, with the keeps around the item's old and present places, and its other copies."""
        last_copy = await copies.why_last(entry, location)
        try:  # The marks come last, since comparing can take minutes.
            marks = [
                mark
                for path in (entry.path, location)
                for mark in await self._mesh.ask(GetMarks("/", about=path))
            ]
        except Refusal as refusal:
            raise Refusal(f"Nothing is deleted while the marks are unknown. {refusal}") from None
        keep = next((mark for mark in marks if mark.verdict == "keep"), None)
        if obstacle := judge(Facts(path=location, keep=keep, copy_obstacle=last_copy)).obstacle:
            raise Refusal(f"It is, holds or lay in what is marked keep. {obstacle}" if keep else obstacle)

    async def _record(self, entry: JournalEntry, outcome: str, detail: str | None = None) -> None:
        try:
            await self._database.run(journal.finish, entry.id, outcome, detail, entry.trashed)
        except StorageFailure as failure:
            log.warning("The journal lags behind the disk until it is next reconciled: %s", failure)


def _where(root: str) -> str:
    return "" if root == "/" else f" under {escape(root)}"


def _with_ids(entries: Sequence[JournalEntry], ids: Sequence[int], root: str) -> list[JournalEntry]:
    wanted = set(ids)
    if unknown := wanted - {entry.id for entry in entries}:
        raise Refusal(f"The journal has no entry {min(unknown)}{_where(root)}.")
    return [entry for entry in entries if entry.id in wanted]


def _to_restore(entries: Sequence[JournalEntry], request: Restore) -> list[JournalEntry]:
    entries, batch = journal.under(request.root, entries), request.batch
    if request.ids is not None:
        return _with_ids(entries, request.ids, request.root)
    if batch is None:
        restorable = (each for each in reversed(entries) if each.outcome == "trashed" and each.in_trash())
        if (latest := next(restorable, None)) is None:
            return []
        batch = latest.batch
    if not (members := [entry for entry in entries if entry.batch == batch]):
        raise Refusal(f"The journal has no batch {batch}{_where(request.root)}.")
    return [entry for entry in members if entry.outcome not in ("restored", "failed")] or members


def _require_in_trash(entry: JournalEntry) -> Trashed:
    if entry.trashed and entry.in_trash():
        return entry.trashed
    if entry.outcome == "restored":
        raise Refusal("It has been restored already.")
    if entry.method == "delete" or entry.outcome == "emptied":
        raise Refusal("It was deleted for good.")
    raise Refusal(entry.trashed.why_missing() if entry.trashed else "It is not found in the Trash.")


def _check_restorable(entry: JournalEntry, waiting: Sequence[JournalEntry]) -> Trashed:
    """Refuses unless the entry can be put back. `waiting` are all the entries still in the Trash."""
    trashed = _require_in_trash(entry)
    if entry.outcome == "interrupted":
        raise Refusal(f"{_PARTLY_EMPTIED} The rest is at {escape(trashed.location)}.")
    for outer in waiting:
        # Making that folder anew would block its own return.
        held_it = outer.id > entry.id and contains_path(outer.path, posixpath.dirname(entry.path))
        if held_it and not os.path.lexists(outer.path):
            raise Refusal(f"The folder that held it is in the Trash. Restore batch {outer.batch} first.")
    items.check_restorable(entry.path)
    return trashed


def _not_done(
    entry: JournalEntry, error: Exception, failed: bool = False, needless: bool = False
) -> TrashOutcome:
    cause = removal.cause_of(error)
    return TrashOutcome(entry.id, entry.path, "failed" if failed else "refused", entry.bytes, cause, needless)
