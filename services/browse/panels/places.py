"""Defines a list of files and folders, with the keys that describe, mark and remove them."""

import time
from functools import partial

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_age
from elbowroom.services.browse.connection import exactly
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import DIM, VERDICT_STYLES, Line
from elbowroom.services.browse.drawing.status import WHY_SKIPPED, format_time, measured
from elbowroom.services.browse.drawing.table import Columns, Table
from elbowroom.services.browse.model.growth import Growth
from elbowroom.services.browse.model.marks import MEANINGS
from elbowroom.services.browse.model.rows import Row, index_of
from elbowroom.services.browse.panels.base import FactsPanel, Key, ListPanel
from elbowroom.services.browse.panels.confirmation import Confirmation
from elbowroom.services.browse.panels.prompt import Prompt
from elbowroom.services.browse.session import Session

# The first request is for a few screens of rows, so that a folder of any width opens at once.
FIRST_ROWS = 200
_MOST_ROWS = 10_000

_DEFAULT_REASON = "Marked on the map."

_KIND_NOTES = {
    "more": "These are not listed. Sort another way, or search, to reach them.",
    "small": "A scan adds up files under 1 MiB. They are listed only from this machine's own disk.",
    "series": "A series of rotated logs. Those of 1 MiB or more also have rows of their own.",
}


class PlacesPanel(ListPanel):
    """The list loads more of its `rows` as the cursor nears a last one of kind `more`."""

    def __init__(self, session: Session, columns: Columns) -> None:
        super().__init__(session)
        self.columns = columns
        self.rows: list[Row] = []
        self.limit = FIRST_ROWS
        self.picked: set[str] = set()

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor.at] if self.cursor.at < len(self.rows) else None

    def length(self) -> int:
        return len(self.rows)

    def set_rows(self, rows: list[Row], select: str | None = None) -> None:
        """Replaces the rows. The cursor goes to `select`, or else stays with its path."""
        at = index_of(rows, select or (self.row.path if self.row else None))
        self.rows = rows
        self.picked &= {row.path for row in rows}
        self.cursor.move(0 if at is None else at - self.cursor.at, len(rows))

    def move(self, step: int) -> None:
        super().move(step)
        nears_end = self.cursor.at + self.cursor.height >= self.limit
        if nears_end and self.limit < _MOST_ROWS and any(row.kind == "more" for row in self.rows[-2:]):
            self.limit = min(self.limit * 10, _MOST_ROWS)
            self.loader.request()

    def on_disk_changed(self) -> None:
        self.refresh()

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

    def table(self, width: int, total: int, growth: Growth | None = None) -> Table:
        largest = max((row.bytes for row in self.rows if row.kind != "more"), default=0)
        return Table(
            width, self.columns, total, largest, self.session.marks, time.time(), self.picked, growth
        )

    def draw_details(self, width: int) -> list[Line]:
        """Draws the selected row's mark, or else what is known about it."""
        row, marks = self.row, self.session.marks
        if row and row.path and (mark := marks.governing(row.path)):
            return lines.paragraph(marks.explain(row.path), width, VERDICT_STYLES[mark["verdict"]], most=2)
        return lines.paragraph(" · ".join(_facts(row)) if row else "", width, DIM, most=2)

    def _toggle(self, column: str) -> None:
        setattr(self.columns, column, not getattr(self.columns, column))

    def _subjects(self) -> list[str]:
        """Returns the paths that a key acts on: those that are picked, or else the selected one."""
        if self.picked:
            return sorted(self.picked)
        if self.row is None or self.row.path is None:
            raise Refusal("Select one file or folder first.")
        return [self.row.path]

    def _pick(self) -> None:
        if self.row and self.row.path:
            self.picked ^= {self.row.path}
        self.move(1)

    def _mark(self, verdict: str) -> None:
        session, paths = self.session, self._subjects()

        async def set_marks(reason: str) -> None:
            for path in paths:
                await session.ask(
                    "set_mark", path=exactly(path), verdict=verdict, reason=reason or _DEFAULT_REASON
                )
            self.picked.clear()

        subject = session.shown(paths[0]) if len(paths) == 1 else counted(len(paths), "item")
        question = f"Mark {lines.keep_end(subject, 60)} as {MEANINGS[verdict]}. Why? Agents will read this."
        earlier = session.marks.by_path.get(paths[0])
        reason = earlier["reason"] if earlier and earlier["verdict"] == verdict else ""
        session.open(Prompt(self, question, set_marks, reason))

    async def _unmark(self) -> None:
        marks, paths = self.session.marks, self._subjects()
        own = {path for path, mark in marks.by_path.items() if not mark["inherited_from"]}
        own |= {mark["path"] for mark in marks.gone_keeps}
        if own.isdisjoint(paths):
            raise Refusal(f"It has no mark of its own. {marks.explain(paths[0])}")
        for path in own.intersection(paths):
            await self.session.ask("clear_marks", path=exactly(path))
        self.picked.clear()

    def _remove(self, method: str) -> None:
        self.session.open(Confirmation.of_paths(self.session, self._subjects(), method))

    def _describe(self) -> None:
        if row := self.row:
            mark = self.session.marks.explain(row.path) if row.path else ""
            facts = [escape(row.path) if row.path else row.name, "", *_facts(row), "", mark]
            self.session.open(FactsPanel(self.session, "Details", facts))


def _facts(row: Row) -> list[str]:
    if row.skipped:
        return [WHY_SKIPPED[row.skipped]]
    if row.kind in _KIND_NOTES:
        return [_KIND_NOTES[row.kind]]
    facts = [f"{measured(row.bytes, row.lower_bound)} on disk"]
    if row.kind == "folder":
        facts.append(counted(row.files, "file"))
    if row.written:
        facts.append(f"last written {format_time(row.written)}, {format_age(time.time() - row.written)} ago")
    if row.lower_bound:
        facts.append("part of it is unread, so it may hold more")
    return facts
