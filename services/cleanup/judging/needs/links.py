"""Finds the symbolic links, scripts and services that lead into places in a tree. Blocking.

A walk notes only which folders hold links. Reading them is left until a place is judged.
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path, lineage, spelled_under
from elbowroom.protocol.tree.tables import Names
from elbowroom.services.cleanup.finding.findings import Findings
from elbowroom.services.cleanup.finding.variables import Variables
from elbowroom.services.cleanup.judging.needs.beyond import Pointers, pointers_beyond
from elbowroom.services.cleanup.judging.needs.launchers import command_folders, folders_named_by, launchers_in
from elbowroom.services.cleanup.judging.needs.services import (
    SERVICE_FOLDERS,
    crontab_paths,
    profile_paths,
    service_paths,
)
from elbowroom.services.host.environment import environment
from elbowroom.services.host.symlinks import LinkResolver

# A link in one of these installs a package or a command, as `npm link` does. Elsewhere it is a shortcut.
_INSTALLS = re.compile(r"/(\.?bin|node_modules(/@[^/]+)?)$")

_LEADS = "symbolic link, {}, leads into it"
_INSTALLS_PROJECT = "symbolic link, {}, installs its project"
_INTERPRETS = "virtual environment, by {}, takes its Python from it"
BORROWS = "git clone, by {}, borrows its objects"
_LAUNCHES = "launcher script, {}, names a path in it or in its project"
_SERVES = "service or desktop entry, {}, names a path in it or in its project"
_SCHEDULES = "job in the crontab names a path in it or in its project"
_PROFILES = "shell profile, {}, runs commands from it"
_ON_PATH = "folder on PATH is in it"


class Link(NamedTuple):
    """One symbolic link, script or service, standing for all between the same two places."""

    needed: str
    """The real path that the link leads to, or through."""
    path: str
    source: int | None
    """The folder of the target that the link lies in, if any."""
    how: str
    """A phrase that completes "A ...", with `{}` for the link's path."""


class Links(NamedTuple):
    """What leads into one tree."""

    found: Sequence[Link] = ()
    """They are sorted by `needed` with a slash added."""
    unfinished: bool = False
    """Whether the search beyond the scan is still running."""


_known: WeakKeyDictionary[Findings, Links] = WeakKeyDictionary()


def links_into(scan: Scan, findings: Findings, seconds: float | None, *, beyond: bool) -> Links:
    """Reads what leads into a local tree, once. It waits so many seconds for a search `beyond` the scan."""
    known = _known.get(findings)
    if known and not known.unfinished:
        return known
    further = pointers_beyond(scan, seconds) if beyond else Pointers([], [])
    if further or not known:
        near, far = Pointers.of(scan.tree), further or Pointers([], [])
        pointers = Pointers(near.folders + far.folders, near.files + far.files)
        known = _known[findings] = Links(_LinkSearch(scan, findings).run(pointers), further is None)
    return known


def launching_folders() -> list[str]:
    """Lists the folders in which a new command or service would appear."""
    return [*command_folders(), *Variables(()).on_disk(*SERVICE_FOLDERS)]


class _LinkSearch:
    """Reads the links and launchers that bear on one tree, and records where they lead."""

    def __init__(self, scan: Scan, findings: Findings) -> None:
        self._tree, self._home = scan.tree, scan.home or "/"
        self._targets = {target.path: folder for folder, target in findings.targets.items()}
        self._part_depths = {target.path: target.part_depth for target in findings.targets.values()}
        self._built_in: dict[str, list[str]] = defaultdict(list)
        for target in findings.targets.values():
            if target.project:
                self._built_in[os.path.dirname(target.path)].append(target.path)
        self._has_modules = any(path.endswith("/node_modules") for path in self._targets)
        self._resolver = LinkResolver()
        self._target_of = cache(self._find_target)
        self._found: dict[tuple[str, str], Link] = {}

    def run(self, pointers: Pointers) -> list[Link]:
        commands, variables = command_folders(), Variables(())
        for folder in sorted({*pointers.folders, *commands}):
            self._read_links(folder)
        for file in pointers.files:
            for folder in folders_named_by(file):
                self._record(file, self._trail(folder), _INTERPRETS if file.endswith(".cfg") else BORROWS)
        for folder in commands:
            for script, path in launchers_in(folder):
                self._record_command(script, path, _LAUNCHES)
        for service, path in service_paths(variables):
            self._record_command(service, path, _SERVES)
        for path in crontab_paths():
            self._record_command("", path, _SCHEDULES)
        for profile, path in profile_paths(variables):
            self._record(profile, self._trail(path), _PROFILES)
        for folder in filter(os.path.isabs, os.get_exec_path(environment())):
            self._record("", self._trail(folder), _ON_PATH)
        return sorted(self._found.values(), key=lambda link: (link.needed + "/", link.path))

    def _record_command(self, file: str, path: str, how: str) -> None:
        """Records a path that a command names. What runs in a project loads its packages and its builds."""
        if trail := self._trail(path):
            projects = (folder for folder in lineage(trail[-1]) if not contains_path(folder, self._home))
            built = (target for folder in projects for target in self._built_in.get(folder, ()))
            self._record(file, [*trail, *(each for each in built if not contains_path(each, file))], how)

    def _trail(self, path: str, start: str = "/") -> list[str]:
        """Follows a path, and spells each place on the way as the tree does."""
        return [spelled_under(self._tree.root, place) for place in self._resolver.trail(path, start)]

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
            if into_target and len(trail) == len(way) and self._part_of(into_target, way[-1]) != way[-1]:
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
                self._found.setdefault(
                    (source or folder, self._part_of(target, needed) if target else needed), link
                )

    def _part_of(self, target: str, path: str) -> str:
        """Cuts a path in a target off at the depth of its parts, for each of which one link is kept."""
        return "/".join(path.split("/")[: target.count("/") + 1 + self._part_depths[target]])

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
