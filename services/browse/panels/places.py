"""Defines a list of files and folders, with the keys that describe, mark and remove them."""

import time
from collections.abc import Hashable
from functools import partial

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.verdicts import Verdict
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_age, format_size, format_time
from elbowroom.protocol.views.marks import CLEAR_MARKS, SET_MARK
from elbowroom.protocol.views.removal import Method
from elbowroom.services.browse.connection import exactly
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import DIM, VERDICT_STYLES, Line
from elbowroom.services.browse.drawing.status import measured
from elbowroom.services.browse.drawing.table import Columns, Table
from elbowroom.services.browse.model.growth import Changes
from elbowroom.services.browse.model.marks import MEANINGS
from elbowroom.services.browse.model.rows import Row
from elbowroom.services.browse.panels.base import FactsPanel, Key, ListPanel, Panels, Prompt
from elbowroom.services.browse.panels.statements import RemovalConfirmation

# The first request is for a few screens of rows, so that a folder of any width opens at once.
FIRST_ROWS = 200
_MOST_ROWS = 10_000

_DEFAULT_REASON = "Marked on the map."


class PlacesPanel(ListPanel[Row]):
    """The list loads more of its rows as the cursor nears one of kind `more`."""

    follows_disk = True

    def __init__(self, panels: Panels, columns: Columns) -> None:
        super().__init__(panels)
        self.columns = columns
        self.limit = FIRST_ROWS
        self.picked: set[str] = set()

    def key_of(self, item: Row) -> Hashable:
        return item.path or item.kind

    def set_rows(self, rows: list[Row], select: str | None = None) -> None:
        """Replaces the rows. A pick is dropped if its path has gone, but not if it has moved down."""
        if (
            self.item and not self.item.path
        ):  # The cursor stays in its place, where the rows that were added begin.
            self.items = []
        self.set_items(rows, select)
        if not self._has_more():
            self.picked &= {row.path for row in rows}

    def move(self, step: int) -> None:
        super().move(step)
        nears_end = self.at + self.panels.page_length >= len(self.items)
        if nears_end and self.limit < _MOST_ROWS and self._has_more():
            self.limit = min(self.limit * 10, _MOST_ROWS)
            self.loader.request()

    def _has_more(self) -> bool:
        return any(row.kind == "more" for row in self.items[-3:])

    def bindings(self) -> list[Key]:
        return [
            Key("S", partial(self._mark, "safe"), "Mark as safe to remove", "safe"),
            Key("R", partial(self._mark, "review"), "Mark as worth a look before deciding"),
            Key("K", partial(self._mark, "keep"), "Mark as not to be removed", "keep"),
            Key("U", self._unmark, "Clear the mark"),
            Key("space", self._pick, "Pick, to mark or remove several at once"),
            Key("d", partial(self._remove, "trash"), "Move to the Trash, after asking", "remove"),
            Key("D", partial(self._remove, "delete"), "Delete what regenerates, after asking"),
            Key("i", self._describe, "Show the whole path, the date and the mark"),
            Key("g", self.columns.cycle_bar, "Show the bar, the percentage, both or neither"),
            Key("c", partial(self._toggle, "files"), "Show or hide the count of files"),
            Key("m", partial(self._toggle, "age"), "Show or hide the age"),
            *super().bindings(),
        ]

    def table(self, width: int, total: int, growth: Changes | None = None) -> Table:
        largest = max((self.columns.size_of(row) or 0 for row in self.items if row.kind != "more"), default=0)
        return Table(
            width, self.columns, total, largest, self.session.marks, time.time(), self.picked, growth
        )

    def details(self) -> Line:
        """Gives the selected row's mark, or else what is known about it."""
        row, marks = self.item, self.session.marks
        if row and row.path and (mark := marks.governing(row.path)):
            return lines.paragraph(marks.explain(row.path), VERDICT_STYLES[mark.verdict])
        return lines.paragraph(" · ".join(_facts(row)) if row else "", DIM)

    def _toggle(self, column: str) -> None:
        setattr(self.columns, column, not getattr(self.columns, column))

    def _subjects(self) -> list[str]:
        """Returns the paths that a key acts on: those that are picked, or else the selected one."""
        if self.picked:
            return sorted(self.picked)
        if self.item is None or self.item.path is None:
            raise Refusal("Select one file or folder first.")
        return [self.item.path]

    def _pick(self) -> None:
        if self.item and self.item.path:
            self.picked ^= {self.item.path}
        self.move(1)

    def _mark(self, verdict: Verdict) -> None:
        session, paths = self.session, self._subjects()

        async def set_marks(reason: str) -> None:
            for path in paths:
                await session.ask(SET_MARK(exactly(path), verdict, reason or _DEFAULT_REASON))
            self.picked.clear()

        subject = session.shown(paths[0]) if len(paths) == 1 else counted(len(paths), "item")
        question = f"Mark {lines.keep_end(subject, 60)} as {MEANINGS[verdict]}. Why? Agents will read this."
        earlier = session.marks.by_path.get(paths[0])
        reason = earlier.reason if earlier and earlier.verdict == verdict else ""
        self.panels.prompt = Prompt(question, set_marks, reason)

    async def _unmark(self) -> None:
        marks, paths = self.session.marks, self._subjects()
        own = {path for path, mark in marks.by_path.items() if not mark.inherited_from}
        own |= marks.gone_keeps.keys()
        if own.isdisjoint(paths):
            raise Refusal(f"It has no mark of its own. {marks.explain(paths[0])}")
        for path in own.intersection(paths):
            await self.session.ask(CLEAR_MARKS(exactly(path)))
        self.picked.clear()

    def _remove(self, method: Method) -> None:
        self.panels.open(RemovalConfirmation(self.panels, method, paths=tuple(self._subjects())))

    def _describe(self) -> None:
        if row := self.item:
            mark = self.session.marks.explain(row.path) if row.path else ""
            facts = [escape(row.path) if row.path else row.name, "", *_facts(row), "", mark]
            self.panels.open(FactsPanel(self.panels, "Details", lines.paragraphs(*facts)))


def _facts(row: Row) -> list[str]:
    if row.remark and (row.skipped or not row.path):
        return [row.remark]
    facts = [f"{measured(row.bytes, row.lower_bound)} on disk"]
    if row.apparent is not None:
        facts.append(f"{format_size(row.apparent)} apparent")
    if row.kind in ("folder", "series"):
        facts.append(counted(row.files, "file"))
    if row.written:
        facts.append(f"last written {format_time(row.written)}, {format_age(time.time() - row.written)} ago")
    if row.remark or row.lower_bound:
        facts.append(row.remark or "part of it is unread, so it may hold more")
    return facts
