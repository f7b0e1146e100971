"""Keeps the plans that were shown, so that a removal can be checked against the one that it names."""

import secrets
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress

from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Reading
from elbowroom.protocol.units import HOUR
from elbowroom.services.reclaim.filesystem.contents import Contents
from elbowroom.services.reclaim.planning.plan import PlanItem, RemovalPlan

# Long enough to be called away from a prompt. Plans hold no tree, and share their unchanged items.
_KEPT_FOR = 12 * HOUR
_MOST_KEPT = 100


@frozen
class ShownBefore:
    """The earlier readings of a root's items, with which a new list compares the disk."""

    last: Mapping[str, Contents]
    """What each item held on the root's last list, by path."""
    picked: Mapping[str, str]
    """The version of each item that the asker has ticked, by digest. It outlives a restart of the daemon."""

    def of(self, path: str, now: Contents) -> Contents | None:
        """Returns the reading of an item that the asker has seen, if the tree shows no change since."""
        last, version = self.last.get(path), self.picked.get(now.digest)
        if version and not (last and last.version == version):
            with suppress(ValueError):
                return _as_read_at(path, now, float(version.partition("@")[2]), version)
        return last if last and last.digest == now.digest else None


def _as_read_at(path: str, now: Contents, time: float, version: str) -> Contents:
    members = tuple((own, _as_read_at(own, each, time, version)) for own, each in now.members)
    return evolve(
        now, readings=(Reading(path, min(now.readings[0].time, time)),), version=version, members=members
    )


class PlanStore:
    """The latest plans of all roots, in memory. When it is full, the oldest plan is dropped."""

    def __init__(self) -> None:
        self._plans: deque[RemovalPlan] = deque(maxlen=_MOST_KEPT)
        self._outdated: deque[str] = deque(maxlen=10_000)

    def add(
        self, root: str, items: Iterable[PlanItem], commands: Mapping[str, str], at_most: bool, now: float
    ) -> RemovalPlan:
        """Stores a plan of these items. It keeps the id of the root's last plan if nothing differs."""
        last = self._latest(root)
        known = last.items if last else {}
        by_path = {item.path: known[item.path] if known.get(item.path) == item else item for item in items}
        name = secrets.token_hex(8)
        if last and last.items == by_path:
            self._plans.remove(last)
            name = last.id
        plan = RemovalPlan(name, root, now, by_path, commands, at_most)
        self._plans.append(plan)
        return plan

    def find(self, root: str, name: str, now: float) -> RemovalPlan:
        """Returns the root's plan with this id. Refuses if it has expired or been dropped."""
        for plan in self._plans:
            if plan.root == root and plan.id == name and now - plan.shown < _KEPT_FOR:
                return plan
        raise Refusal("That list is too old, or is of another root. Review it again.")

    def shown_before(self, root: str, picked: Iterable[str]) -> ShownBefore:
        """Returns how the root's items were last shown, unless the disk has been found to differ."""
        last, outdated = self._latest(root), set(self._outdated)
        items = last.items.values() if last else ()
        contents = {item.path: item.contents for item in items if item.contents.version not in outdated}
        versions = (state.partition(":")[2] for state in picked)
        return ShownBefore(
            contents, {each.partition("@")[0]: each for each in versions if each not in outdated}
        )

    def mark_outdated(self, contents: Contents) -> None:
        """Records that the disk differs from these contents, so that no later plan reuses them."""
        self._outdated.append(contents.version)

    def _latest(self, root: str) -> RemovalPlan | None:
        return next((plan for plan in reversed(self._plans) if plan.root == root), None)
