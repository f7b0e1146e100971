"""The sets that searches have found. They are stored, so that a later removal knows a copy for what it is."""

import logging
from collections.abc import Set
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.duplicates import DuplicateSet, SearchResult
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.services.storage.files import read_record, write_record

log = logging.getLogger(__name__)

# No reply shows more sets of one search than this.
_MOST_FROM_A_SEARCH = 1000
_MOST_KEPT = 5000


@frozen
class Register:
    """The known sets of all roots, the latest search's first."""

    sets: tuple[DuplicateSet, ...] = ()

    @classmethod
    def load(cls, path: Path) -> "Register":
        """Reads the register. One that is damaged counts as empty, since a search makes it again."""
        try:
            return read_record(path, cls) or cls()
        except Refusal as refusal:
            log.warning("The known duplicates are forgotten: %s", refusal)
            return cls()

    def save(self, path: Path) -> None:
        try:
            write_record(path, self)
        except (OSError, Refusal) as error:
            log.warning("The known duplicates were not saved: %s", error)

    def under(self, root: str) -> tuple[DuplicateSet, ...]:
        return tuple(found for found in self.sets if any(contains_path(root, path) for path in found.paths))

    def updated(self, result: SearchResult, folder: str, min_size: int, safe: Set[str]) -> "Register":
        """Returns the register with a search's sets in place of those that the search has outdated.

        An old set stays while it alone says that a path on or below one that is marked `safe` was a copy.
        Otherwise the last copy could go on a mark that was made while there were others.
        """
        fresh = result.sets[:_MOST_FROM_A_SEARCH]
        covered = {path: found for found in fresh for path in found.paths}

        def is_outdated(old: DuplicateSet) -> bool:
            paths = old.paths
            if (new := covered.get(paths[0])) and set(paths) <= set(new.paths):
                return True
            searched = old.size >= min_size and all(contains_path(folder, path) for path in paths)
            needed = any(path not in covered and not safe.isdisjoint(lineage(path)) for path in paths)
            return result.status == "done" and searched and not needed

        still_known = set(self.sets).difference(fresh)
        older = (old for old in self.sets if old in still_known and not is_outdated(old))
        return Register((*fresh, *older)[:_MOST_KEPT])
