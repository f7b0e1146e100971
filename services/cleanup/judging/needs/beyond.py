"""Looks for links where a scan did not go: in the rest of the home folder, and in what is excluded.

Otherwise a narrower root, or an exclusion, would star a cache that an environment elsewhere links into.
Only the links' destinations are used, and no reply names anything that is found here.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from elbowroom.native.mounts import mount_points
from elbowroom.native.plan import BACKGROUND, plan_walk
from elbowroom.native.walker import start_walk
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path, spelled_under
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.finding.index import NameIndex

# An environment names its Python in the first, and a git clone the objects that it borrows in the second.
_POINTING_FILES = ("pyvenv.cfg", "alternates")

_SEARCHES_KEPT = 8


class Pointers(NamedTuple):
    """The places in a tree that may lead elsewhere."""

    folders: list[str]
    """The folders that hold symbolic links."""
    files: list[str]
    """The files that name a folder which they depend on."""

    @classmethod
    def of(cls, tree: Tree) -> "Pointers":
        named = NameIndex(tree, _POINTING_FILES).files(*_POINTING_FILES).tolist()
        return cls(list(_folders_with_links(tree)), [tree.path(*tree.place_of_entry(row)) for row in named])


class _Search:
    """One walk of some folders, on a thread of its own, so that a reply need not wait for it."""

    def __init__(self, folders: Sequence[str], root: str) -> None:
        self.began, self.ended, self.found = time.time(), threading.Event(), Pointers([], [])
        threading.Thread(target=self._run, args=(folders, root), name="link search", daemon=True).start()

    def _run(self, folders: Sequence[str], root: str) -> None:
        mounts = set(mount_points())
        for folder in folders:
            with suppress(OSError):  # What was excluded may be a file, or a link.
                plan = plan_walk(folder, (), _POINTING_FILES, [*mounts, root])
                walker = start_walk(plan._replace(niceness=BACKGROUND))
                while not walker.wait(1):
                    pass
                more = Pointers.of(Tree(folder, walker.result()))
                self.found.folders.extend(more.folders)
                self.found.files.extend(more.files)
        self.ended.set()


_searches: dict[tuple[str, ...], _Search] = {}
_turn = threading.Lock()


def pointers_beyond(scan: Scan, seconds: float | None) -> Pointers | None:
    """Returns what a search since the scan began has found, or None if it takes longer than this."""
    tree, root = scan.tree, scan.tree.root
    home = spelled_under(root, scan.home or root)
    excluded = [tree.place_of_entry(row) for row in tree.skipped(EntryKind.EXCLUDED).tolist()]
    hidden = {tree.path(*place) for place in excluded}.difference(mount_points() if excluded else ())
    folders = (*(() if contains_path(root, home) else [home]), *sorted(hidden))
    if not folders:
        return Pointers([], [])
    with _turn:
        search = _searches.pop((root, *folders), None)
        if search is None or search.began < scan.started:
            search = _Search(folders, root)
        _searches[root, *folders] = search
        if len(_searches) > _SEARCHES_KEPT:
            del _searches[next(iter(_searches))]
    if not search.ended.wait(seconds):
        return None
    return Pointers(
        [*search.found.folders, *{tree.path(place.folder) for place in excluded}], search.found.files
    )


def _folders_with_links(tree: Tree) -> Iterator[str]:
    paths = {0: tree.root}
    for folder in np.flatnonzero(tree.walk.folders["holds_symlinks"]).tolist():
        unnamed = []
        while folder not in paths:
            unnamed.append(folder)
            folder = tree.parent.item(folder)
        path = paths[folder]
        for step in reversed(unnamed):
            path = paths[step] = f"{path.rstrip('/')}/{tree.name(step)}"
        yield path
