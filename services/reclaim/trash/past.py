"""Lists earlier removals from the journal, with what the disk says of each, and measures the Trash."""

import math
from collections import Counter, defaultdict
from contextlib import suppress

from anyio.to_thread import run_sync

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.views.removal import History, PastBatch, Removal
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.journal import JournalEntry, Spared
from elbowroom.services.reclaim.trash.items import Inode, Trashed, measure_untouched
from elbowroom.services.reclaim.wording.history import past_batch
from elbowroom.services.reclaim.wording.lines import amount
from elbowroom.services.storage.database import Database


class PastRemovals:
    """Answers questions about the journal. It only reads, so it need not wait for a running batch."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._measured: tuple[list[Trashed], int] = ([], 0)

    async def latest(self, limit: int, root: str) -> list[Removal]:
        """Returns the last entries under the root, oldest first."""
        entries = journal.under(root, await self._database.run(journal.entries))[-limit:]
        return await run_sync(lambda: [entry.describe() for entry in entries])

    async def history(self, limit: int, root: str) -> History:
        entries = await self._database.run(journal.entries)
        spared, freed = (
            await self._database.run(journal.spared),
            await self._database.run(journal.freed_by_batch),
        )
        return await run_sync(_history, entries, spared, freed, limit, root)

    async def trash_total(self, root: str) -> str:
        """Measures the items together, since files that are linked among them free nothing alone."""
        entries = journal.under(root, await self._database.run(journal.entries))
        trashed = await run_sync(
            lambda: [each.trashed for each in entries if each.trashed and each.in_trash()]
        )
        known, size = self._measured
        if trashed != known:
            size = await run_sync(_measure, trashed, abandon_on_cancel=True)
            self._measured = (trashed, size)
        return f"In the Trash from here: {amount(len(trashed), size)}." if trashed else ""


def _history(
    entries: list[JournalEntry], spared: list[Spared], freed: dict[int, int], limit: int, root: str
) -> History:
    went: dict[int, list[JournalEntry]] = defaultdict(list)
    stayed: dict[int, list[Spared]] = defaultdict(list)
    for entry in journal.under(root, entries):
        went[entry.batch].append(entry)
    for item in spared:
        if contains_path(root, item.path):
            stayed[item.batch].append(item)
    lengths = Counter(entry.batch for entry in entries)
    batches: list[PastBatch] = []
    for number in sorted(went.keys() | stayed.keys(), reverse=True):
        if limit <= 0:
            return History(batches, more=True)
        own = went[number]
        joint = freed.get(number) if len(own) == lengths[number] else None
        batches.append(
            past_batch(root, own, stayed[number], joint, {each.id for each in own if each.in_trash()})
        )
        limit -= len(batches[-1].lines)
    return History(batches, more=False)


def _measure(trashed: list[Trashed]) -> int:
    size, names_seen = 0, Counter[Inode]()
    for item in trashed:
        with suppress(Refusal, OSError):  # Emptying would refuse it too, so it frees nothing.
            size += measure_untouched(item, math.inf, False, names_seen)
    return size
