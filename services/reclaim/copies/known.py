"""Says what searches and earlier removals mean for an item: where its content stays, or that it is the last.

The listing asks, and each batch asks again, since a plan may be older than both. Blocking.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

import anyio

from elbowroom.protocol.marks import MarkIndex, paths_above
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.duplicates import Copy, DuplicateSet, GetDuplicates
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import contains_path, lineage, outermost_paths
from elbowroom.protocol.text import clip, escape, first_few
from elbowroom.protocol.tree.terms import SKIPPED_KINDS
from elbowroom.services.cleanup.judging.judge import Judgement
from elbowroom.services.duplicates.standing import Standings
from elbowroom.services.reclaim.copies.relied import relied_on
from elbowroom.services.reclaim.journal import JournalEntry
from elbowroom.services.reclaim.planning.plan import CopyClaim
from elbowroom.services.runtime.mesh import Mesh


class CopyFacts(NamedTuple):
    """What the judge is told about an item's copies, and what must be compared before it goes."""

    claims: tuple[CopyClaim, ...] = ()
    spare: bool = False
    obstacle: str | None = None
    cautions: tuple[str, ...] = ()


async def known_sets(mesh: Mesh, root: str) -> tuple[DuplicateSet, ...]:
    return await mesh.ask(GetDuplicates(root)) if mesh.serves(GetDuplicates) else ()


async def known_copies(
    mesh: Mesh, scan: Scan, marks: Iterable[Mark], entries: Sequence[JournalEntry]
) -> "KnownCopies":
    sets = await known_sets(mesh, scan.root)
    return await anyio.to_thread.run_sync(KnownCopies, scan, marks, sets, entries)


