"""Declares the requests about a scanned tree.

All but `rescan`, `open_folder` and `briefing` answer at once, from as much as has been scanned. If a root's
first scan fails, each gets that error until `rescan`, `show` or an agent's call tries again.
"""

from typing import Literal

from attrs import define, frozen

from elbowroom.protocol.fields import argument
from elbowroom.protocol.tree.terms import FileKind
from elbowroom.protocol.units import Duration
from elbowroom.protocol.views import Nothing, PathArguments, Text, View, optional

Order = Literal["size", "name", "files", "age", "apparent"]
RowKind = Literal["folder", "file", "series", "mount", "snapshot", "repeat", "excluded"]
TileKind = Literal["folder", "file", "folders", "files"]


@frozen
class VolumeSize:
    total: int
    used: int
    free: int


@frozen
class ScanProgress:
    files: int
    folders: int
    bytes: int


@frozen
class Skipped:
    """The places that a scan left out for one cause. `paths` names the first few."""

    count: int
    paths: list[str]
    meaning: str


@frozen
class ScanState:
    """A scan's totals, and how far they can be trusted."""

    path: str
    status: Literal["scanning", "stopped", "done"]
    progress: ScanProgress | None
    """This is None unless a scan is running."""
    state: str
    """The scan's age or progress, in words, as of this reply."""
    warning: str | None
    """This says why the map is old or partial, if it is."""
    bytes: int
    files: int
    folders: int
    lower_bound: bool
    skipped: dict[str, Skipped]
    """The keys are `unreadable`, `mounts`, `snapshots`, `repeats` and `excluded`."""
    volume: VolumeSize | None
    bytes_on_volume: int
    """The part of `bytes` that is on the root's own file system."""
    whole_volume: bool
    local: bool
    started: float
    dated: float
    changed: float
    """This moves with each new tree, whether a scan or a change on the disk brought it."""
    live: bool
    """This is true if every folder is watched."""
    seconds: float
    refresh_failure: str | None


@define
class Tile:
    """A folder, a named file, or a heap of `count` files or folders that are too small to draw singly.

    It is not frozen, since that would double the cost of building 20,000.
    """

    kind: TileKind
    bytes: int
    written: int
    type: str
    """The family of file types that has the most bytes."""
    name: str | None = optional()
    files: int | None = optional()
    count: int | None = optional()
    """On a `file`, this is the length of the series of rotated logs that it stands for."""
    lower_bound: bool = optional(False)
    children: "list[Tile] | None" = optional()
    """Largest first. Unless there are none they add up to the folder, less heaps too small to see."""


@frozen
class ChartArguments(PathArguments):
    tiles: int = argument(default=2000, minimum=1)


@frozen
class Chart:
    path: str
    top: Tile
    identity: str
    """What `find_folder` needs in order to follow this folder through a rename."""


@frozen
class FindFolderArguments:
    path: str = argument("Absolute, as a reply gave it. Backslashes in it are not escapes.")
    identity: str = argument("As `chart` or `find_folder` gave it for that path.", "")


@frozen
class FoundFolder:
    path: str
    """The folder itself, under its new name if it was renamed. If it has gone, the nearest above it."""
    identity: str


@frozen
class GrowthArguments(ChartArguments):
    since: str | None = argument(default=None)
    scan: float | None = argument(default=None)
    """One of the reply's `scans`, in place of `since`."""
    rows: bool = argument(default=False)
    """This compares all the sub-folders and large files directly in `path`, in place of the tiles."""
    places: int = argument(default=0, minimum=0)
    """This asks for so many of the reply's `places`, in place of the tiles."""


@frozen
class TypeChange:
    type: str
    bytes: int
    was: int


@frozen
class Change:
    """A tile or a row that has changed. One of kind `files` covers all such heaps in its folder."""

    kind: TileKind
    path: str
    bytes: int
    was: int | None
    """This is None if only one of the scans looked there."""
    types: list[TypeChange] | None = optional()


@frozen
class ChangedPlace:
    """A place that changed by `bytes`. `change` is a word of the `growth` tool, such as "gone"."""

    kind: Literal["folder", "file"]
    path: str
    bytes: int
    change: str
    nearest: str
    """This is the path itself or, if that has gone, the folder that held it."""
    detail: str | None = optional()


