"""Defines the map: one folder as a list, a treemap or both, and the keys that lead to every other panel."""

from collections.abc import Callable

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views.disk import RESCAN
from elbowroom.services.browse.connection import exactly
from elbowroom.services.browse.drawing.lines import Line
from elbowroom.services.browse.drawing.status import scan_facts
from elbowroom.services.browse.model.rows import Row
from elbowroom.services.browse.panels.base import FactsPanel, Key, Panels, Prompt
from elbowroom.services.browse.panels.chart import Chart
from elbowroom.services.browse.panels.cleanup import CleanupPanel, DuplicatesPanel
from elbowroom.services.browse.panels.history import HistoryPanel
from elbowroom.services.browse.panels.listing import FolderListing
from elbowroom.services.browse.panels.results import MarksPanel, MatchesPanel, TypesPanel


class FolderPanel(FolderListing):
    """This panel is always open, below any other."""

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels)
        self._chart = Chart(self.session)
        self.only_chart = False

    def bindings(self) -> list[Key]:
        panels, columns = self.panels, self.columns
        return [
            Key(
                "tab",
                self._switch_view,
                "Switch between the list and the treemap",
                "list" if self.only_chart else "treemap",
            ),
            Key("/", self._search, "Search this folder, by part of a name or a glob", "search"),
            Key("x", lambda: panels.open(CleanupPanel(panels)), "Review what can go", "clean up"),
            Key("=", lambda: panels.open(DuplicatesPanel(panels)), "Find and remove duplicates"),
            Key("u", lambda: panels.open(HistoryPanel(panels)), "Restore, or empty the Trash"),
            Key("V", lambda: panels.open(MarksPanel(panels, columns)), "List all marks"),
            Key(
                "L",
                lambda: panels.open(MatchesPanel.largest(panels, columns, self.path)),
                "List the largest files",
            ),
            Key("T", lambda: panels.open(TypesPanel(panels, self.path)), "List the file types"),
            Key("r", self._rescan, "Scan this folder again"),
            Key("I", self._describe_scan, "Show the volume, and the places that the scan skipped"),
            Key("b", self._open_shell, "Start a shell in this folder"),
            Key("q", self.session.terminal.leave, "Quit", "quit"),
            Key("escape", self.picked.clear, "Drop the picks"),
            *super().bindings(),
        ]

    def hints(self) -> dict[str, str]:
        hints = super().hints()
        return {key: hints[key] for key in ("tab", "/", "w", "x", "d", "q", "S", "K", "?")}

    def caption(self) -> Line:
        return self._comparison.draw(self.path)

    def refresh(self) -> None:
        super().refresh()
        self._chart.invalidate()

    def layout(self, width: int) -> tuple[Line, Callable[[Row], Line]]:
        growth = self._comparison.growth_of(self.path)
        table = self.table(width, (self._folder and self.columns.size_of(self._folder)) or 0, growth)
        return table.heading("growth", False) if self._by_growth and growth else table.heading(
            *self._order
        ), table.line

    def draw_chart(self, width: int, height: int) -> list[Line]:
        growth, selection = self._comparison.growth_of(self.path), self.item.path if self.item else None
        return self._chart.draw(self.path, selection, growth, self._order.by == "age", width, height)

    def select_tile(self, x: int, y: int) -> bool:
        """Selects the row of the tile at a cell of the treemap, and says whether there is one."""
        path = self._chart.path_at(x, y)
        return self.select(next((at for at, row in enumerate(self.items) if path and row.path == path), -1))

    def _switch_view(self) -> None:
        self.only_chart = not self.only_chart

    def _search(self) -> None:
        async def search(text: str) -> None:
            if text:
                matches = MatchesPanel.search(self.panels, self.columns, self.path, text)
                self.panels.stack.append(matches)
                await matches.loader.restart()

        self.panels.prompt = Prompt("Search this folder for part of a name, or a glob such as *.iso", search)

    def _rescan(self) -> None:
        whole = self.path == self.session.top or self.session.scan is None
        self.session.start(lambda: self.session.ask(RESCAN(path=None if whole else exactly(self.path))))

    def _describe_scan(self) -> None:
        if scan := self.session.scan:
            self.panels.open(FactsPanel(self.panels, "The scan", scan_facts(self.session.root, scan)))

    def _open_shell(self) -> None:
        if not (self.session.scan and self.session.scan.local):
            raise Refusal("This tree is not on this machine, so no shell can start in it.")
        self.session.terminal.run_shell(self.path)
