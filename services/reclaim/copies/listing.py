"""Chooses the sets of duplicates that a plan shows, and the copies in them that the user may pick."""

from collections.abc import Sequence

from elbowroom.protocol.messages.duplicates import DuplicateSet
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.removal import CopySet, ListedCopies, ListedCopy
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.item import Item
from elbowroom.services.duplicates.remaining import remaining
from elbowroom.services.duplicates.wording import describe_set
from elbowroom.services.reclaim.copies.known import KnownCopies

# A page stays quick with this many rows. As the largest go, the next take their place.
_MOST_COPIES = 1000
_MOST_IN_A_SET = 100


class CopyListing:
    """The sets whose copies are still in the scan, as `reclaimable` shows them. Blocking."""

    def __init__(self, examiner: Examiner, known: KnownCopies, sets: Sequence[DuplicateSet]) -> None:
        self._examiner, self._known, self._tree = examiner, known, examiner.scan.tree
        self.items: dict[str, Item] = {}
        """The copies that become items of the plan, by path."""
        self._shown: list[CopySet] = []
        self._sets = remaining(sets, self._tree)
        self._in_caches = self._left_off = 0
        for found in self._sets:
            self._add(found)

    def describe(self) -> ListedCopies:
        notes = []
        if self._in_caches:
            sets = counted(self._in_caches, "set")
            notes.append(f"Not listed: {sets} with at most one copy outside caches and build output.")
        if self._left_off:
            notes.append(
                f"Not listed until larger ones have gone: {counted(self._left_off, 'copy', 'copies')}."
            )
        wasted = self._examiner.amount(sum(found.wasted for found in self._sets))
        summary = f"{counted(len(self._sets), 'set')} of duplicates, wasting {wasted}." if self._sets else ""
        return ListedCopies(self._shown, summary, notes)

    def _add(self, found: DuplicateSet) -> None:
        if len(self.items) >= _MOST_COPIES:
            self._left_off += len(found.copies)
            return
        standings = self._known.standings
        lasting = [copy for copy in found.copies if not standings.is_passing(copy.path)]
        if len(lasting) < 2:
            self._in_caches += 1
            return
        shown = (
            lasting
            if found.kind == "archive"
            else sorted(lasting, key=self._known.preference)[:_MOST_IN_A_SET]
        )
        self._left_off += len(lasting) - len(shown)
        rows = []
        for copy in shown:
            if (found.exact or copy == found.copies[0]) and (place := standings.place(copy.path)):
                self.items[copy.path] = self._examiner.item(place)
            rows.append(ListedCopy(copy.path, self._known.shown(copy.path), copy.shared))
        what = describe_set(found)
        if len(shown) < len(found.copies):
            what = f"{counted(len(shown), 'copy', 'copies')} of {format_size(found.size)}"
        self._shown.append(CopySet(found.kind, what, rows))