@frozen
class Growth:
    earlier: float | None = argument(name="from")
    """The date of the scan that is compared with, if there is one."""
    to: float = argument()
    net: int | None = argument()
    """This leaves out what only one of the scans looked at."""
    changed: list[Change] = argument()
    troubles: list[str] = argument()
    scans: list[float] = argument()
    """The dates of all earlier saved scans, newest first."""
    places: list[ChangedPlace] | None = optional()


@frozen
class Row:
    """A folder or a file, as lists show it."""

    kind: RowKind
    name: str
    bytes: int
    written: int
    files: int | None = optional()
    """A folder has this, and so has a series of rotated logs. The next three are a folder's alone."""
    lower_bound: bool | None = optional()
    """This is true if anything in the folder is unread."""
    state: Literal["listed", "unreadable", "pending"] | None = optional()
    opens: bool | None = optional()
    apparent: int = optional(0)
    """The length of a file, or the sum of those in a folder."""
    remark: str | None = optional()
    """This says why `bytes` and `files` are less than what is there, if they are."""


@frozen
class PathRow(Row):
    path: str = argument()


@frozen
class Remainder:
    count: int
    bytes: int


@frozen
class OutlineArguments(PathArguments):
    order: Order = argument(default="size")
    reverse: bool = argument(default=False)
    limit: int = argument(default=100, minimum=0)
    marked_only: bool = argument(default=False)
    reveal: str | None = argument(default=None)
    """An absolute path. The row that leads to it is listed whatever the limit."""


@frozen
class Outline:
    bytes: int
    rows: list[Row]
    more: Remainder
    small: Remainder
    """The files that the tree only adds up: those under 1 MiB, in a snapshot, an import or an ssh scan."""
    empty: str = "Nothing here."
    """This is what to say if there are no rows."""


@frozen
class SmallFileRows:
    rows: list[Row]
    more: Remainder
    complete: bool
    """This is always true."""


@frozen
class ListArguments(PathArguments):
    limit: int = argument(default=100, minimum=0)


@frozen
class FileType:
    extension: str
    type: str
    bytes: int
    files: int


@frozen
class FileTypes:
    rows: list[FileType]
    more: Remainder
    lower_bound: bool = False


@frozen
class SearchArguments(PathArguments):
    text: str = argument("Part of a name, or a glob.")
    limit: int = argument(default=200, minimum=0)
    only_files: bool = argument(default=False)
    extension: str | None = argument(default=None)
    """This lists the files of one row of `file_types`, whatever the `text`."""


@frozen
class LargestArguments(ListArguments):
    kind: FileKind | None = argument(default=None)
    older_than: Duration | None = argument(default=None)


@frozen
class Matches:
    """The largest matches, with the count of all, and their bytes, each counted once."""

    rows: list[PathRow]
    count: int
    bytes: int
    lower_bound: bool
    notes: list[str]
    """These say what the scan lacks, and so what may be missing here."""


@frozen
class AccountTile:
    id: str
    bytes: int
    label: str
    detail: str
    measured: bool


@frozen
class VolumeUse:
    """What a volume's used space consists of. The tiles add up to `used`."""

    used: int
    reserved: int
    matters: bool
    """This is false if the scan explains nearly all of the volume."""
    tiles: list[AccountTile]
    notes: list[str]
    warning: str | None


@frozen
class VolumeAccounts:
    accounts: VolumeUse | None


@frozen
class BriefingArguments(PathArguments):
    max_nodes: int | None = argument(default=None, minimum=1)


SCAN = View("scan", Nothing, ScanState)
RESCAN = View("rescan", PathArguments, Nothing)
STOP_SCAN = View("stop_scan", Nothing, Nothing)
VOLUME_ACCOUNTS = View("volume_accounts", Nothing, VolumeAccounts)
CHART = View("chart", ChartArguments, Chart)
FIND_FOLDER = View("find_folder", FindFolderArguments, FoundFolder)
GROWTH = View("growth", GrowthArguments, Growth)
DESCRIBE = View("describe", PathArguments, PathRow)
OUTLINE = View("outline", OutlineArguments, Outline)
SMALL_FILES = View("small_files", OutlineArguments, SmallFileRows)
FILE_TYPES = View("file_types", ListArguments, FileTypes)
SEARCH = View("search", SearchArguments, Matches)
LARGEST_FILES = View("largest_files", LargestArguments, Matches)
OPEN_FOLDER = View("open_folder", PathArguments, Nothing)
BRIEFING = View("briefing", BriefingArguments, Text)
