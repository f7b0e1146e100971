"""Defines verdicts, which are what an agent or the user concluded about a path or a tab."""

import shlex
from typing import TYPE_CHECKING, Literal

from attrs import field, frozen

from elbowroom.protocol.messages import Request, ViewEvent
from elbowroom.protocol.text import escape

if TYPE_CHECKING:  # Front ends import `Mark`, and must start without numpy.
    from elbowroom.protocol.messages.disk import Scan

Verdict = Literal["safe", "review", "keep"]
Author = Literal["agent", "user"]

# Seconds for a request that may list every folder of a scan.
_READS_FOLDERS = 120.0


@frozen
class Mark:
    """A mark is a verdict on an absolute path.

    All below it inherit the verdict, unless a nearer mark differs.
    """

    path: str
    verdict: Verdict
    reason: str
    author: Author
    opinion: bool = False
    """This is true for an agent's `safe` where nothing shows that the folder regenerates."""
    unverified: bool = False
    """This is true for a `safe` that was stored with no record of what the folder held.

    It answers no doubt.
    """
    gone: bool = field(default=False, eq=False)
    """This is true if nothing is at the mark's path on this machine's disk."""
    made_under: str | None = None
    """This is the root under which a `keep` was made, if not the one that was asked about."""
    made: float = field(default=0.0, eq=False, repr=False)
    """This is when it was set, in seconds since the epoch."""

    @property
    def advice(self) -> str:
        """Says how to clear a mark whose path has gone, which no map can show. It is empty for any other."""
        if not self.gone:
            return ""
        command = f"elbowroom clean --unmark {escape(shlex.quote(self.path))}"
        return f"That path has gone. The user can clear its mark on the page, or with: {command}"


@frozen
class GetMarks(Request[tuple[Mark, ...]]):
    """This request returns a root's marks in force, one to a path, sorted, and spelled as in its tree.

    They include every root's `keep` on, in or above this one, and no mark that has lapsed or is overruled.
    Some may not resolve in the tree.
    """

    to = "verdicts"
    deadline = _READS_FOLDERS
    root: str
    scan: "Scan | None" = None
    """Without a scan, no `safe` folder is read again, and a kept one is sought only beside its old place."""
    about: str | None = None
    """With a path, only the marks on it, above it and in it come back, however many others there are.

    A `safe` on that path is compared with the disk at that moment, which a removal needs.
    """
    with_excluded: bool = False
    """Whether marks in excluded places come back as they are, which is for the user's eyes alone."""


@frozen
class SetMarks(Request[tuple[str | None, ...]]):
    """This request stores marks in one transaction. The reply has, for each, None or why it was refused.

    An agent's mark is refused if it goes against the user's, or would replace another connection's `keep`.
    """

    to = "verdicts"
    deadline = _READS_FOLDERS
    root: str
    local: bool
    marks: tuple[Mark, ...]
    scan: "Scan | None" = None
    connection: str = ""
    """This is the agent's `Call.connection`."""


@frozen
class ClearMarks(Request[int]):
    """This request clears marks for the user, and the reply is how many.

    With a path, it drops the mark on that path, and any root's `keep` on it. Without, it drops all of this
    root's marks but the user's `keep`.
    """

    to = "verdicts"
    root: str
    path: str | None = None


@frozen
class PrepareRemoval(Request[None]):
    """This request comes just before an item goes, so that a `safe` above it can outlast that change."""

    to = "verdicts"
    deadline = _READS_FOLDERS
    paths: tuple[str, ...]
    """These are the item's path, or the paths of its files if it is a series."""
    scan: "Scan"


@frozen
class NoteRemoval(Request[None]):
    """This request says that the prepared item has gone. Its `safe` and `review` marks go with it."""

    to = "verdicts"
    deadline = _READS_FOLDERS
    root: str
    path: str


@frozen
class MarksChanged(ViewEvent):
    """This event says that a root's marks have changed."""

    name = "marks-changed"
    root: str
