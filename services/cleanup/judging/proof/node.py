"""Accounts for the files in `node_modules`, as npm, pnpm or Yarn installed them.

A file is compared with its package's tarball, or with pnpm's store. Where the cache has been emptied, it must
be unchanged since the first install ended. What an install script builds is known by its time alone.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from elbowroom.protocol.paths import lineage
from elbowroom.protocol.units import MINUTE
from elbowroom.services.cleanup.judging.proof.archives import from_tarball
from elbowroom.services.cleanup.judging.proof.folder import (
    SAME_RUN,
    SAME_STEP,
    File,
    Folder,
    birth_of,
    born,
    count_near,
    text_of,
)
from elbowroom.services.cleanup.judging.proof.node_caches import from_pnpm_store, npm_tarballs, yarn_tarballs
from elbowroom.services.cleanup.judging.proof.node_recipes import dependencies_of, why_not_covered
from elbowroom.services.host.records import JsonObject, json_object, table

_MARKERS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")

_NAME = r"(?:@[^/]+/)?[^/.@][^/]*"
_PACKAGE = re.compile(rf"(?:\.pnpm/[^/]+/node_modules/)?(?:{_NAME}/node_modules/)*({_NAME})")
_SHIM = re.compile(r"(?:.*/)?\.bin/[^/]+")
_VITE_BUNDLE = re.compile(r"(\.vite/deps(?:_ssr)?)/[^/]+\.js(?:\.map)?")
_PNPM_SHIM = re.compile(
    r'#!/bin/sh\n(?=.*\nbasedir=).*"\$@"\n(?:fi\n|exit \$\?\n)?(?:# cmd-shim-target=[^\n]*\n)?', re.DOTALL
)

# Unpacking a package takes at most this long, and its install script at most that long.
_UNPACKING, _BUILDING = MINUTE, 15 * MINUTE

# A file of this size may be the last that an installer is still writing.
_SLOW_TO_WRITE = 256 * 1024

# A package manager takes longer than this many seconds to start, and a copy of a project does not.
_START_UP = 0.1

_NO_MARKER = "Nothing in it shows that npm, pnpm or Yarn installed it."
_CAME_FROM_ELSEWHERE = "It was copied, restored or unpacked here, not installed here."
_UNDATED = "Its files' times do not show that they are unedited, and the cache no longer has its packages."


class _Marker(NamedTuple):
    """The file that ended the last install. A workspace has one, in its top `node_modules`."""

    project: str
    path: str
    file: File
    text: str


def installed_files(folder: Folder) -> Iterator[str]:
    """Yields the files that a package manager put in a `node_modules` folder."""
    marker = _find_marker(posixpath.dirname(folder.path))
    if marker is None:
        folder.gaps.append(_NO_MARKER)
        return iter(folder.files)
    return _Install(folder, marker).files()


def _find_marker(folder: str) -> _Marker | None:
    for project in lineage(folder):
        paths = filter(os.path.isfile, (f"{project}/node_modules/{name}" for name in _MARKERS))
        if path := max(paths, key=os.path.getmtime, default=None):
            text = text_of(path)
            is_sound = json_object(text) or not (text.startswith("{") or path.endswith(".json"))
            return _Marker(project, path, File.of(os.stat(path)), text) if is_sound else None
    return None


class _Install:
    """One `node_modules` folder, with the marker of the install that filled it."""

    def __init__(self, folder: Folder, marker: _Marker) -> None:
        self._folder, self._marker = folder, marker
        self._project = posixpath.dirname(folder.path)
        roots = (
            name.removesuffix("/package.json") for name in folder.files if name.endswith("/package.json")
        )
        self._packages: Mapping[str, JsonObject] = {
            root: json_object(folder.text(f"{root}/package.json"))
            for root in roots
            if _PACKAGE.fullmatch(root)
        }
        self._locked = table(json_object(marker.text), "packages")
        store = re.search(r'storeDir"?: *["\']?([^"\'\n]+)', marker.text)
        self._store = store[1] if store and os.path.isdir(f"{store[1]}/files") else None
        # npm writes its marker in place, and Yarn 1 restores every file before it makes a new one.
        # pnpm does neither, so its marker's birth vouches for nothing.
        self._first_install_ended = 0 if store else birth_of(marker.path)

    def files(self) -> Iterator[str]:
        folder, files = self._folder, self._folder.files
        original = set(self._originals())
        inodes = {files[name].inode for name in original}
        rest = (name for name, file in files.items() if file.inode not in inodes)
        links = [name for name, file in files.items() if file.is_link and _PACKAGE.fullmatch(name)]
        # Only a package's install script may add to what its tarball holds.
        settled = {
            root for root in self._packages if f"{root}/package.json" in original and not self._is_built(root)
        }
        yield from (name for name, file in files.items() if file.inode in inodes)
        yield from links
        folder.recipes.append(self._recipe_check(links))
        if not (installed_here := self._installed_here()):
            folder.gaps.append(_CAME_FROM_ELSEWHERE)

        for name in rest:
            root = next((step for step in lineage(name) if step in self._packages), None)
            if self._is_bookkeeping(name):
                yield name
            elif root is None or files[name].is_link or "/.git/" in name or root in settled:
                continue
            elif installed_here and self._times_tell(root, files[name]):
                if self._came_with(root, name):
                    yield name
            else:
                # Nothing is known against the file, and nothing for it.
                folder.gaps += [_UNDATED] if not folder.gaps else []
                yield name

    def _originals(self) -> Iterator[str]:
        """Yields the files that equal those which the package manager downloaded."""
        folder, marker = self._folder, self._marker
        in_yarn = yarn_tarballs(folder.caches["yarn"] if '"lockfileEntries"' in marker.text else ())
        for root, manifest in self._packages.items():
            tarballs = (*npm_tarballs(folder.caches["npm"], self._lock_entry(root)), *in_yarn(manifest))
            if tarball := next(filter(os.path.isfile, tarballs), None):
                yield from from_tarball(folder, f"{root}/", tarball)
        if self._store:
            yield from from_pnpm_store(folder, self._store, marker.file)

    def _lock_entry(self, root: str) -> JsonObject:
        return table(self._locked, f"{self._folder.path}/{root}".removeprefix(f"{self._marker.project}/"))

    def _is_bookkeeping(self, name: str) -> bool:
        file = self._folder.files[name]
        if name in _MARKERS or (file.is_link and _SHIM.fullmatch(name)):
            return True
        if _SHIM.fullmatch(name):
            return bool(_PNPM_SHIM.fullmatch(self._folder.text(name)))
        if bundle := _VITE_BUNDLE.fullmatch(name):
            end = self._folder.files.get(f"{bundle[1]}/_metadata.json")
            return end is not None and not file.later_than(end)
        # pnpm writes this just after its marker.
        return name == ".pnpm/lock.yaml" and not file.later_than(self._marker.file, SAME_RUN)

    def _is_built(self, root: str) -> bool:
        scripts = table(self._packages[root], "scripts").keys() & {"preinstall", "install", "postinstall"}
        return bool(scripts) or f"{root}/binding.gyp" in self._folder.files

    def _installed_here(self) -> bool:
        """Tells an install from a copy. An install begins in an existing project and ends with its marker."""
        marker = self._marker
        # A workspace's marker names each folder that it filled.
        is_named = posixpath.relpath(self._folder.path, marker.project) in marker.text
        if self._packages and self._project != marker.project and not is_named:
            return False
        known = [root for root in self._packages if self._lock_entry(root) or not self._locked]
        births = list(map(self._folder.born, known))
        began = born(marker.project)
        if marker.file.undisturbed:
            ended = marker.file.changed
            # A plain copy dates all anew, and backdating its manifest afterwards must not make it look older.
            all_new = all(self._folder.files[f"{root}/package.json"].undisturbed for root in known)
            with suppress(OSError):
                manifest = os.stat(f"{marker.project}/package.json")
                if manifest.st_ctime < ended or not all_new:
                    began = min(began, manifest.st_mtime)
        else:
            paths = (f"{marker.project}/node_modules/{name}" for name in _MARKERS)
            ended = max(map(born, filter(os.path.isfile, paths)))
        # In a cache, as in npx's, the package manager makes the project too, and installs at once.
        is_in_cache = self._folder.target in lineage(marker.project)
        return not births or ((is_in_cache or began + _START_UP < min(births)) and max(births) <= ended)

    def _times_tell(self, root: str, file: File) -> bool:
        """Says whether times can show who wrote a package's file. Between two installs, they cannot."""
        made = self._folder.born(root)
        # A folder that is dated before it was made was unpacked or restored, and not by a package manager.
        is_copy = os.lstat(f"{self._folder.path}/{root}").st_mtime < made - SAME_STEP
        is_between = self._first_install_ended < made and file.changed <= self._marker.file.changed
        return self._marker.file.undisturbed and not is_copy and (self._is_built(root) or not is_between)

    def _came_with(self, root: str, name: str) -> bool:
        """Says whether a file's time shows that the install of its package wrote it."""
        file, is_built = self._folder.files[name], self._is_built(root)
        if file.changed > self._marker.file.changed or (self._locked and not self._lock_entry(root)):
            return False
        if file.changed > self._folder.born(root) + (_BUILDING if is_built else _UNPACKING):
            return False
        if file.changed <= self._first_install_ended:
            return True
        # A script writes large files, or several at once. An edit between two installs stands alone.
        is_scripts = file.size >= _SLOW_TO_WRITE or count_near(self._changes, file.changed, SAME_STEP) > 1
        return is_built and is_scripts

    @cached_property
    def _changes(self) -> list[float]:
        return sorted(file.changed for name, file in self._folder.files.items() if name not in _MARKERS)

    def _recipe_check(self, links: list[str]) -> "partial[str | None]":
        requires: dict[str, set[str]] = {}
        sources: dict[str, str] = {}
        for root in (*self._packages, *links):
            name = _PACKAGE.fullmatch(root)[1]  # type: ignore[index]
            requires.setdefault(name, set()).update(dependencies_of(self._packages.get(root, {})))
            if (resolved := str(self._lock_entry(root).get("resolved", ""))).startswith("file:"):
                sources[name] = posixpath.join(self._marker.project, resolved.removeprefix("file:"))
        graph = {name: tuple(names) for name, names in requires.items()}
        return partial(why_not_covered, self._project, self._marker.project, graph, sources)
