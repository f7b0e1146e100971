"""Relates the known sets of duplicates to the items of a plan. Blocking."""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from elbowroom.protocol.messages.duplicates import DuplicateSet
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.protocol.text import clip, escape, first_few
from elbowroom.protocol.tree.terms import SKIPPED_KINDS
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.item import Item
from elbowroom.services.reclaim.planning.plan import CopyClaim

_LAST_COPY = (
    "It had identical copies, and none is left outside caches and the Trash, so it may be the last."
    " To remove it anyway, mark it safe yourself on the page."
)


class KnownCopies:
    """Says which other paths hold the content of an item, or of a part of it, as far as searches know."""

    def __init__(self, examiner: Examiner, sets: Sequence[DuplicateSet]) -> None:
        self._examiner, self._tree = examiner, examiner.scan.tree
        self._sets_of: dict[str, list[DuplicateSet]] = defaultdict(list)
        for found in sets:
            for copy in found.copies if found.exact else found.copies[:1]:
                self._sets_of[copy.path].append(found)
        self._paths = sorted(self._sets_of)
        self._can_survive = cache(self._is_lasting)

    def claims(self, item: Item) -> tuple[CopyClaim, ...]:
        """Returns what must be shown to exist elsewhere before an item goes. A cache needs nothing."""
        path = item.path
        if not self._paths or (item.judgement.regenerates and self.target_around(path)):
            return ()
        if others := self._others(path, path):
            return (CopyClaim(path, others, self._is_original(path)),)
        inside = self._paths[bisect_left(self._paths, path + "/") : bisect_left(self._paths, path + "0")]
        with_copies = ((part, others) for part in inside if (others := self._others(part, path)))
        return tuple(CopyClaim(part, others, self._is_original(part)) for part, others in with_copies)

    def why_last(self, item: Item) -> str | None:
        """Objects to an agent's `safe` on a copy whose others have gone: they were likely its reason."""
        path, mark = item.path, item.facts.mark
        on_agents_word = mark and mark.author == "agent" and not item.facts.target
        return (
            _LAST_COPY if on_agents_word and path in self._sets_of and not self._others(path, path) else None
        )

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

    def target_around(self, path: str) -> Target | None:
        """Returns the cache, build output or Trash that a path is or lies in."""
        place = self._tree.find(path) or self._tree.find(posixpath.dirname(path))
        return self._examiner.findings.surroundings(self._tree, place).target if place else None

    def _others(self, path: str, item: str) -> tuple[str, ...]:
        """Returns the paths outside an item that could stand in for one path of it."""
        outside = (other for other in self._counterparts(path) if not contains_path(item, other))
        return tuple(filter(self._can_survive, dict.fromkeys(outside)))

    def _counterparts(self, path: str) -> Iterator[str]:
        """Yields a path's copies, and its place in each copy of a folder above it."""
        for member in lineage(path):
            sets: Iterable[DuplicateSet] = self._sets_of.get(member, ())
            for found in sets:
                if member == path or found.kind == "folders":
                    yield from (other.path + path[len(member) :] for other in found.keeping_order)

    def _is_original(self, path: str) -> bool:
        """Says whether a path is the best to keep of those that are left, in every set that names it."""
        best = {
            next((copy.path for copy in found.keeping_order if self._can_survive(copy.path)), None)
            for found in self._sets_of.get(path, ())
        }
        return best == {path}

    def _is_lasting(self, path: str) -> bool:
        """Says whether a path is there, may be read, and is in no cache or Trash, which may be emptied."""
        tree = self._tree
        if not contains_path(tree.root, path) or not os.path.lexists(path) or self.target_around(path):
            return False
        place = tree.find(path)
        if place is None:  # The tree does not name a small file, but does name one that is excluded.
            parent = tree.find(posixpath.dirname(path))
            return parent is not None and parent.file is None and os.path.isfile(path)
        kinds = tree.entries_of(place)["kind"]
        return not any(kind in kinds for kind in SKIPPED_KINDS)
