"""Finds the managed stores in a tree."""

from collections.abc import Sequence

from elbowroom.protocol.tree.measured import Tree
from elbowroom.services.cleanup.catalogue.rules import Managed, Protection
from elbowroom.services.cleanup.finding.index import NameIndex
from elbowroom.services.cleanup.finding.locations import Locator
from elbowroom.services.cleanup.finding.managed.store import ManagedStore


def find_stores(
    rules: Sequence[Managed], tree: Tree, index: NameIndex, locator: Locator, tops: Sequence[int]
) -> list[ManagedStore]:
    """Returns the folders that fit a managed rule, in the tree's order. `tops` are those of systems."""
    stores: dict[int, ManagedStore] = {}
    for rule in rules:
        found = [(place.folder, "", None) for place, _ in locator.own(*rule.locations) if place.file is None]
        absolute = [location for location in rule.locations if location.startswith("/")]
        found += (
            (folder, tree.path(top), None) for top in tops[1:] for folder in locator.below(top, *absolute)
        )
        others = locator.others(*rule.locations)
        located = (*found, *((place.folder, "", home) for place, _, home in others if place.file is None))
        proved, named = index.holders(*rule.holds), index.files(*rule.files)
        for folder, system, home in located:
            files = tuple(named[tree.walk.entries["folder"][named] == folder].tolist())
            parts = tuple(locator.below(folder, *rule.parts))
            if (files or parts or not (rule.files or rule.parts)) and (not rule.holds or folder in proved):
                stores.setdefault(folder, ManagedStore(rule, tree, folder, system, home, files, parts))
        if rule.holds_all:
            for folder in index.holders_of_all(rule.holds_all):
                stores.setdefault(folder, ManagedStore(rule, tree, folder, "", None))
    return [stores[folder] for folder in sorted(stores)]


def protection_of(rule: Managed) -> Protection:
    """Returns the protection that keeps Elbowroom from removing a store, whatever its marks."""
    what = f"{rule.what}, which only its owner's command may remove"
    return Protection(id=rule.id, kind="system", what=what, locations=rule.locations, names=rule.holds_all)
