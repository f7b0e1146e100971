"""Defines what a reader of a managed store is given, and what it returns."""

from collections.abc import Iterator
from typing import NamedTuple

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.services.cleanup.catalogue.rules import Managed


class UnreadableStoreError(Exception):
    """What can go from a store is unknown. The message is a clause that says why."""


class StoreEntry(NamedTuple):
    """One thing that a command would remove from a store."""

    freed: int
    name: str = ""
    """Which of the store's things it is. It is empty for the store as a whole."""
    command: str = ""
    """The command to show in place of the rule's `clean`."""
    caution: str = ""


class ManagedStore(NamedTuple):
    """A folder that fits a managed rule, in a tree whose root is "/"."""

    rule: Managed
    tree: Tree
    folder: int
    system: str
    """The path of the system that the store belongs to. It is empty for "/"."""
    home: str | None
    """The other user's home that the store lies in, if any."""
    files: tuple[int, ...] = ()
    """The entries that are all of the store, if its rule names files."""
    parts: tuple[int, ...] = ()
    """The folders that its command removes, if its rule names parts."""

    @property
    def places(self) -> list[Place]:
        """The places that only the owner's command may change. A rule with parts protects none."""
        if self.rule.parts:
            return []
        return [self.tree.place_of_entry(row) for row in self.files] or [Place(self.folder)]

    @property
    def path(self) -> str:
        return self.tree.path(self.folder)

    def named_files(self, folder: int) -> Iterator[tuple[str, int]]:
        """Yields the path and the bytes of each file from 1 MiB, at any depth in a folder."""
        tree = self.tree
        rows = tree.entries_in(tree.subtree(folder))
        for row in range(rows.start, rows.stop):
            yield tree.path(*tree.place_of_entry(row)), int(tree.walk.entries["bytes"][row])
