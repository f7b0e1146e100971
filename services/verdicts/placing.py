"""The stored marks that matter to one root, indexed by their paths under it. Blocking."""

from collections import defaultdict
from collections.abc import Iterable

from elbowroom.native.real_paths import real_path
from elbowroom.protocol.marks import paths_above
from elbowroom.services.verdicts.locating import MarkLocator
from elbowroom.services.verdicts.store import Key, StoredMark


class PlacedMarks:
    """Holds every row, lapsed and overruled ones too. Adding or dropping one costs its path's depth."""

    def __init__(self, root: str, local: bool, rows: Iterable[StoredMark]) -> None:
        self._local = local
        self._locator = MarkLocator(root)
        self._rows: dict[Key, StoredMark] = {}
        self._spellings: dict[Key, set[str]] = {}
        self._named: dict[str, set[Key]] = defaultdict(set)
        self._at: dict[str, dict[Key, StoredMark]] = defaultdict(dict)
        self._below: dict[str, set[str]] = defaultdict(set)
        self.update([], rows)

    def __len__(self) -> int:
        return len(self._rows)

    def update(self, old: Iterable[StoredMark], new: Iterable[StoredMark]) -> None:
        """Drops the `old` rows and adds the `new`, as `store.replace` does."""
        for row in old:
            self._drop(row.key)
        for row in new:
            self._drop(row.key)
            self._add(row)

    def row(self, key: Key) -> StoredMark | None:
        return self._rows.get(key)

    def everywhere(self) -> list[StoredMark]:
        """Returns a copy of each row for each of its paths that is on, in or above the root."""
        return [placed for marks in self._at.values() for placed in marks.values()]

    def near(self, path: str) -> list[StoredMark]:
        """Returns the placed marks that are on a path, above it or in it."""
        paths = (path, *paths_above(path), *self._below.get(path, ()))
        return [placed for each in paths if each in self._at for placed in self._at[each].values()]

    def naming(self, path: str) -> list[StoredMark]:
        """Returns the rows that mark a place, by whichever path they name it, under the root or not.

        A path with marks of its own is not followed: it may have become a link to another marked place.
        """
        keys = self._named.get(path)
        if not keys and self._local and "\0" not in path:
            keys = self._named.get(real_path(path))
        return [self._rows[key] for key in keys or ()]

    def _add(self, row: StoredMark) -> None:
        paths = self._locator.paths_of(row)
        self._rows[row.key], self._spellings[row.key] = row, {row.mark.path, *paths}
        for path in self._spellings[row.key]:
            self._named[path].add(row.key)
        for placed in self._locator.placed(row, paths):
            self._at[placed.mark.path][row.key] = placed
            for step in paths_above(placed.mark.path):
                self._below[step].add(placed.mark.path)

    def _drop(self, key: Key) -> None:
        self._rows.pop(key, None)
        for path in self._spellings.pop(key, ()):
            self._named[path].discard(key)
            self._at[path].pop(key, None)
