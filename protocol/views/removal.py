"""Declares the requests that list what can go, remove it, and bring it back.

The daemon words each confirmation and report once, as a `Statement`, which every front end draws.
"""

from typing import Literal

from attrs import evolve, frozen

from elbowroom.protocol.fields import argument
from elbowroom.protocol.views import Nothing, Text, View, optional

Method = Literal["trash", "delete"]
Returns = Literal["itself", "on-command", "never"]


@frozen
class Line:
    """One item of a statement, or `count` files of one series of rotated logs."""

    path: str
    shown: str
    """The path from the root, escaped for display."""
    label: str
    """A size in a confirmation, or else a word such as "stays" or "trashed"."""
    remarks: tuple[str, ...] = ()
    stays: bool = False
    """This is true of an item that will not be acted on, or was not."""
    count: int = 1


@frozen
class Statement:
    """A confirmation or a report. The lines of what stays come first."""

    headline: str
    notes: list[str]
    lines: list[Line]
    action: str | None = None
    """The words on the button that agrees. They are absent from a report, and if nothing would go."""


@frozen
class ReviewArguments:
    rescan: bool = False
    """Whether to first replace a scan that is saved, stopped or over ten minutes old."""
    duplicates: bool = False
    """Whether to add the copies that searches for duplicates have found."""
    picked: tuple[str, ...] = ()
    """The `state` of each ticked item. One that is untouched keeps it, even after the daemon restarts."""


@frozen
class Offer:
    """An item on the list of what can go."""

    path: str
    shown: str
    what: str | None
    freed: int
    reasons: list[str]
    cautions: list[str]
    obstacle: str | None
    """This says why the item cannot be picked."""
    regenerates: bool
    recommended: bool
    """This is the star: nothing is lost and nothing breaks if the item goes."""
    copy: bool
    """This is true if the item goes only while an identical copy stays."""
    state: str
    """This changes with the item's identity, contents or judgement. Keep a tick only while it is the same."""
    written: int | None
    """The last write to the item or to its project."""
    returns: Returns | None
    only_copy: bool = False
    """This is true if the item is listed for nothing but being a copy."""


@frozen
class ManagedOffer:
    """Something that only its owner's `command` removes. It is in no plan, and `path` is its store's."""

    path: str
    shown: str
    what: str
    freed: int
    command: str
    reasons: list[str]
    cautions: list[str]
    returns: Returns | None

    def as_offer(self) -> Offer:
        """Returns it as an item that cannot be picked, for a list that has both kinds."""
        obstacle = f"Only its owner's command removes it, and Elbowroom does not run that: {self.command}"
        return Offer(
            *(self.path, self.shown, self.what, self.freed, self.reasons, self.cautions, obstacle),
            regenerates=False,
            recommended=False,
            copy=False,
            state="",
            written=None,
            returns=self.returns,
        )


@frozen
class ListedCopy:
    path: str
    shown: str
    shared: bool
    """This is true if a hard link or a clone holds its blocks too."""


@frozen
class CopySet:
    """Identical files or folders. A copy that is not among the review's items cannot be picked."""

    kind: str
    what: str
    copies: list[ListedCopy]


@frozen
class ListedCopies:
    sets: list[CopySet]
    summary: str
    """What the known sets waste now. It is empty if there are none."""
    notes: list[str]


@frozen
class Review:
    """The list of what can go, largest first."""

    root: str
    plan: str
    """This names the list in later requests. The daemon keeps the last 100, for 12 hours at most."""
    scan: float
    """When the scan began."""
    outdated: str | None
    """A sentence on the scan's age, if it should be made again."""
    notes: list[str]
    """Sentences on what could not be checked."""
    at_most: bool
    """This is true if files may share blocks, so that less is freed than is said."""
    items: list[Offer]
    managed: list[ManagedOffer]
    duplicates: ListedCopies | None = optional()

    def copies(self) -> list[Offer]:
        """Returns the items that are copies, set by set, for a list that has no headings. None is starred."""
        items = {item.path: item for item in self.items}
        listed = {
            copy.path: evolve(items[copy.path], what=found.what, recommended=False)
            for found in (self.duplicates.sets if self.duplicates else ())
            for copy in found.copies
            if copy.path in items
        }
        return list(listed.values())


@frozen
class PlanArguments:
    plan: str = argument("The `plan` of the `reclaimable` reply that the user chose from.")
    paths: tuple[str, ...] = argument()


@frozen
class SelectionArguments(PlanArguments):
    method: Method | None = argument(default=None)
    """With a method, the reply has the confirmation, and a path need not be on the list."""


