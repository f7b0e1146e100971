"""Finds the symbolic links and launcher scripts that lead into places in a tree. Blocking.

A walk notes only which folders hold links. Reading them is left until here, to keep the scan fast.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from elbowroom.protocol.paths import contains_path, spelled_under
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Names
from elbowroom.services.cleanup.finding.findings import Link, Target
from elbowroom.services.cleanup.judging.needs.launchers import (
    command_folders,
    interpreter_folder,
    launchers_in,
)
from elbowroom.services.host.symlinks import LinkResolver

# A link in one of these installs a package or a command, as `npm link` does. Elsewhere it is a shortcut.
_INSTALLS = re.compile(r"/(\.?bin|node_modules(/@[^/]+)?)$")

_LEADS = "symbolic link, {}, leads into it"
_INSTALLS_PROJECT = "symbolic link, {}, installs its project"
_INTERPRETS = "virtual environment, by {}, takes its Python from it"
_LAUNCHES = "launcher script, {}, names a path in it"


def find_links(tree: Tree, targets: Mapping[int, Target]) -> list[Link]:
    """Reads the links that lead into a local tree, sorted by `needed` with a slash added."""
    return _LinkSearch(tree, {target.path: folder for folder, target in targets.items()}).run()


class _LinkSearch:
    """Reads the links and launchers of one tree, and records where they lead."""

    def __init__(self, tree: Tree, targets: Mapping[str, int]) -> None:
        self._tree, self._targets = tree, targets
        self._has_modules = any(path.endswith("/node_modules") for path in targets)
        self._resolver = LinkResolver()
        self._target_of = cache(self._find_target)
        self._found: dict[tuple[str, str], Link] = {}

    def run(self) -> list[Link]:
        commands = command_folders()
        for folder in sorted({*self._folders_with_links(), *commands}):
            self._read_links(folder)
        for folder in commands:
            for script, path in launchers_in(folder):
                self._record(script, self._trail(path), _LAUNCHES)
        for target in self._targets:
            if folder_of_python := interpreter_folder(target):
                self._record(f"{target}/pyvenv.cfg", self._trail(folder_of_python), _INTERPRETS)
        return sorted(self._found.values(), key=lambda link: (link.needed + "/", link.path))

    def _trail(self, path: str, start: str = "/") -> list[str]:
        """Follows a path, and spells each place on the way as the tree does."""
        return [spelled_under(self._tree.root, place) for place in self._resolver.trail(path, start)]

    def _folders_with_links(self) -> Iterator[str]:
        tree, paths = self._tree, {0: self._tree.root}
        for folder in np.flatnonzero(tree.walk.folders["holds_symlinks"]).tolist():
            unnamed = []
            while folder not in paths:
                unnamed.append(folder)
                folder = tree.parent.item(folder)
            path = paths[folder]
            for step in reversed(unnamed):
                path = paths[step] = f"{path.rstrip('/')}/{tree.name(step)}"
            yield path

    def _read_links(self, folder: str) -> None:
        own_target = self._target_of(folder)
        levels = folder[len(own_target) :].count("/") if own_target else -1
        by_holder = defaultdict(list)
        for name, destination in _links_in(folder):
            # Most links stay in their target. Any link that they pass there is read in its own turn.
            if destination[0] == "/" or destination.count("..") > levels:
                holder, slash, last = destination.rpartition("/")
                by_holder[holder + slash].append((name, last))
        for holder, links in by_holder.items():
            self._follow(folder, holder, sorted(links))

    def _follow(self, folder: str, holder: str, links: list[tuple[str, str]]) -> None:
        """Records links, each a name and its destination's, that lead from one folder into one other."""
        way = self._trail(holder, folder)
        if not way:
            return
        into_target = self._target_of(way[-1])
        installs = self._has_modules and _INSTALLS.search(folder)
        if not (into_target or installs) and contains_path(self._tree.root, way[-1]):
            # The tree knows a small file only by its folder, so one link to such a file speaks for all.
            self._record(os.path.join(folder, links[0][0]), way[:-1], _LEADS)
            if small := [link for link in links if link[1] not in self._names_in_tree]:
                self._record(os.path.join(folder, small[0][0]), [os.path.join(way[-1], small[0][1])], _LEADS)
            links = [link for link in links if link[1] in self._names_in_tree]
        for name, last in links:
            path, trail = os.path.join(folder, name), self._trail(holder + last, folder)
            self._record(path, trail, _LEADS)
            if trail and installs:
                self._record(path, self._modules_of(trail[-1], path), _INSTALLS_PROJECT)
            # An environment that is linked file by file leads into one cache a thousand times.
            if into_target and len(trail) == len(way):
                return

    @cached_property
    def _names_in_tree(self) -> set[str]:
        """The last parts of a path that may mean a folder or a large file."""
        walk = self._tree.walk
        large = Names.of(walk.entry_names.raws(self._tree.large_files))
        return {".", "..", *os.fsdecode(walk.folder_names.packed + large.packed).split("\0")}

    def _modules_of(self, package: str, link: str) -> list[str]:
        """Lists each `node_modules` that a package loads from, below any folder that holds the link too."""
        found = []
        while not contains_path(package, link):
            found.append(f"{package}/node_modules")
            package = os.path.dirname(package)
        return [path for path in found if path in self._targets]

    def _record(self, path: str, trail: list[str], how: str) -> None:
        folder = path.rpartition("/")[0]
        source = self._target_of(folder)
        for needed in trail:
            target = needed if needed in self._targets else self._target_of(needed.rpartition("/")[0])
            if contains_path(self._tree.root, needed) and not (target and target == source):
                link = Link(needed, path, self._targets[source] if source else None, how)
                self._found.setdefault((source or folder, target or needed), link)

    def _find_target(self, folder: str) -> str | None:
        """Returns the path of the target that a folder is or lies in."""
        while folder and folder not in self._targets:
            folder = folder.rpartition("/")[0]
        return folder or None


def _links_in(folder: str) -> list[tuple[str, str]]:
    """Lists the name and the destination of each link in a folder."""
    links = []
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            with os.scandir(descriptor) as listing:
                names = [entry.name for entry in filter(os.DirEntry.is_symlink, listing)]
            for name in names:
                try:
                    links.append((name, os.readlink(name, dir_fd=descriptor) or "."))
                except OSError:
                    continue
        finally:
            os.close(descriptor)
    return links