class KnownCopies:
    """Relates the known sets, and the copies that the journal relied on, to the paths of one scan."""

    def __init__(
        self, scan: Scan, marks: Iterable[Mark], sets: Sequence[DuplicateSet], entries: Sequence[JournalEntry]
    ) -> None:
        self._scan, self._tree, self.sets = scan, scan.tree, sets
        self._users_safe = MarkIndex(
            mark for mark in marks if (mark.author, mark.verdict) == ("user", "safe")
        )
        self._relied_on = relied_on(entries, scan.tree)
        self._sets_of: dict[str, list[DuplicateSet]] = defaultdict(list)
        for found in sets:
            for copy in found.copies if found.exact else found.copies[:1]:
                self._sets_of[copy.path].append(found)
        self._inside: dict[str, list[str]] = defaultdict(list)
        for path in sorted({*self._sets_of, *self._relied_on}):
            for step in paths_above(path):
                self._inside[step].append(path)
        self._can_survive = cache(self._is_lasting)
        self._orders: dict[int, list[Copy]] = {}  # By a set's id, since hashing it reads every copy.

    @cached_property
    def standings(self) -> Standings:
        return Standings(self._scan)

    def facts(self, path: str, judgement: Judgement) -> CopyFacts:
        """Returns the facts about an item, given what the judge makes of it apart from its copies."""
        is_known = any(step in self._sets_of or step in self._relied_on for step in lineage(path))
        if not is_known and path not in self._inside:
            return CopyFacts()
        is_cache = judgement.regenerates and self.standings.is_passing(path)
        is_marked = judgement.mark is not None and judgement.mark.verdict == "safe"
        claims: list[CopyClaim] = []
        obstacles: list[str] = []
        cautions: list[str] = []
        for part in self._parts(path, is_cache):
            others = self._others(part, path)
            working = tuple(other for other in others if not self.standings.of(other).aside)
            if working or (others and (is_marked or judgement.label)):
                claims.append(CopyClaim(part, working or others, self._is_original(part)))
            elif others:
                obstacles.append("Its only other copies belong to backups or programs, so this one stays.")
            elif last := self._why_last(part, path, is_target=bool(judgement.label)):
                sentence, remedy = last
                (obstacles if remedy else cautions).append(f"{sentence} {remedy}".rstrip())
        spare = any(claim.path == path for claim in claims)
        if (spare or path in self._sets_of) and (needed := self.standings.of(path).needed):
            is_chosen = judgement.label or self._users_safe.on(path)
            (cautions if is_chosen else obstacles).append(
                f"This copy is needed where it lies: it is {needed}."
            )
        return CopyFacts(tuple(claims), spare, next(iter(obstacles), None), tuple(cautions))

    def reason(self, path: str, claims: Sequence[CopyClaim]) -> str:
        """Returns the sentence that tells the user where an item's content stays."""
        first = claims[0]
        other = self.shown(first.others[0])
        if first.path != path:
            more = f", and {len(claims) - 1:,} more of its parts have one" if len(claims) > 1 else ""
            return f"{self.shown(first.path)} has a copy at {other}{more}. One copy of each stays."
        others = first_few([other], len(first.others))
        return f"Its content is also in {others}. One copy stays, but whatever uses this path loses it."

    def shown(self, path: str) -> str:
        return clip(escape(posixpath.relpath(path, self._tree.root)), 300)

    def preference(self, copy: Copy) -> tuple[bool, bool, bool]:
        """Returns a key that sorts first the copy which is best kept, by what needs it now."""
        return self.standings.of(copy.path).preference

    def _keeping_order(self, found: DuplicateSet) -> list[Copy]:
        """Returns a set's copies with the best to keep first."""
        if id(found) not in self._orders:
            self._orders[id(found)] = sorted(found.keeping_order, key=self.preference)
        return self._orders[id(found)]

    def _parts(self, item: str, is_cache: bool) -> list[str]:
        """Returns an item's paths that have or had copies elsewhere. Of a cache's, only those relied on."""
        inside = [part for part in self._inside.get(item, ()) if self.standings.place(part)]
        if is_cache:
            return [part for part in (item, *inside) if part in self._relied_on]
        if self._others(item, item) or self._relied_on_since(item):
            return [item]
        is_passing = self.standings.is_passing
        parts = [
            part
            for part in (item, *inside)
            if part in self._relied_on
            or (any(self._counterparts(part, item)) and (is_passing(item) or not is_passing(part)))
        ]
        # A part that stays as a whole covers all that is in it.
        covered = set(outermost_paths(part for part in parts if self._others(part, item)))
        return [part for part in parts if covered.isdisjoint(paths_above(part))]

    def _why_last(self, part: str, item: str, is_target: bool) -> tuple[str, str] | None:
        """Says that a part has no other copy left, and how the user can remove it anyway if they have not.

        Only their own mark, made since the others went, shows that they mean to lose the content.
        """
        subject = "It" if part == item else f"It holds {self.shown(part)}, which"
        own = self._users_safe.on(part)
        if since := self._relied_on_since(part):
            sentence = f"{subject} stayed when an identical copy was removed, so it may be the last copy."
            is_meant = own is not None and own.made > since
        elif is_target:  # It is listed on its own merits.
            return None
        else:
            sentence = (
                f"{subject} had identical copies, and this scan has none left outside caches and the Trash,"
                " so it may be the last copy."
            )
            since = max(map(_last_change_around, self._counterparts(part, item)))
            is_meant = any(mark and mark.made > since for mark in (own, self._users_safe.on(item)))
        what = "it" if part == item else "that path"
        return sentence, "" if is_meant else f"To remove it anyway, now mark {what} safe yourself."

    def _relied_on_since(self, path: str) -> float | None:
        return max((self._relied_on[step] for step in lineage(path) if step in self._relied_on), default=None)

    def _others(self, path: str, item: str) -> tuple[str, ...]:
        """Returns the paths outside an item that could stand in for one path of it, the best first."""
        return tuple(filter(self._can_survive, dict.fromkeys(self._counterparts(path, item))))

    def _counterparts(self, path: str, item: str) -> Iterator[str]:
        """Yields, outside an item, a path's copies and its place in each copy of a folder above it."""
        for member in lineage(path):
            for found in self._sets_of.get(member, ()):
                if member == path or found.kind == "folders":
                    others = (other.path + path[len(member) :] for other in self._keeping_order(found))
                    yield from (other for other in others if not contains_path(item, other))

    def _is_original(self, path: str) -> bool:
        """Says whether a path is the best to keep of those that are left, in every set that names it."""
        best = {
            next((copy.path for copy in self._keeping_order(found) if self._can_survive(copy.path)), None)
            for found in self._sets_of.get(path, ())
        }
        return best == {path}

    def _is_lasting(self, path: str) -> bool:
        """Says whether a path is there and was all scanned, outside any cache or Trash."""
        place = self.standings.place(path)
        if (
            place is None
            or os.path.islink(path)
            or not os.path.exists(path)
            or self.standings.is_passing(path)
        ):
            return False
        kinds = self._tree.entries_of(place)["kind"]
        return not any(kind in kinds for kind in SKIPPED_KINDS)


def _last_change_around(path: str) -> float:
    """Returns the change time of a path or, if it has gone, of the nearest folder: it went no later."""
    for step in lineage(path):
        with suppress(OSError):
            return os.lstat(step).st_ctime
    return 0.0
