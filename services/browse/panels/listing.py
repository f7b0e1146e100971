"""Loads and orders the rows of one folder, and moves from folder to folder."""

import posixpath
from functools import partial

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.views import disk
from elbowroom.services.browse.connection import Disconnected, exactly
from elbowroom.services.browse.drawing.status import measured
from elbowroom.services.browse.drawing.table import Columns
from elbowroom.services.browse.model.rows import Order, Row, folder_rows, without_hidden
from elbowroom.services.browse.panels.base import Key, Panels
from elbowroom.services.browse.panels.comparison import Comparison
from elbowroom.services.browse.panels.places import FIRST_ROWS, PlacesPanel


class FolderListing(PlacesPanel):
    """The rows stay in view until newer ones come. The cursor and the picks stay with their paths."""

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels, Columns())
        self._folder: Row | None = None
        """This is the folder whose rows are shown."""
        self._wanted: str | None = None
        """This is the folder to load. None is the top one."""
        self._found: disk.FoundFolder | None = None
        self._select: str | None = None
        self._rewind = False
        """Whether the next rows put the cursor at the top."""
        self._order = Order()
        self._by_growth = self._folders_first = self._hides = False
        self._comparison = Comparison(self.session, self._arrange)
        self._loaded: list[Row] = []

    @property
    def path(self) -> str:
        return (self._folder and self._folder.path) or self.session.top

    def title(self) -> str:
        return escape(self.path)

    def summary(self) -> str:
        if not (folder := self._folder):
            return ""
        size = measured(self.columns.size_of(folder) or 0, folder.lower_bound)
        return f"{size}{' apparent' if self.columns.apparent else ''}, {counted(folder.files, 'file')}"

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
            Key("a", self._toggle_apparent, "Switch between disk usage and apparent size"),
            Key("e", self._toggle_hidden, "Hide or show dot files, and what is excluded"),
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
        if scan.status != "scanning":
            self._wanted = folder.path
        by, reverse = self._order
        outline = await self.session.ask(
            disk.OUTLINE(
                path=exactly(folder.path),
                order="apparent" if by == "size" and self.columns.apparent else by,
                reverse=reverse,
                limit=self.limit,
                reveal=self._select or (self.item.path if self.item else None),
            )
        )
        if folder.path != self.path:
            self.picked.clear()
        # Until the user moves, the cursor stays at the top, however a first scan reorders the rows.
        if folder.path != self.path or self._rewind or (self.at == 0 and scan.status == "scanning"):
            self.items, self.at, self._rewind = [], 0, False
        self._folder, self.empty = Row.of(folder, folder.path), outline.empty
        self._loaded = folder_rows(self.path, outline, scan.skipped)
        self._arrange()
        self._select = None

    async def _nearest_folder(self) -> disk.PathRow:
        """Describes the wanted folder, under its new name if it has one, or else the nearest above it."""
        path, top = self._wanted or self.session.top, self.session.top
        while len(path) > len(top):
            identity = self._found.identity if self._found and self._found.path == path else ""
            try:
                self._found = await self.session.ask(disk.FIND_FOLDER(path=path, identity=identity))
                return await self.session.ask(disk.DESCRIBE(path=exactly(self._found.path)))
            except Disconnected:
                raise
            except Refusal:  # It has gone between the two requests.
                path = posixpath.dirname(path)
        return await self.session.ask(disk.DESCRIBE())

    def _arrange(self) -> None:
        """Applies the orders and the filter that the daemon does not have, to the rows that are loaded."""
        rows = without_hidden(self._loaded, self._select) if self._hides else self._loaded
        if self._by_growth and (growth := self._comparison.growth_of(self.path)):
            rows = sorted(
                rows, key=lambda row: (not row.path, -(growth.of(row.kind, row.path, row.bytes) or 0))
            )
        if self._folders_first:
            rows = sorted(rows, key=lambda row: row.kind != "folder")
        self.set_rows(rows, self._select)

    async def _go(self, folder: str | None, select: str | None = None) -> None:
        self._wanted, self._select, self.limit = folder, select, FIRST_ROWS
        await self.loader.restart()

    async def _enter(self) -> None:
        if self.item and self.item.kind == "folder":
            await self._go(self.item.path)

    async def _leave(self) -> None:
        if self.path != self.session.top:
            await self.reveal(self.path)

    async def _sort(self, by: disk.Order) -> None:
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
        self.at = 0

    def _toggle_folders_first(self) -> None:
        self._folders_first = not self._folders_first
        self._arrange()

    async def _toggle_apparent(self) -> None:
        self.columns.apparent = not self.columns.apparent
        await self.loader.restart()

    def _toggle_hidden(self) -> None:
        self._hides = not self._hides
        self._arrange()
