"""Messages of the actor that finds identical files and folders."""

from typing import Literal

from attrs import frozen

from elbowroom.protocol.messages import Request, ViewEvent
from elbowroom.protocol.messages.disk import Scan

SetKind = Literal["files", "folders", "archive"]

SkipReason = Literal["placeholder", "unreadable", "changed", "archive"]
"""Why something was not compared. `archive` stands for one that is damaged or encrypted."""


@frozen
class Copy:
    """One file or folder of a set."""

    path: str
    written: int
    """The last write to any file of it when it was read, in seconds since the epoch."""
    shared: bool = False
    """Whether hard links or clones hold most of its blocks, so that removing it alone frees little."""


@frozen
class DuplicateSet:
    """Files or folders with identical content; or an archive, followed by the folder that holds all of it."""

    kind: SetKind
    copies: tuple[Copy, ...]
    """Of files or folders, the likely original comes first."""
    size: int
    """The total length of the first copy's files."""
    files: int
    """The number of files in the last copy."""
    wasted: int
    """The bytes on disk that removing all but one copy would free."""
    exact: bool = True
    """False if an archive's folder holds more than the archive, which then cannot stand in for it."""

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(copy.path for copy in self.copies)

    @property
    def keeping_order(self) -> tuple[Copy, ...]:
        """The copies, with the best one to keep first. A folder is of more use than its archive."""
        return self.copies[::-1] if self.kind == "archive" else self.copies


@frozen
class Survivor:
    """The copy that stayed when a path was removed. The journal keeps it, so that it is not removed too."""

    part: str
    """The path that went, which is a removed item or lies in one."""
    copy: str
    landmark: str
    """The path of the copy's largest file below `copy`, with a slash in front. It is empty for a file."""
    size: int
    """That file's length. With `written`, it finds the copy again after a move."""
    written: int


@frozen
class SearchResult:
    """What a search has found so far."""

    started: float
    status: Literal["running", "stopped", "done"] = "running"
    sets: tuple[DuplicateSet, ...] = ()
    """The sets, by bytes wasted, most first."""
    skipped: tuple[tuple[SkipReason, int], ...] = ()
    """How many files and folders were not compared, for each reason."""
    groups: int = 0
    """The number of groups that look alike in the scan, and so have to be compared."""
    compared: int = 0
    bytes_read: int = 0
    left_out_trash: bool = False


@frozen
class FindDuplicates(Request[SearchResult]):
    """Starts or joins a search of one folder. The reply comes when it ends, or after `seconds`."""

    to = "duplicates"
    deadline = 30.0
    scan: Scan
    path: str
    min_size: int
    asked: float
    """When the asker's call began. A search that has ended since then answers it."""
    seconds: float


@frozen
class StopDuplicates(Request[None]):
    """Stops the searches under a root. What they have found and hashed is kept."""

    to = "duplicates"
    root: str


@frozen
class GetDuplicates(Request[tuple[DuplicateSet, ...]]):
    """The sets that earlier searches found with a copy under the root. It reads no file."""

    to = "duplicates"
    root: str


@frozen
class DuplicatesChanged(ViewEvent):
    """A search has ended."""

    name = "duplicates-changed"
    root: str
