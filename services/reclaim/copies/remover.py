"""Adds one rule to a batch's removals: a copy goes only while another, with the same bytes, stays."""

import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.messages.verdicts import GetMarks, Mark
from elbowroom.protocol.text import quoted
from elbowroom.protocol.views.removal import Method
from elbowroom.services.cleanup.judging.facts import Facts
from elbowroom.services.cleanup.judging.judge import judge
from elbowroom.services.duplicates.comparison import stands_in_for
from elbowroom.services.duplicates.files import Lister, Listing, NotCompared
from elbowroom.services.reclaim.copies.known import KnownCopies, known_copies
from elbowroom.services.reclaim.copies.survivors import Survivors
from elbowroom.services.reclaim.journal import JournalEntry
from elbowroom.services.reclaim.messages import Remove
from elbowroom.services.reclaim.planning.plan import CopyClaim, PlanItem, RemovalPlan
from elbowroom.services.reclaim.removers import Remover
from elbowroom.services.reclaim.trash.items import Trashed
from elbowroom.services.runtime.mesh import Mesh

_IS_LAST = "One copy always stays, and removing this would take the last."


async def keeping_copies(
    inner: Remover, request: Remove, entries: Sequence[JournalEntry], mesh: Mesh
) -> Remover:
    """Returns the remover for a batch that begins now, when more may be known than its plan knew."""
    marks: tuple[Mark, ...] = ()
    with suppress(Refusal):  # The last check then refuses each item, and says why.
        marks = await mesh.ask(GetMarks(request.scan.root, request.scan))
    known = await known_copies(mesh, request.scan, marks, entries)
    return await anyio.to_thread.run_sync(CopyKeepingRemover, inner, request.plan, request.paths, known)


class CopyKeepingRemover:
    """A `Remover` that compares each copy with its survivor before the remover that it wraps has its say."""

    def __init__(self, inner: Remover, plan: RemovalPlan, picked: Iterable[str], known: KnownCopies) -> None:
        self._inner, self._root = inner, plan.root
        items = [plan.items[path] for path in picked if path in plan.items]
        self._facts = {item.path: known.facts(item.path, item.judgement) for item in items}
        self._survivors = Survivors(item for item in items if not self._facts[item.path].obstacle)
        self._compared: dict[str, bytes] = {}  # The current item's survivors, each with its stamp.

    async def require_as_shown(self, item: PlanItem) -> tuple[Survivor, ...]:
        self._compared, survivors, facts = {}, [], self._facts[item.path]
        if item.judgement.obstacle:
            return await self._inner.require_as_shown(item)
        if self._survivors.must_stay(item):
            raise Refusal(_IS_LAST)
        if obstacle := judge(Facts(path=item.path, copy_obstacle=facts.obstacle)).obstacle:
            raise Refusal(obstacle)
        # What the list promised still binds. Comparing can take minutes, so all else is looked at after it.
        for claim in {claim.path: claim for claim in (*item.claims, *facts.claims)}.values():
            survivor, stamp = await anyio.to_thread.run_sync(self._find_survivor, claim)
            self._compared[survivor.copy] = stamp
            survivors.append(survivor)
        await self._inner.require_as_shown(item)
        return tuple(survivors)

    def remove(self, item: PlanItem, method: Method, entry_id: int) -> Trashed | None:
        for survivor, stamp in self._compared.items():
            if _stamp_of(survivor) != stamp:
                raise Refusal(f"Its copy {self._quoted(survivor)} changed just after they were compared.")
        trashed = self._inner.remove(item, method, entry_id)
        self._survivors.record(item, self._compared)
        return trashed

    def _find_survivor(self, claim: CopyClaim) -> tuple[Survivor, bytes]:
        """Returns the first other copy that still holds the same bytes, with its stamp. Blocking."""
        lister, why_not = Lister(), None
        for other in self._survivors.options(claim):
            pair = f"{self._quoted(claim.path)} and {self._quoted(other)}"
            try:
                survivor = lister.listing(other)
                if holds_all_of(survivor, lister.listing(claim.path)):
                    return _survivor(claim.path, survivor), survivor.stamp
                why_not = why_not or f"{pair} are no longer identical copies."
            except (NotCompared, OSError):
                why_not = why_not or f"{pair} could not be compared: one has gone, changed or is unreadable."
        raise Refusal(f"It may be the last copy. {why_not}" if why_not else _IS_LAST)

    def _quoted(self, path: str) -> str:
        return quoted(posixpath.relpath(path, self._root))


def _survivor(part: str, copy: Listing) -> Survivor:
    largest = max(copy.files, key=lambda file: file.status.st_size, default=copy.top)
    return Survivor(part, copy.top.path, largest.name, largest.status.st_size, int(largest.status.st_mtime))


def _stamp_of(path: str) -> bytes | None:
    try:
        return Lister().listing(path).stamp
    except NotCompared:
        return None


def holds_all_of(survivor: Listing, spare: Listing) -> bool:
    """Compares two copies in a worker thread. A daemon that is stopping can end a long comparison."""
    return stands_in_for(survivor, spare, lambda length: anyio.from_thread.check_cancelled())
