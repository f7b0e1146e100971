"""Finds the caches in a tree, by the locations that their rules give."""

import re
from collections.abc import Collection, Iterator

from attrs import evolve

from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.cleanup.catalogue.rules import Cache
from elbowroom.services.cleanup.finding.checks import checked
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.finding.index import NameIndex
from elbowroom.services.cleanup.finding.locations import Locator


class CacheSearch:
    """Applies the cache rules to a tree whose root is "/"."""

    def __init__(self, tree: Tree, index: NameIndex, locator: Locator, local: bool) -> None:
        self._tree, self._index, self._locator, self._local = tree, index, locator, local
        self.targets: dict[int, Target] = {}
        self.lookalikes: dict[int, str] = {}

    def run(self, rules: Collection[Cache], barred: Column, homes: Collection[int]) -> None:
        """Finds the caches, except where `barred`. None holds a home or another cache."""
        found: dict[int, Target] = {}
        for rule in rules:
            for folder, target in self._matches(rule):
                if not (barred[folder] or (folder in found and found[folder].exclusive)):
                    found[folder] = target
        too_wide = {step for folder in found for step in self._tree.lineage(folder)[:-1]}
        too_wide |= {step for home in homes for step in self._tree.lineage(home)}
        for folder in found.keys() - too_wide:
            outcome = checked(found[folder], self._local)
            if isinstance(outcome, Target):
                self.targets[folder] = outcome
            else:
                self.lookalikes[folder] = outcome

    def _matches(self, rule: Cache) -> Iterator[tuple[int, Target]]:
        proved = set(self._index.holders(*rule.holds).tolist())
        ruled_out = set(self._index.holders(*rule.unless).tolist())
        located = [(*each, None) for each in self._locator.own(*rule.locations)]
        for (top, file), location, home in (*located, *self._locator.others(*rule.locations)):
            if file is not None or top in ruled_out or (rule.holds and top not in proved):
                continue
            # A variable can name any folder, such as one that other things share.
            words = re.findall(r"[a-z0-9]+", self._tree.name(top).lower())
            exclusive = "/" in location or bool(rule.names) or rule.id.split("-")[0] in words
            doubts = (rule.caution, "" if exclusive or rule.knows_contents else f"{location} may hold more.")
            proof = f"it {'lies in' if rule.names else 'is'} {location}"
            for folder in self._locator.below(top, *rule.names) if rule.names else [top]:
                target = Target(rule, self._tree.path(folder), proof, tuple(filter(None, doubts)), exclusive)
                yield folder, target if home is None else in_other_home(target, home)


def in_other_home(target: Target, home: str) -> Target:
    """Adds the doubt that goes with someone else's files, whose settings and commands are unknown."""
    doubt = f"It is in another user's home ({clip(escape(home.rpartition('/')[2]), 40)})."
    return evolve(target, doubts=(*target.doubts, doubt), home=home)
