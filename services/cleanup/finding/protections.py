"""Finds the protected places in a tree."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from attrs import evolve

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.services.cleanup.catalogue.rules import Artifact, Protection
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.finding.index import NameIndex, within
from elbowroom.services.cleanup.finding.locations import Locator


class Hit(NamedTuple):
    """A hit is a protected place or, with `unnamed`, a folder with a protected file too small to be named."""

    place: Place
    rule: Protection
    located: bool = False
    unnamed: str = ""

    @property
    def is_folder(self) -> bool:
        return self.place.file is None and not self.unnamed


class ProtectionSearch:
    """Applies the protection rules to a tree whose root is "/"."""

    def __init__(self, tree: Tree, index: NameIndex, locator: Locator, own_homes: Collection[int]) -> None:
        self._tree, self._index, self._locator, self._homes = tree, index, locator, own_homes

    def protected_by(self, rule: Protection) -> Iterator[Hit]:
        tree, index = self._tree, self._index
        for place in set(self._locator.anyones(*rule.locations)):
            # A service's home may be in /var/lib or /opt, and is not protected for that.
            holds_home = any(place.folder <= home < tree.end[place.folder] for home in self._homes)
            if rule.kind == "precious" or place.file is not None or not holds_home:
                yield Hit(place, rule, located=True)
        folders = {*index.folders(*rule.names).tolist(), *index.holders(*rule.holds).tolist()}
        if rule.holds_all:
            folders |= index.holders_of_all(rule.holds_all)
        yield from (Hit(Place(folder), rule) for folder in folders)
        names = (*rule.names, *rule.files)
        yield from (Hit(tree.place_of_entry(file), rule) for file in index.files(*names).tolist())
        for name in names:
            for folder in index.holders_of_type(name).tolist():
                yield Hit(Place(folder), rule, unnamed=name)

    def elsewhere(self, rule: Protection, systems: Collection[int]) -> Iterator[Hit]:
        """Yields a rule's locations in other users' homes, and in the systems with these tops."""
        for place, _, _ in self._locator.others(*rule.locations, loosely=True):
            yield Hit(place, rule, located=True)
        absolute = [location for location in rule.locations if location.startswith("/")]
        # The user may remove a system that is not running, such as an old chroot.
        idle = evolve(rule, kind="program", in_builds=False) if rule.kind == "system" else rule
        for top in systems:
            yield from (Hit(Place(folder), idle) for folder in self._locator.below(top, *absolute))

    def users_own(self, hits: list[Hit], targets: dict[int, Target]) -> list[Hit]:
        """Leaves out what is a tool's, such as a dependency's `.git` or test keys."""
        stores, builds = set(), []
        by_copies: dict[tuple[str, ...], list[int]] = {}
        for folder, target in targets.items():
            if not target.exclusive:
                continue
            if isinstance(target.rule, Artifact) and not target.rule.packages:
                builds.append(folder)
                by_copies.setdefault(target.rule.copies, []).append(folder)
            else:
                stores.add(folder)
        copies: list[int] = []
        for names, folders in by_copies.items():
            named = self._index.folders(*names)
            copies += named[within(self._tree, folders)[named]].tolist()
        fetched, built = within(self._tree, [*stores, *copies]), within(self._tree, builds)

        def is_users(hit: Hit) -> bool:
            folder = hit.place.folder
            if fetched[folder]:
                # A file that lies loose among packages belongs to none of them.
                return folder in stores and not hit.is_folder
            return hit.rule.in_builds or not built[folder]

        return [hit for hit in hits if hit.located or is_users(hit)]
