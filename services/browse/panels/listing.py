"""Loads and orders the rows of one folder, and moves from folder to folder."""

import posixpath
from contextlib import suppress
from functools import partial

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.wire import Json
from elbowroom.services.browse.connection import Disconnected, exactly
from elbowroom.services.browse.drawing.status import WHY_SKIPPED, measured
from elbowroom.services.browse.drawing.table import Columns
from elbowroom.services.browse.model.rows import Order, Row, folder_rows
from elbowroom.services.browse.panels.base import Key
from elbowroom.services.browse.panels.comparison import Comparison
from elbowroom.services.browse.panels.places import FIRST_ROWS, PlacesPanel
from elbowroom.services.browse.refresher import Refresher
from elbowroom.services.browse.session import Session

# More small files than this take a noticeable time to read, so the other rows are shown first.
_SMALL_FILES_AT_ONCE = 1000


class FolderListing(PlacesPanel):
    """The rows of one folder stay in view until those of the next have come."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, Columns())
        self._folder: Row | None = None
        """This is the folder whose rows are shown."""
        self._wanted: str | None = None
        """This is the folder to load. None is the top one."""
        self._select: str | None = None
        self._rewind = False
        """Whether the next rows put the cursor at the top."""
        self._order = Order()
        self._by_growth = False
        self._folders_first = False
        self._empty = "Loading…"
        self._comparison = Comparison(session, self._arrange)
        self._sorted: list[Row] = []
        self._small_loader = Refresher(session.start, self._load_small_files)
        self._outline: Json = {}

    @property
    def path(self) -> str:
        return (self._folder and self._folder.path) or self.session.top

    def title(self) -> str:
        return escape(self.path)

    def summary(self) -> str:
        folder = self._folder
        return (
            f"{measured(folder.bytes, folder.lower_bound)}, {counted(folder.files, 'file')}" if folder else ""
        )

    def bindings(self) -> list[Key]:
        return [
            Key("right enter l", self._enter, "Open the folder"),
            Key("left backspace h <", self._leave, "Go to the folder above"),
            Key("w", self._comparison.cycle, "Show growth; again, since an earlier scan", "growth"),
            Key("s", partial(self._sort, "size"), "Sort by size; again, in reverse"),
            Key("n", partial(self._sort, "name"), "Sort by name"),
            Key("C", partial(self._sort, "files"), "Sort by the count of files"),
            Key("M", partial(self._sort, "age"), "Sort by age, and colour the treemap by it"),
            Key("W", self._sort_by_growth, "Sort by growth"),
            Key("t", self._toggle_folders_first, "Put folders first"),
            *super().bindings(),
        ]

    def refresh(self) -> None:
        super().refresh()
        self._comparison.invalidate()

    async def reveal(self, path: str) -> None:
        await self._go(None if path == self.session.top else posixpath.dirname(path), select=path)

    async def load(self) -> None:
        if (scan := self.session.scan) is None:
            return
        folder = await self._nearest_folder()
        if scan["status"] != "scanning":
            self._wanted = folder.path
        # The limit may grow meanwhile, and the two replies merge only under the one that they were given.
        arguments = self._listing(folder)
        outline = await self.session.ask("outline", **arguments) | {"arguments": arguments}
        is_new = self._folder is None or folder.path != self.path
        if is_new and outline["small"]["count"] > _SMALL_FILES_AT_ONCE:
            self._show(folder, outline, None)
            self._small_loader.request()
        else:
            self._show(folder, outline, await self._small_files(outline))
            self._select = None

    async def _nearest_folder(self) -> Row:
        """Describes the wanted folder, or the nearest above it if a rescan has found it gone."""
        path, top = self._wanted or self.session.top, self.session.top
        while len(path) > len(top):
            try:
                if (found := await self.session.ask("describe", path=exactly(path)))["kind"] == "folder":
                    return Row.of(found)
            except Disconnected:
                raise
            except Refusal:
                pass
            path = posixpath.dirname(path)
        return Row.of(await self.session.ask("describe"))

    def _listing(self, folder: Row) -> Json:
        """Returns the arguments of `outline` and `small_files`."""
        reveal = self._select or (self.row.path if self.row else None)
        order = {"order": self._order.by, "reverse": self._order.reverse}
        return {"path": exactly(folder.path or ""), "limit": self.limit, "reveal": reveal} | order

    async def _small_files(self, outline: Json) -> Json | None:
        if outline["small"]["count"]:
            with suppress(Refusal):  # As in an export. One row then adds them up.
                return await self.session.ask("small_files", **outline["arguments"])
        return None

    async def _load_small_files(self) -> None:
        folder, outline = self._folder, self._outline
        if folder is None or not outline:
            return
        small = await self._small_files(outline)
        if outline is self._outline:  # Otherwise the user has moved on.
            self._show(folder, outline, small)
            self._select = None

    def _show(self, folder: Row, outline: Json, small: Json | None) -> None:
        scan, reveal = self.session.scan or {"skipped": {}, "status": None}, self._listing(folder)["reveal"]
        # Until the user moves, the cursor stays at the top, however a scan reorders the rows.
        stays_at_top = self.cursor.at == 0 and scan["status"] == "scanning"
        if folder.path != self.path or stays_at_top or self._rewind:
            self.rows, self.cursor.at, self._rewind = [], 0, False
        self._folder, self._outline = folder, outline
        self._empty = WHY_SKIPPED[folder.skipped] if folder.skipped else "Nothing is here."
        limit = outline["arguments"]["limit"]
        self._sorted = folder_rows(self.path, outline, small, scan["skipped"], self._order, limit, reveal)
        self._arrange()
        if self.row and self.row.path == self._select:
            self._select = None

    def _arrange(self) -> None:
        """Applies the orders that the daemon does not have, to the rows that are loaded."""
        rows = self._sorted
        if self._by_growth and (growth := self._comparison.growth_of(self.path)):
            rows = sorted(
                rows, key=lambda row: (not row.path, -(growth.of(row.kind, row.path, row.bytes) or 0))
            )
        if self._folders_first:
            rows = sorted(rows, key=lambda row: row.kind != "folder")
        self.set_rows(rows, self._select)

    async def _go(self, folder: str | None, select: str | None = None) -> None:
        self._wanted, self._select, self.limit = folder, select, FIRST_ROWS
        self._outline = {}
        await self.loader.restart()

    async def _enter(self) -> None:
        if self.row and self.row.kind == "folder":
            await self._go(self.row.path)

    async def _leave(self) -> None:
        if self.path != self.session.top:
            await self.reveal(self.path)

    async def _sort(self, by: str) -> None:
        self._order = Order(by) if self._by_growth else self._order.toggled(by)
        self._by_growth = False
        self.columns.files |= by == "files"
        self.columns.age |= by == "age"
        self.limit, self._rewind = FIRST_ROWS, True
        await self.loader.restart()

    async def _sort_by_growth(self) -> None:
        self._by_growth = True
        await self._comparison.turn_on(self.path)
        self._arrange()
        self.cursor.at = 0

    def _toggle_folders_first(self) -> None:
        self._folders_first = not self._folders_first
        self._arrange()
