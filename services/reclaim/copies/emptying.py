"""The check that what went to the Trash as a copy still has another, before it is deleted for good."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from anyio.to_thread import run_sync

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import GetScan
from elbowroom.protocol.messages.duplicates import DuplicateSet, Survivor
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.protocol.text import quoted
from elbowroom.services.duplicates.files import Lister, NotCompared
from elbowroom.services.duplicates.standing import Standings, lies_in_trash
from elbowroom.services.reclaim.copies.known import known_sets
from elbowroom.services.reclaim.copies.relied import moved_copies, reliances
from elbowroom.services.reclaim.copies.remover import holds_all_of
from elbowroom.services.reclaim.journal import JournalEntry
from elbowroom.services.runtime.mesh import Mesh


class TrashedCopies:
    """Follows one emptying. A copy is compared byte for byte, as it was before it went."""

    def __init__(self, mesh: Mesh, root: str, entries: Sequence[JournalEntry]) -> None:
        self._mesh, self._root = mesh, root
        self._stayed_for: dict[str, list[Survivor]] = {}
        for survivor, _ in reliances(entries):
            self._stayed_for.setdefault(survivor.part, []).append(survivor)

    async def why_last(self, entry: JournalEntry, location: str) -> str | None:
        """Says which part of an entry's item, now at `location`, has no identical copy outside the Trash."""
        parts = {each.part: [each] for each in entry.survivors if contains_path(entry.path, each.part)}
        if not parts and entry.reason == "duplicate":  # Journal version 2 did not say which copy stayed.
            parts = {entry.path: []}
        for part, survivors in parts.items():
            # What an interrupted emptying left equals nothing, and it was compared when that began.
            trashed = None if entry.outcome == "interrupted" else location + part.removeprefix(entry.path)
            if not await self._has_copy(part, trashed, survivors):
                what = "It" if part == entry.path else f"{quoted(part)}, in it,"
                where = f" of {quoted(survivors[0].copy)}" if survivors else ""
                return (
                    f"{what} went as a copy{where}, which has gone or changed, so it may be the last copy."
                    " Restore it, or delete it in your file manager."
                )
        return None

    async def _has_copy(self, part: str, trashed: str | None, survivors: list[Survivor]) -> bool:
        trail = list(self._trail(survivors))
        if await run_sync(_any_holds, [path for path, _ in trail], trashed):
            return True
        sets = await known_sets(self._mesh, part)
        if not contains_path(self._root, part):  # It was named by its id, and no scan of it is at hand.
            return await run_sync(_any_holds, _others(part, sets), trashed)
        with suppress(Refusal):
            scan = await self._mesh.ask(GetScan(self._root))

            def elsewhere() -> bool:
                moved = moved_copies({survivor for _, survivor in trail}, scan.tree)
                paths = [
                    new + path.removeprefix(survivor.copy)
                    for path, survivor in trail
                    for new in moved.get(survivor, ())
                ]
                is_passing = Standings(scan).is_passing
                return _any_holds(
                    [each for each in paths + _others(part, sets) if not is_passing(each)], trashed
                )

            return await run_sync(elsewhere)
        return False

    def _trail(self, survivors: list[Survivor]) -> Iterator[tuple[str, Survivor]]:
        """Yields the copy that stayed, then the one that stayed when that went in its turn, and so on."""
        trail, seen = [(each.copy, each) for each in survivors], set(survivors)
        for path, survivor in trail:  # The list grows.
            yield path, survivor
            for step in lineage(path):
                for later in set(self._stayed_for.get(step, ())) - seen:
                    seen.add(later)
                    trail.append((later.copy + path.removeprefix(step), later))


def _others(path: str, sets: Sequence[DuplicateSet]) -> list[str]:
    return [other for found in sets if path in found.paths for other in found.paths]


def _any_holds(paths: Sequence[str], trashed: str | None) -> bool:
    lister = Lister()
    for path in paths:
        with suppress(NotCompared, OSError):
            copy = None if lies_in_trash(path) else lister.listing(path)
            if copy and (trashed is None or holds_all_of(copy, lister.listing(trashed))):
                return True
    return False
