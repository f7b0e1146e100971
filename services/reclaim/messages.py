"""The reclaim actor's messages. They are not in `protocol`, so that no other area can send them."""

import math

from anyio.streams.memory import MemoryObjectReceiveStream
from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages import Request, ViewEvent
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.views.removal import (
    BatchStatus,
    History,
    Method,
    Removal,
    Removed,
    Review,
    TrashResult,
)
from elbowroom.services.reclaim.planning.plan import RemovalPlan

STOPPED = "The batch was stopped before its turn."


@frozen
class MakePlan(Request[Review]):
    """Makes a plan from a scan. The reply is the plan as a front end shows it."""

    to = "reclaim"
    deadline = math.inf
    scan: Scan
    duplicates: bool = False
    """Whether every known copy is an item too, and not only one that is a target or marked safe."""
    picked: tuple[str, ...] = ()
    """The states of the items that the asker has ticked on an earlier list."""


@frozen
class GetPlan(Request[RemovalPlan]):
    """Looks up a plan that was shown earlier."""

    to = "reclaim"
    root: str
    id: str


@frozen
class BatchEnd:
    """How a batch ended."""

    reply: Removed | TrashResult
    rescan: int | None
    """The ticket of the scan that follows the batch, if one does."""


BatchEvent = str | BatchEnd | Refusal

BatchEvents = MemoryObjectReceiveStream[BatchEvent]
"""A stream of sentences on a batch's progress, and then its end or its refusal."""


@frozen
class BatchRequest(Request[BatchEvents]):
    """Queues a batch. It runs to its end whether or not anyone reads the reply."""

    to = "reclaim"


@frozen
class Remove(BatchRequest):
    """Removes these items of a plan."""

    plan: RemovalPlan
    paths: tuple[str, ...]
    method: Method
    scan: Scan
    """The root's latest scan, which may know more than the plan did."""


@frozen
class EmptyTrash(BatchRequest):
    """Deletes the entries `ids` from the Trash, or else all that Elbowroom put there."""

    root: str
    """Only what came from under this folder is touched."""
    seen_from: str
    """The asker's root, from which paths are written, and which is scanned again afterwards."""
    ids: tuple[int, ...] | None = None
    dry_run: bool = False


@frozen
class Restore(BatchRequest):
    """Puts back the entries `ids`, or a batch, or else the latest batch that is still in the Trash."""

    root: str
    seen_from: str
    ids: tuple[int, ...] | None = None
    dry_run: bool = False
    batch: int | None = None


@frozen
class GetBatchStatus(Request[BatchStatus]):
    """Asks about the batch that is running in or above a root."""

    to = "reclaim"
    root: str


@frozen
class StopBatches(Request[None]):
    """Ends the running and waiting batches in or above a root, after the current item."""

    to = "reclaim"
    root: str


@frozen
class GetRemovals(Request[list[Removal]]):
    """Lists the journal's last `limit` entries under `root`, oldest first."""

    to = "reclaim"
    limit: int
    root: str = "/"


@frozen
class GetHistory(Request[History]):
    """Lists the latest batches under `root`, whole, until they hold `limit` items."""

    to = "reclaim"
    deadline = 60.0
    limit: int
    root: str = "/"


@frozen
class MeasureTrash(Request[str]):
    """Says in words what emptying would free of all that was trashed from under `root`."""

    to = "reclaim"
    deadline = math.inf
    root: str


@frozen
class RemovalsChanged(ViewEvent):
    """Tells views that a batch was queued, was told to stop or ended, or that the journal was corrected."""

    name = "removals-changed"
