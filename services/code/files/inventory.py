"""Lists a project's sources, and tells from stamps alone whether an earlier list still holds. Blocking.

A new name changes the stamp of its folder. So the project is listed again only when a folder, a file that is
no source, or something that decides what is ignored has changed.
"""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from elbowroom.services.code.files import git
from elbowroom.services.code.files.hints import ATTRIBUTES
from elbowroom.services.code.files.ignore_walk import IGNORE_FILE, IgnoreWalker
from elbowroom.services.code.files.private import PrivatePaths
from elbowroom.services.code.files.sources import (
    SourceFile,
    SourceListing,
    after_edits,
    list_sources,
    within_limit,
)
from elbowroom.services.code.files.stamps import Stamps


@frozen(eq=False)
class Inventory:
    """A project's files at one moment, and the stamps of all that the list depends on."""

    listing: SourceListing
    repository: git.Repository | None
    paths: list[str]  # All that is neither ignored nor excluded, sources or not.
    exclusions: object
    inside: Stamps
    outside: Stamps  # Git's own files, and the ignore files above the project.

    @property
    def head(self) -> str | None:
        return self.repository and self.repository.head


def take_inventory(
    root: str, exclude: Sequence[str], last: Inventory | None
) -> tuple[Inventory, dict[str, SourceFile]]:
    """Returns the project's inventory, and those sources of the `last` one that are certainly as they were.

    If no file has changed, the new inventory has the very listing of the last.
    """
    now = time.time_ns()
    private, repository = PrivatePaths(root, exclude), git.repository_of(root)
    outside = Stamps.take(root, _deciding_from_outside(root, repository), now)
    if last and _lists_alike(last, repository, private, outside):
        inside = last.inside.retake(now)
        changed = inside.changed_since(last.inside)
        if not changed:
            return evolve(last, repository=repository), last.listing.sources
        if all(path in last.listing.sources for path in changed):
            unchanged = _without(last.listing.sources, changed)
            listing = after_edits(last.listing, changed) or evolve(
                list_sources(root, last.paths, unchanged), private=last.listing.private
            )
            return evolve(last, listing=listing, repository=repository, inside=inside), unchanged

    paths, folders = _list(root, private, repository)
    ignore_files = [folder + IGNORE_FILE for folder in folders if not private.covering(folder)]
    ignore_files = Stamps.take(root, ignore_files, now).existing()
    inside = Stamps.take(root, [".", *paths, *filter(None, folders), *ignore_files], now)
    unchanged = _without(last.listing.sources, inside.changed_since(last.inside)) if last else {}
    listing = evolve(list_sources(root, paths, unchanged), private=len(private.met))
    return Inventory(listing, repository, paths, private.steps, inside, outside), unchanged


def _lists_alike(
    last: Inventory, repository: git.Repository | None, private: PrivatePaths, outside: Stamps
) -> bool:
    """Says whether git's settings, its outside files and the exclusions are as they were for `last`."""
    return (
        (repository and repository.settings) == (last.repository and last.repository.settings)
        and private.steps == last.exclusions
        and not outside.changed_since(last.outside)
    )


def _deciding_from_outside(root: str, repository: git.Repository | None) -> list[str]:
    above = [str(folder / name) for folder in Path(root).parents for name in (IGNORE_FILE, ATTRIBUTES)]
    return [*above, *(repository.files if repository else ())]


def _list(root: str, private: PrivatePaths, repository: git.Repository | None) -> tuple[list[str], list[str]]:
    """Returns the project's paths, and each folder in which a new file could join them."""
    listed = git.list_files(root) if repository else None
    if listed is None:
        walker = IgnoreWalker(root)
        return within_limit(root, private.shown(walker.list_files(private))), walker.entered
    paths = within_limit(root, private.shown(listed))
    folders = _folders_above(paths)
    nested = {path for path in paths if path.endswith("/")}
    level = git.untracked_folders(root)
    while level:
        folders.update(level)
        entered = (folder for folder in level if folder not in nested and not private.covering(folder))
        children = [child for folder in entered for child in _children(root, folder)]
        ignored = git.ignored_among(root, [child for child in children if child not in folders])
        level = [child for child in children if child not in ignored]
    return paths, sorted(folders)


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for folder in {path[: path.rfind("/", 0, -1) + 1] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folders


def _children(root: str, folder: str) -> list[str]:
    with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
        return [
            f"{folder}{entry.name}/"
            for entry in entries
            if entry.name != ".git" and entry.is_dir(follow_symlinks=False)
        ]
    return []


def _without(sources: dict[str, SourceFile], changed: Iterable[str]) -> dict[str, SourceFile]:
    unchanged = sources.copy()
    for path in changed:
        unchanged.pop(path, None)
    return unchanged
