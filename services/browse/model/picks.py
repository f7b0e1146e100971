"""Keeps the user's picks from the cleanup list, each as it was when it was picked."""

from collections.abc import Iterable

from elbowroom.protocol.views.removal import Offer, Review

CHANGED = "changed since you picked it"


class Picks:
    """The picked items, and those that lost their tick, each by path."""

    def __init__(self) -> None:
        self.items: dict[str, Offer] = {}
        self.dropped: dict[str, Offer] = {}
        """These lost their tick because they changed."""

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(item.state for item in self.items.values())

    def add(self, items: Iterable[Offer]) -> None:
        """Picks those that may be picked. To pick a changed item again is to accept it as it is."""
        for item in items:
            if not item.obstacle:
                self.items[item.path] = item
                self.dropped.pop(item.path, None)

    def clear(self) -> None:
        self.items.clear()
        self.dropped.clear()

    def drop_changed(self, review: Review) -> bool:
        """Drops each pick that a newer list does not offer exactly as it was picked. Says if any was."""
        states = {item.path: item.state for item in review.items if not item.obstacle}
        changed = [path for path, item in self.items.items() if states.get(path) != item.state]
        self.dropped |= {path: self.items.pop(path) for path in changed}
        return bool(changed)