@frozen
class Selection:
    freed: int
    """What the items that would go free together."""
    staying: list[str]
    """The picks that would stay as last copies."""
    unlisted: list[str]
    """The paths that could go once they are marked safe."""
    amount: str
    """The picks in words, such as "2 items (1.50 GiB)"."""
    statement: Statement | None = optional()


@frozen
class ReclaimArguments(PlanArguments):
    method: Method = argument(default="trash")


@frozen
class RemovalOutcome:
    """What became of one picked item."""

    path: str
    outcome: Literal["trashed", "deleted", "refused", "failed"]
    """A `refused` item was not touched. A `failed` one may be partly deleted, and `detail` then says so."""
    freed: int = 0
    detail: str | None = None
    needless: bool = False
    """This is true of an item that was refused because it had gone already."""

    @property
    def gone(self) -> bool:
        return self.outcome in ("trashed", "deleted")


@frozen
class FreeSpace:
    """The free bytes of the file system that is mounted at `volume`, as measured around a batch."""

    volume: str
    before: int
    after: int


@frozen
class Removed:
    batch: int
    outcomes: list[RemovalOutcome]
    freed: int
    """The predicted joint total of the items that went."""
    space: list[FreeSpace]
    statement: Statement


@frozen
class BatchStatus:
    """The removal, restore or emptying that is running in or above the root, whoever began it."""

    running: str | None
    """Its progress, in words. While there is one, poll."""
    stopping: bool
    statement: Statement | None
    """The report of the last one, once it has ended."""


@frozen
class LogArguments:
    limit: int = argument(default=100, minimum=1)
    within: bool = argument("Whether to list only what lay under the root.", False)


@frozen
class Removal:
    """An entry of the journal."""

    id: int
    batch: int
    time: float
    path: str
    bytes: int
    method: str
    reason: str
    outcome: str
    """One of `begun`, `trashed`, `deleted`, `failed`, `interrupted`, `restored` and `emptied`."""
    detail: str | None
    in_trash: bool


@frozen
class Removals:
    removals: list[Removal]
    """Oldest first."""


@frozen(kw_only=True)
class PastLine(Line):
    """An item of an earlier batch. Its label is its outcome, or "spared" if the batch did not touch it."""

    bytes: int
    status: str
    """Where the item is now, in words."""
    ids: tuple[int, ...]
    """The journal's entries for as much of it as is in the Trash."""


@frozen
class PastBatch:
    batch: int
    time: float
    headline: str
    lines: list[PastLine]


@frozen
class History:
    """Whole batches, newest first, with at least `limit` items between them if there are that many."""

    batches: list[PastBatch]
    more: bool


@frozen
class EmptyArguments:
    ids: tuple[int, ...] | None = None
    """Entries of the journal. By default, all that was trashed from under the root."""
    dry_run: bool = False
    """Whether only to say what would happen. The reply's statement is then the confirmation."""


@frozen
class RestoreArguments(EmptyArguments):
    batch: int | None = None
    """With neither this nor `ids`, the root's latest batch that is still in the Trash is restored."""


@frozen
class TrashOutcome:
    """What became of one journal entry's item or, in a dry run, what would."""

    id: int
    path: str
    outcome: Literal["restored", "emptied", "refused", "failed"]
    bytes: int
    detail: str | None = None
    needless: bool = False
    """This is true of an item that was refused because the same had been done already."""

    @property
    def done(self) -> bool:
        return self.outcome in ("restored", "emptied")


@frozen
class TrashResult:
    outcomes: list[TrashOutcome]
    space: list[FreeSpace]
    statement: Statement

    @property
    def done_ids(self) -> tuple[int, ...]:
        return tuple(outcome.id for outcome in self.outcomes if outcome.done)


@frozen
class DuplicateSearch:
    complete: bool
    sets: int
    wasted: int
    notes: list[str]
    """Sentences on what was not compared."""


RECLAIMABLE = View("reclaimable", ReviewArguments, Review)
SELECTION = View("selection", SelectionArguments, Selection)
RECLAIM = View("reclaim", ReclaimArguments, Removed)
BATCH_STATUS = View("batch_status", Nothing, BatchStatus)
STOP_REMOVAL = View("stop_removal", Nothing, Nothing)
REMOVALS = View("removals", LogArguments, Removals)
HISTORY = View("history", LogArguments, History)
TRASH_TOTAL = View("trash_total", Nothing, Text)
RESTORE = View("restore", RestoreArguments, TrashResult)
EMPTY_TRASH = View("empty_trash", EmptyArguments, TrashResult)
FIND_DUPLICATES = View("find_duplicates", Nothing, DuplicateSearch)
STOP_DUPLICATES = View("stop_duplicates", Nothing, Nothing)
