"""A review as an immutable plan: what was shown, in what state, and what a selection from it frees."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
from attrs import cmp_using, evolve, field, frozen

from elbowroom.protocol.paths import outermost_paths
from elbowroom.protocol.tree.tables import Table, enclosed_links
from elbowroom.services.cleanup.judging.judge import Judgement
from elbowroom.services.host.shared_blocks import NO_SHARES, unfreed_bytes
from elbowroom.services.reclaim.filesystem.contents import Contents

ONLY_TRASH = "Nothing shows that it regenerates, so it can only go to the Trash."


@frozen
class CopyClaim:
    """A path that may go only while one of `others`, with the same content, stays."""

    path: str
    others: tuple[str, ...]
    original: bool = False
    """Whether this is the copy that stays if all are picked."""


@frozen
class PlanItem:
    """One row of a plan, which the user can pick."""

    path: str
    """The key by which plans, requests and the journal name the item."""
    freed: int
    contents: Contents
    judgement: Judgement
    project: str | None = None
    """The path of the project whose build output the item is, or lies in."""
    shares: Table = field(default=NO_SHARES, eq=cmp_using(eq=np.array_equal), hash=False)
    """The item's holds on blocks that other files or snapshots hold too."""
    claims: tuple[CopyClaim, ...] = ()
    """The item itself, or those parts of it, that a search found copies of elsewhere."""

    @property
    def parts(self) -> list["PlanItem"]:
        """What is moved and journalled one by one: each file of a series, or else the item itself."""
        members = self.contents.members
        return [evolve(self, path=path, freed=own.unshared, contents=own) for path, own in members] or [self]

    @property
    def state(self) -> str:
        """A token that changes whenever the item's identity, contents or judgement does."""
        judged = hashlib.blake2b(ascii(self.judgement).encode(), digest_size=8).hexdigest()
        return f"{judged}:{self.contents.version}"


@frozen(eq=False)
class RemovalPlan:
    """A list as the user saw it. A removal names its plan, and is checked against it."""

    id: str
    root: str
    shown: float
    """When the plan was last sent to a client."""
    items: Mapping[str, PlanItem]
    commands: Mapping[str, str]
    """For each store that only its owner's command removes, that command."""
    at_most: bool
    """Whether files may share blocks, so that less is freed than the items say."""

    def freed(self, paths: Iterable[str]) -> int:
        """Returns what these items free together. A hard link or shared block counts if all holders go."""
        items = [self.items[path] for path in outermost_paths(paths) if path in self.items]
        picked = {part.path: part.contents for item in items for part in item.parts}.values()
        if not picked:
            return 0
        links = np.concatenate([contents.links for contents in picked])
        sizes = sum(contents.unshared for contents in picked) + int(enclosed_links(links)["bytes"].sum())
        return max(0, sizes - unfreed_bytes([item.shares for item in items], [links]))
