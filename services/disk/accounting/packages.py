"""Divides a folder's bytes among the packages that installed them. Blocking.

Installers' records say which files belong to a package, and the tree says what each takes. So nothing
excluded counts, and the shares add up to the folder.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from elbowroom.native.matching import NameGlob
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.disk.queries import folders_named
from elbowroom.services.host.packages import Package, system_packages
from elbowroom.services.host.records import LONGEST_RECORD, json_object, read_text, wheel_rows


class Share(NamedTuple):
    """What all the installs of one package take within a folder."""

    manager: str
    name: str
    bytes: int
    installs: int
    largest_in: int | None  # The environment or project of the largest install. A system's has none.


class _Install(NamedTuple):
    package: Package
    environment: int | None


class _Record(NamedTuple):
    """A file in which pip or conda listed what it installed."""

    manager: str
    folder: int
    name: str


class PackageShares:
    """The packages in one folder of a tree that knows every file."""

    def __init__(self, tree: Tree, folder: int) -> None:
        self._tree, self._top = tree, folder
        self._children = cache(
            lambda parent: {tree.name(each): each for each in tree.children(parent).tolist()}
        )
        self._folders: dict[str, int | None] = {tree.path(folder).rstrip("/"): folder}
        self.records = list(self._find_records())

    def ranked(self) -> list[Share]:
        """Returns the shares, largest first. Of several claims to a file, the system's wins, then conda's."""
        tree, span = self._tree, self._tree.subtree(self._top)
        installs = [_Install(package, None) for package in system_packages(tree.path(self._top))]
        installs += filter(None, map(self._read, self.records))
        claims: dict[int, dict[str, int]] = defaultdict(dict)
        for number, install in enumerate(installs):
            for path in install.package.paths:
                parent, _, name = path.rpartition("/")
                if (folder := self._folder_at(parent)) is not None:
                    claims[folder].setdefault(name, number)

        holder = self._npm_holders(installs)  # The install that gets each folder's unclaimed bytes, or -1.
        if not installs:
            return []
        unclaimed, sizes = tree.own_bytes.copy(), np.zeros(len(installs) + 1, np.int64)
        for folder, named in claims.items():
            files = tree.counted_files_in(slice(folder, folder + 1))
            owners = np.array([named.get(tree.file_name(file), -1) for file in files.tolist()], np.intp)
            claimed = tree.column("bytes", files) * (owners >= 0)
            np.add.at(sizes, owners, claimed)
            unclaimed[folder] -= claimed.sum()
            # Python writes bytecode after the install, beside the source.
            if len(set(named.values())) == 1 and (bytecode := self._children(folder).get("__pycache__")):
                holder[bytecode] = next(iter(named.values()))
        np.add.at(sizes, holder[span], unclaimed[span])
        return _by_name(installs, sizes[:-1].tolist())

    def _named(self, glob: str) -> list[int]:
        """Returns the folders that fit a glob, below the top folder or directly in one of its ancestors."""
        tree, span = self._tree, self._tree.subtree(self._top)
        found = folders_named(tree, glob)
        is_near = np.isin(tree.parent[found], tree.lineage(self._top)[:-1])
        return [int(each) for each in found[is_near | ((found >= span.start) & (found < span.stop))] if each]

    def _find_records(self) -> Iterator[_Record]:
        tree = self._tree
        for manager, folders, files in (("conda", "conda-meta", "*.json"), ("pip", "*.dist-info", "RECORD")):
            glob = NameGlob(files)
            for folder in self._named(folders):
                for file in glob.files(tree, slice(folder, folder + 1)).tolist():
                    yield _Record(manager, folder, tree.file_name(file))

    def _read(self, record: _Record) -> _Install | None:
        tree, base = self._tree, int(self._tree.parent[record.folder])
        text = read_text(f"{tree.path(record.folder)}/{record.name}", LONGEST_RECORD) or ""
        with suppress(KeyError, TypeError):
            if record.manager == "conda":
                name, paths = record.name.rsplit("-", 2)[0], json_object(text)["files"]
            else:
                name = tree.name(record.folder).partition("-")[0].lower().replace("_", "-")
                paths = [row[0] for row in wheel_rows(text)]
            start = tree.path(base)
            whole = [posixpath.normpath(posixpath.join(start, path)) for path in paths]
            return _Install(Package(record.manager, name, whole), base)
        return None

    def _npm_holders(self, installs: list[_Install]) -> Column:
        """Adds the packages of each node_modules to `installs`, and says which of them holds each folder."""
        tree, holder = self._tree, np.full(len(self._tree), -1)
        for modules in self._named("node_modules"):  # Ascending, so that an inner package overrules an outer.
            for name, child in self._children(modules).items():
                packages = {} if name.startswith(".") else {name: child}
                if name.startswith("@"):
                    packages = {f"{name}/{inner}": each for inner, each in self._children(child).items()}
                for package, folder in packages.items():
                    holder[tree.subtree(folder)] = len(installs)
                    installs.append(_Install(Package("npm", package, []), int(tree.parent[modules])))
        return holder

    def _folder_at(self, path: str) -> int | None:
        """Finds a folder within the top one."""
        missing = []
        while path not in self._folders:
            missing.append(path)
            path, separator, _ = path.rpartition("/")
            if not separator:
                return None
        folder = self._folders[path]
        for path in reversed(missing):
            folder = None if folder is None else self._children(folder).get(path.rpartition("/")[2])
            self._folders[path] = folder
        return folder


def _by_name(installs: list[_Install], sizes: list[int]) -> list[Share]:
    totals, counts, largest = Counter[tuple[str, str]](), Counter[tuple[str, str]](), {}
    for size, (package, environment) in sorted(zip(sizes, installs, strict=True), key=lambda pair: pair[0]):
        if size:
            key = package.manager, package.name
            totals[key] += size
            # A system's package counts once, whatever its architectures.
            counts[key] += environment is not None or key not in counts
            largest[key] = environment
    shares = (Share(*key, size, counts[key], largest[key]) for key, size in totals.items())
    return sorted(shares, key=lambda share: (-share.bytes, share.name, share.manager))
