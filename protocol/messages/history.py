"""Defines the messages of the snapshots actor, which only the daemon has."""

from attrs import frozen

from elbowroom.protocol.messages import Request
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.tables import Column


@frozen
class Baseline:
    """A baseline is an earlier scan, lined up with a later one."""

    scan: Scan
    counterparts: Column
    """This maps each folder of the later tree to the folder with the same path in this one, or -1."""


@frozen
class BaselineLookup:
    """This reply holds the baseline, if there is one, and any problems with the history."""

    baseline: Baseline | None
    troubles: tuple[str, ...]
    """These sentences say why the root's history is shorter than it might be."""
    dates: tuple[float, ...] = ()
    """These are the dates of all the earlier scans that are kept, newest first."""


@frozen
class SaveSnapshot(Request[None]):
    """This request saves a scan. A failure is no error: `health` and `growth` say why it failed."""

    to = "snapshots"
    deadline = 120.0
    scan: Scan


@frozen
class RestoreSnapshot(Request[Scan | None]):
    """This request returns the root's newest intact snapshot, unless it had other exclusions."""

    to = "snapshots"
    deadline = 30.0
    root: str
    exclude: tuple[str, ...] = ()


@frozen
class GetBaseline(Request[BaselineLookup]):
    """This request finds the newest earlier scan that is no later than `since`, or else the oldest.

    Without `since`, it passes over a scan that the latest only confirmed.
    """

    to = "snapshots"
    deadline = 30.0
    scan: Scan
    since: float | None = None
    dated: float | None = None
    """One of `BaselineLookup.dates`, which picks that very scan."""
