"""Extends a scan's tree with the folders above its root.

What a folder is depends on what is around it: a scan of `node_modules/uuid` is still inside an artifact.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Names, Table
from elbowroom.services.cleanup.catalogue.rules import is_pattern


class Ancestry(NamedTuple):
    """A scan's tree extended up to "/", with the counts of the folders and entries that this added."""

    tree: Tree
    """The tree from "/". Folders above the scan have no size, and only the entries that rules seek."""
    folders_above: int
    entries_above: int

    @classmethod
    def of(cls, scan: Scan, notable: frozenset[str]) -> "Ancestry":
        walk = scan.tree.walk
        names = [name for name in scan.tree.root.split("/") if name]
        depth = len(names)
        seen = [
            (level, os.fsencode(name))
            for level in range(depth if scan.local else 0)
            for name in notable_in("/" + "/".join(names[:level]), notable)
            if name != names[level]
        ]

        folders = _after_blanks(depth, walk.folders)
        folders["parent"] += depth
        folders["parent"][: depth + 1] = np.arange(-1, depth)
        folders["end"] += depth
        folders["end"][:depth] = len(folders)
        entries = _after_blanks(len(seen), walk.entries)
        entries["folder"] += depth
        entries["folder"][: len(seen)] = [level for level, _ in seen]
        types = _after_blanks(0, walk.types)
        types["folder"] += depth
        longer = evolve(
            walk,
            folders=folders,
            folder_names=walk.folder_names.spliced(0, 1, Names.of(map(os.fsencode, ["", *names]))),
            types=types,
            small=None,
            entries=entries,
            entry_names=Names(Names.of(name for _, name in seen).packed + walk.entry_names.packed),
        )
        return cls(Tree("/", longer), depth, len(seen))

    def in_scan(self, place: Place) -> Place | None:
        """Returns the same place in the scan's own tree, or None if it is above the root."""
        if place.folder < self.folders_above:
            return None
        file = None if place.file is None else place.file - self.entries_above
        return Place(place.folder - self.folders_above, file)


def notable_in(folder: str, notable: frozenset[str]) -> list[str]:
    """Lists the names in a folder that are notable or fit a notable pattern, in a walk's order."""
    inside = os.path.join(folder, "")
    found = {name for name in notable if os.access(inside + name, os.F_OK)}
    with suppress(OSError):
        found.update(filter(_any_pattern(notable).fullmatch, os.listdir(folder)))
    return sorted(found, key=os.fsencode)


@lru_cache(maxsize=4)
def _any_pattern(notable: frozenset[str]) -> re.Pattern[str]:
    patterns = (".*".join(map(re.escape, name.split("*"))) for name in notable if is_pattern(name))
    return re.compile("|".join(patterns), re.DOTALL)


def _after_blanks(blanks: int, table: Table) -> Table:
    """Prepends blank rows to a table.

    It copies plain bytes, since numpy would copy field by field, several times slower.
    """
    longer = np.zeros(blanks + len(table), table.dtype)
    longer[blanks:].view(np.uint8)[:] = np.ascontiguousarray(table).view(np.uint8)
    return longer
