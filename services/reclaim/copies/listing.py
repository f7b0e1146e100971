"""Chooses the sets of duplicates that a plan shows, and the copies in them that the user may pick."""

from collections.abc import Sequence

from elbowroom.protocol.messages.duplicates import Copy, DuplicateSet
from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.removal import CopySet, ListedCopies, ListedCopy
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.item import Item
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
        self._wasted: list[int] = []
        self._in_caches = self._left_off = 0
        for found in sorted(sets, key=lambda found: (-found.wasted, found.paths)):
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
        wasted = f"{'at most ' if self._examiner.findings.may_clone else ''}{format_size(sum(self._wasted))}"
        summary = (
            f"{counted(len(self._wasted), 'set')} of duplicates, wasting {wasted}." if self._wasted else ""
        )
        return ListedCopies(self._shown, summary, notes)

    def _add(self, found: DuplicateSet) -> None:
        present = {copy: place for copy in found.copies if (place := self._unchanged_place(copy))}
        if len(present) > 1:
            self._wasted.append(found.wasted * (len(present) - 1) // (len(found.copies) - 1))
        if len(self.items) >= _MOST_COPIES:
            self._left_off += len(found.copies)
            return
        lasting = {copy: place for copy, place in present.items() if not self._known.target_around(copy.path)}
        if len(lasting) < 2:
            self._in_caches += len(present) > 1
            return
        shown = list(lasting)[:_MOST_IN_A_SET]
        self._left_off += len(lasting) - len(shown)
        rows = []
        for copy in shown:
            if found.exact or copy == found.copies[0]:
                self.items[copy.path] = self._examiner.item(lasting[copy])
            rows.append(ListedCopy(copy.path, self._known.shown(copy.path), copy.shared))
        what = describe_set(found)
        if len(shown) < len(found.copies):
            what = f"{counted(len(shown), 'copy', 'copies')} of {format_size(found.size)}"
        self._shown.append(CopySet(found.kind, what, rows))

    def _unchanged_place(self, copy: Copy) -> Place | None:
        """Returns a copy's place in the tree, unless the scan shows a write after the search read it."""
        place = self._tree.find(copy.path)
        return place if place and self._tree.last_write(place) <= max(0, copy.written) else None
