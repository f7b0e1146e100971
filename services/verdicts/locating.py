"""Where stored marks lie as seen from one root, which may reach their folders by other paths. Blocking."""

import os
from collections.abc import Iterator
from functools import cached_property

from attrs import evolve

from elbowroom.native.mounts import mounted_elsewhere, on_another_server, read_mounts
from elbowroom.native.real_paths import real_path
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.rotation import series_path
from elbowroom.services.verdicts.store import StoredMark


class MarkLocator:
    """Maps stored marks to paths under one root. It reads the mounts once, when it is made."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._mounts = read_mounts()

    @cached_property
    def _real_root(self) -> str:
        """The root as the disk spells it, which a remembered root or a client's may not be."""
        return real_path(self._root)

    def reaches(self, stored: StoredMark) -> bool:
        """Says whether a mark's path may be looked at. A dead server must not hold up other disks' marks."""
        return stored.local and not on_another_server(stored.mark.path, self._root, self._mounts)

    def paths_of(self, stored: StoredMark) -> set[str]:
        """Returns a mark's paths. Only a keep is followed through links and mounts, as that is harmless."""
        if stored.mark.verdict != "keep" or not self.reaches(stored):
            return {stored.mark.path}
        real = real_path(stored.mark.path)
        paths = set(map(self._as_root_spells, (real, *mounted_elsewhere(real, self._mounts))))
        # If a link has taken its place or its parent's, the folder that holds the link stays kept too.
        if real != stored.mark.path and os.path.realpath(stored.mark.path) != stored.mark.path:
            paths.add(stored.mark.path)
        return paths

    def placed(self, stored: StoredMark, paths: set[str]) -> Iterator[StoredMark]:
        """Yields a copy of the mark for each of its `paths_of` that is on, in or above the root."""
        made_under = None if stored.root == self._root else stored.root
        for path in paths:
            if not stored.local or contains_path(self._root, path) or contains_path(path, self._root):
                gone = self.reaches(stored) and _has_gone(path)
                mark = evolve(stored.mark, path=path, gone=gone, made_under=made_under, made=stored.made)
                yield evolve(stored, mark=mark)

    def _as_root_spells(self, real: str) -> str:
        if contains_path(self._real_root, real):
            return os.path.normpath(os.path.join(self._root, os.path.relpath(real, self._real_root)))
        return (
            self._root
            if contains_path(real, self._real_root) and not contains_path(real, self._root)
            else real
        )


def _has_gone(path: str) -> bool:
    try:
        folder, name = os.path.split(path)
        if "*" in name and any(
            series_path(os.path.join(folder, each)) == path for each in os.listdir(folder)
        ):
            return False
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
