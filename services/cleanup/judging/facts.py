"""Defines `Facts`: all that is known about one place and bears on removing it. The judge sees no more."""

import re
from typing import Literal

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.services.cleanup.finding.findings import ProtectedPath, Target

# How the name of a folder ends while Elbowroom deletes it, and so after an interruption.
HALF_DELETED = re.compile(r"\.half-deleted-\d+(?=/|$)")

# An interrupted deletion leaves an item `in-place`, or a renamed `remnant` that may be `rewritten` since.
Interruption = Literal["in-place", "remnant", "rewritten"]


@frozen
class Proof:
    """What reading a target's files showed. If every field is empty, its tool brings all of it back."""

    strangers: tuple[str, ...] = ()
    """The files that its tool is not known to have written as they are now, by their paths in the target."""
    gaps: tuple[str, ...] = ()
    """Sentences on what else could not be shown, such as that a recipe covers what is installed."""
    pending: bool = False
    """Whether the files have yet to be read."""


@frozen(kw_only=True)
class Facts:
    """The facts about one path. Those that are left out speak neither for nor against removing it."""

    path: str

    # Whether it comes back

    target: Target | None = None
    """The target that the place is, or lies in."""
    proof: Proof | None = None
    """What the target's files showed. Without it, the target is not starred."""
    lookalike: str | None = None
    """A sentence on why the place is no target, although it looks like one."""
    partly_unread: bool = False
    interruption: Interruption | None = None

    # Whether it is needed

    project_idle: float | None = None
    """The seconds since the last write to the target's project, if it has one that was all scanned."""
    in_use: str | None = None
    """A sentence that names a process which uses the place."""
    link: str | None = None
    """A sentence that names a link, a launcher or a service which leads into the place."""
    links_pending: bool = False
    """Whether links from beyond the scan have yet to be looked for."""
    backup: str | None = None
    """The path of a folder around the place that is named like a backup."""

    # What forbids it

    protected: ProtectedPath | None = None
    """The most strictly protected path that the place is, lies in or contains."""
    borrower: str | None = None
    """A sentence that names a git clone which has its history only through the place."""
    out_of_reach: str | None = None
    """A sentence on why no removal from this scan can take the place, such as a mount in it."""

    # Marks

    mark: Mark | None = None
    """The mark on the place itself, not an inherited one."""
    keep: Mark | None = None
    """A `keep` on the place, above it or in it."""
    review: Mark | None = None
    """A `review` on the place, above it or in it."""

    # Copies

    spare: bool = False
    """Whether all of the place's content stays elsewhere, which is enough to offer it."""
    copy_obstacle: str | None = None
    """A sentence on why the place must stay, such as that it is or holds a last copy."""
    copy_cautions: tuple[str, ...] = ()
