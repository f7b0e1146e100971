"""Defines the lists that reach across folders: search results, large files, file types and marks."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import relative_path
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views import Question
from elbowroom.protocol.views.disk import FILE_TYPES, LARGEST_FILES, SEARCH, FileType, Matches
from elbowroom.services.browse.connection import Disconnected, exactly
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, DIM, GAUGE, VERDICT_STYLES, Line, span
from elbowroom.services.browse.drawing.status import measured
from elbowroom.services.browse.drawing.table import Columns
from elbowroom.services.browse.model.marks import MarkLookup
from elbowroom.services.browse.model.rows import Row, more_row
from elbowroom.services.browse.panels.base import Key, ListPanel, Panels
from elbowroom.services.browse.panels.places import PlacesPanel

_MOST_TYPES = 1000


class _ResultsPanel(PlacesPanel):
    """Rows are named by their paths, and Enter shows one on the map."""

    def __init__(self, panels: Panels, columns: Columns) -> None:
        super().__init__(panels, replace(columns, apparent=False))
        self.total = 0

    def bindings(self) -> list[Key]:
        return [Key("enter right l", self._show_on_map, "Show it on the map", "show"), *super().bindings()]

    def layout(self, width: int) -> tuple[Line, Callable[[Row], Line]]:
        table = self.table(width, self.total)
        return table.heading("size", False), table.line

    async def _show_on_map(self) -> None:
        if self.item and self.item.path:
            await self.panels.reveal(self.item.path)


class MatchesPanel(_ResultsPanel):
    """This panel lists the reply to `search` or `largest_files`. `question` takes the number of rows."""

    def __init__(
        self,
        panels: Panels,
        columns: Columns,
        folder: str,
        title: str,
        question: Callable[[int], Question[Matches]],
    ) -> None:
        super().__init__(panels, columns)
        self._folder, self._title, self._question = folder, title, question
        self._summary = self._notes = ""

    @classmethod
    def search(
        cls, panels: Panels, columns: Columns, folder: str, text: str, extension: str | None = None
    ) -> "MatchesPanel":
        def question(limit: int) -> Question[Matches]:
            return SEARCH(path=exactly(folder), text=text, limit=limit, extension=extension)

        return cls(panels, columns, folder, escape(text), question)

    @classmethod
    def largest(cls, panels: Panels, columns: Columns, folder: str) -> "MatchesPanel":
        return cls(
            panels,
            columns,
            folder,
            "Largest files",
            lambda limit: LARGEST_FILES(path=exactly(folder), limit=limit),
        )

    def title(self) -> str:
        return f"{self._title} in {lines.keep_end(escape(self._folder), 30)}"

    def summary(self) -> str:
        return self._summary

    def caption(self) -> Line:
        return lines.paragraph(self._notes, DIM)

    async def load(self) -> None:
        try:
            reply = await self.session.ask(self._question(self.limit))
        except Disconnected:
            raise
        except Refusal as refusal:
            self.empty, self._summary, self._notes = str(refusal), "", ""
            self.set_rows([])
            return
        rows = [
            Row.of(row, row.path)._replace(name=relative_path(self._folder, row.path)) for row in reply.rows
        ]
        if unlisted := reply.count - len(rows):
            rows.append(more_row(unlisted, 0))  # Matches may lie in one another, so their size is not known.
        self.set_rows(rows)
        self.total, self.empty, self._notes = reply.bytes, "Nothing matches.", " ".join(reply.notes)
        self._summary = (
            f"{counted(reply.count, 'match', 'matches')}, {measured(reply.bytes, reply.lower_bound)}"
        )


class MarksPanel(_ResultsPanel):
    """This panel lists the session's marks, and the keeps whose paths have gone."""

    _listed: MarkLookup | None = None

    def title(self) -> str:
        return "Marks"

    def summary(self) -> str:
        return ", ".join(
            f"{verdict} {format_size(size)}" for verdict, size in self.session.marks.totals.items()
        )

    def layout(self, width: int) -> tuple[Line, Callable[[Row], Line]]:
        marks, top = self.session.marks, self.session.top
        if marks is not self._listed:
            ranked = sorted(marks.by_path.values(), key=lambda mark: -mark.bytes)
            rows = [Row("mark", relative_path(top, mark.path), mark.path, mark.bytes) for mark in ranked]
            self.set_rows(
                [*rows, *(Row("gone", relative_path(top, path), path, 0) for path in marks.gone_keeps)]
            )
            self._listed, self.total = marks, self.session.scan.bytes if self.session.scan else 0
            self.empty = (
                "Nothing is marked. An agent's marks appear here as it makes them; S, R and K set yours."
            )
        return super().layout(width)

    def details(self) -> Line:
        if mark := self.session.marks.gone_keeps.get((self.item and self.item.path) or ""):
            return lines.paragraph(
                f"Gone, and still protects the folders above it. {mark.explanation}", VERDICT_STYLES["keep"]
            )
        return super().details()


class TypesPanel(ListPanel[FileType]):
    """This panel lists the space under each extension."""

    follows_disk = True
    detail_lines = 0

    def __init__(self, panels: Panels, folder: str) -> None:
        super().__init__(panels)
        self._folder, self._more, self._lower_bound = folder, "", False

    def title(self) -> str:
        return f"File types in {lines.keep_end(escape(self._folder), 40)}"

    def summary(self) -> str:
        return self._more

    def key_of(self, item: FileType) -> Hashable:
        return item.extension

    def bindings(self) -> list[Key]:
        return [Key("enter right l", self._list_files, "List its files", "list files"), *super().bindings()]

    async def load(self) -> None:
        try:
            reply = await self.session.ask(FILE_TYPES(path=exactly(self._folder), limit=_MOST_TYPES))
        except Disconnected:
            raise
        except Refusal as refusal:
            self.empty, self._more = str(refusal), ""
            self.set_items([])
            return
        self.set_items(reply.rows)
        self._more = (
            f"{reply.more.count:,} more hold {format_size(reply.more.bytes)}" if reply.more.count else ""
        )
        self.empty, self._lower_bound = "No files.", reply.lower_bound

    def layout(self, width: int) -> tuple[Line, Callable[[FileType], Line]]:
        largest = self.items[0].bytes if self.items else 0

        def draw(row: FileType) -> Line:
            return [
                span(f"{measured(row.bytes, self._lower_bound):>10} "),
                span(lines.gauge(row.bytes / (largest or 1), 10), GAUGE),
                span(f"{row.files:>11,}  {row.type:<9} ", DIM),
                span(_name(row), BOLD),
            ]

        return [span(f"{'Size↓':>10}{'Files':>22}  {'Family':<9} Extension", DIM)], draw

    def _list_files(self) -> None:
        if row := self.item:
            self.panels.open(
                MatchesPanel.search(self.panels, Columns(), self._folder, _name(row), row.extension)
            )


def _name(row: FileType) -> str:
    return f".{escape(row.extension)}" if row.extension else "(none)"
