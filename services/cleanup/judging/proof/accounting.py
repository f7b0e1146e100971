"""Goes through a target's files, and names the strangers: those that its rule does not account for."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from elbowroom.protocol.paths import contains_path
from elbowroom.services.cleanup.catalogue.patterns import path_matcher
from elbowroom.services.cleanup.catalogue.rules import Disposable, Record, RecordKind
from elbowroom.services.cleanup.judging.proof import builds, cargo, conda, node, python, stores
from elbowroom.services.cleanup.judging.proof.folder import File, Folder, RecipeCheck, files_below
from elbowroom.services.cleanup.judging.proof.named import NamedFiles

# Each reader yields the paths of the files that it has shown to be the tool's.
_READERS: dict[RecordKind, Callable[[Folder], Iterable[str]]] = {
    "node-modules": node.installed_files,
    "venv": python.project_environment,
    "wheels": python.installed_files,
    "conda-meta": conda.environment_files,
    "conda-package": conda.package_files,
    "cargo-target": cargo.built_files,
    "cmake": builds.cmake_files,
    "maven": builds.maven_files,
    "hashed-names": stores.hashed_files,
    "npm-index": stores.npm_index_files,
    "npm-metadata": stores.registry_metadata_files,
    "yarn-package": stores.yarn_files,
    "crate": stores.crate_files,
    "crate-index": stores.crate_index_files,
    "go-module": stores.go_module_files,
    "gradle-files": stores.gradle_files,
    "git-store": stores.git_files,
}


class Account(NamedTuple):
    """What one reading of a target found: the files that are not its tool's, and the other doubts."""

    strangers: tuple[str, ...]
    gaps: tuple[tuple[str, str], ...]
    """Each doubt, with the folder that it is about, as a path from the target that ends in a slash."""
    recipes: tuple[tuple[str, RecipeCheck], ...]


def account_for(target: str, rule: Disposable, caches: Mapping[str, Sequence[str]]) -> Account:
    """Reads a target. Memory follows its largest package, not all of it. Raises `OSError` if a file goes."""
    named = NamedFiles(target, rule)
    strangers: list[str] = []
    gaps: list[tuple[str, str]] = []
    recipes: list[tuple[str, RecipeCheck]] = []

    def is_known(name: str, file: File) -> bool:
        is_lock = not file.size and name.endswith((".lock", "-lock"))
        is_inner_link = file.is_link and _stays_in(target, f"{target}/{name}")
        return is_lock or is_inner_link or named.accepts(name, file)

    for prefix, files, record in _divided(target, rule.records):
        named.note(files.values())
        shown: set[str] = set()
        if record:
            folder = Folder(f"{target}/{prefix}".rstrip("/"), files, target, caches)
            shown.update(_READERS[record.by](folder) if record.by else _before_marker(folder, record.marker))
            gaps += ((prefix, gap) for gap in folder.gaps)
            recipes += ((prefix, check) for check in folder.recipes)
        rest = ((prefix + name, file) for name, file in files.items() if name not in shown)
        strangers += (name for name, file in rest if not is_known(name, file))
    return Account(tuple(sorted({*strangers, *named.backdated()})), tuple(gaps), tuple(recipes))


def stamp_of(target: str) -> int:
    """Returns a number that changes with any file's name, identity, size or times, for this process."""
    return sum(map(hash, files_below(target)))


def _divided(target: str, records: Sequence[Record]) -> Iterator[tuple[str, dict[str, File], Record | None]]:
    """Yields each folder that has a record with its files, and each file outside those by itself."""
    matchers = [(path_matcher((record.at,)), record) for record in records if record.at]

    def record_at(name: str) -> Record | None:
        return next((record for matches, record in matchers if matches(name)), None)

    def listed(path: str) -> dict[str, File]:
        return {name: file for name, file in files_below(path) if file}

    if whole := next((record for record in records if not record.at), None):
        yield "", listed(target), whole
        return
    for name, file in files_below(target, record_at):
        yield ("", {name: file}, None) if file else (f"{name}/", listed(f"{target}/{name}"), record_at(name))


def _before_marker(folder: Folder, marker: str) -> Iterable[str]:
    """Yields the files that are no later than the newest of the markers with which a tool ends its run."""
    is_marker = path_matcher((marker,))
    files, markers = folder.files, list(filter(is_marker, folder.files))
    if not markers:
        return ()
    last, last_made = max(markers, key=lambda name: files[name].written), max(markers, key=folder.born)
    return (
        name
        for name, file in files.items()
        if not (file.later_than(files[last]) or folder.added_after(name, last_made))
    )


def _stays_in(target: str, link: str) -> bool:
    destination = posixpath.join(posixpath.dirname(link), os.readlink(link))
    return contains_path(target, posixpath.normpath(destination))
