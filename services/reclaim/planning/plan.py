"""A review as an immutable plan: what was shown, in what state, and what a selection from it frees."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
from attrs import cmp_using, evolve, field, frozen

from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import outermost_paths
from elbowroom.protocol.tree.tables import Table, enclosed_links
from elbowroom.services.host.shared_blocks import NO_SHARES, unfreed_bytes
from elbowroom.services.reclaim.filesystem.contents import Contents


@frozen
class Assessment:
    """What the evidence and the marks say about removing an item."""

    rule: str | None
    """The id of the catalogue's entry that covers the item."""
    regenerates: bool
    mark: Mark | None
    cautions: tuple[str, ...]
    obstacle: str | None
    """Why the item cannot be removed. A caution, in contrast, is one that the user may accept."""
    link: str | None = None
    """The caution, if there is one, that names a link which leads into the item."""
    label: str | None = None
    """The rule as replies name it."""
    copy: bool = False
    """Whether all of the item's content lies elsewhere too, which is enough to offer it."""

    @property
    def reason(self) -> str:
        """Why the item may go, as the journal records it."""
        if self.mark and (not self.label or (self.mark.verdict == "safe" and not self.regenerates)):
            return self.mark.reason
        return self.label or ("duplicate" if self.copy else "")

    def objection(self, shown: "Assessment") -> str | None:
        """Returns a reason against removal that the user did not see in `shown`, if there is one."""
        if self.obstacle:
            return self.obstacle
        if unseen := [caution for caution in self.cautions if caution not in shown.cautions]:
            return f"It has changed since you picked it. {' '.join(unseen)}"
        if (self.rule, self.regenerates) != (shown.rule, shown.regenerates):
            return "It has changed since you picked it: it is not the same kind of target."
        return None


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
    assessment: Assessment
    project_of: str | None = None
    """The path of the build artifact, at or above the item, whose project's activity counts as evidence."""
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
        """A token that changes whenever the item's identity, contents or assessment does."""
        facts = ascii((self.contents.version, self.assessment))
        return hashlib.blake2b(facts.encode(), digest_size=12).hexdigest()


@frozen(eq=False)
class RemovalPlan:
    """A list as the user saw it. A removal names its plan, and is checked against it."""

    id: str
    root: str
    scanned: float
    """When the scan that the plan was made from began."""
    stamp: float
    """`scanned`, moved on by microseconds until no other plan has it: an id for clients that send `scan`."""
    shown: float
    """When the plan was last sent to a client."""
    items: Mapping[str, PlanItem]

    def freed(self, paths: Iterable[str]) -> int:
        """Returns what these items free together. A hard link or shared block counts if all holders go."""
        items = [self.items[path] for path in outermost_paths(paths) if path in self.items]
        picked = {part.path: part.contents for item in items for part in item.parts}.values()
        if not picked:
            return 0
        links = np.concatenate([contents.links for contents in picked])
        sizes = sum(contents.unshared for contents in picked) + int(enclosed_links(links)["bytes"].sum())
        return max(0, sizes - unfreed_bytes([item.shares for item in items], [links]))
