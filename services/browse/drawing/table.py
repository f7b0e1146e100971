"""Draws rows of files and folders as a table: size, bar, count, age, growth, name and mark."""

from collections.abc import Container
from dataclasses import dataclass

from rich.cells import cell_len

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_age
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import DIM, FOLDER, GAUGE, PLAIN, VERDICT_STYLES, Line, span
from elbowroom.services.browse.drawing.status import measured
from elbowroom.services.browse.model.growth import Changes, format_change
from elbowroom.services.browse.model.marks import BADGES, MarkLookup
from elbowroom.services.browse.model.rows import Row

# As in ncdu: unreadable, on another file system, and excluded.
_FLAGS = {"unreadable": "!", "mounts": ">", "snapshots": ">", "repeats": "H", "excluded": "<"}

_BAR_WIDTH = 10

# In a narrower table, the names need the room.
_BAR_FROM_WIDTH = 60


@dataclass
class Columns:
    """These are the optional columns, which ncdu's keys turn on and off."""

    bar: bool = True
    percent: bool = False
    files: bool = False
    age: bool = True
    apparent: bool = False

    def size_of(self, row: Row) -> int | None:
        return row.apparent if self.apparent else row.bytes

    def cycle_bar(self) -> None:
        """Goes from the bar to both, the percentage, neither, and round again."""
        self.bar, self.percent = not self.percent, self.bar


@dataclass(frozen=True)
class Table:
    """A bar is relative to the `largest` row, and a percentage to the `total`."""

    width: int
    columns: Columns
    total: int
    largest: int
    marks: MarkLookup
    now: float
    picked: Container[str] = ()
    growth: Changes | None = None

    def heading(self, order: str, reverse: bool) -> Line:
        def titled(by: str, title: str) -> str:
            descends = reverse == (by == "name")
            return title + ("↓" if descends else "↑") if by == order else title

        size, files, age, name, growth = (
            titled(by, by.capitalize()) for by in ("size", "files", "age", "name", "growth")
        )
        size = titled("size", "Apparent") if self.columns.apparent else size
        cells = self._cells(" ", size, "", "", files, age, growth)
        return [span("".join(part.text for part in cells) + f"   {name}", DIM)]

    def line(self, row: Row) -> Line:
        change = self.growth.of(row.kind, row.path, row.bytes) if self.growth else None
        size = self.columns.size_of(row)
        is_measured = size is not None and not row.skipped and (size or row.kind not in ("more", "gone"))
        size = size or 0
        is_dated = row.kind in ("folder", "file", "series")
        cells = self._cells(
            "*" if row.path and row.path in self.picked else _FLAGS.get(row.skipped or "", " "),
            measured(size, row.lower_bound) if is_measured else "?" if row.skipped else "",
            f"{size / (self.total or 1):.1%}",
            lines.gauge(size / (self.largest or 1), _BAR_WIDTH),
            f"{row.files:,}" if row.kind in ("folder", "series", "small") else "",
            format_age(self.now - row.written) if row.written else "?" if is_dated else "",
            "" if change is None else format_change(change) if change else "same",
        )
        return cells + self._name(row, self.width - sum(part.cell_length for part in cells) - 3)

    def _cells(self, flag: str, size: str, share: str, bar: str, files: str, age: str, change: str) -> Line:
        columns, has_bar = self.columns, self.columns.bar and self.width >= _BAR_FROM_WIDTH
        change_style = {"+": lines.WARNING, "-": GAUGE}.get(change[:1], DIM)
        cells = (
            (True, span(f"{flag}{size:>9}")),
            (columns.percent, span(f" {share:>6}")),
            (has_bar, span(f" {bar:{_BAR_WIDTH}}", GAUGE)),
            (columns.files, span(f" {files:>9}", DIM)),
            (columns.age, span(f" {age:>5}", DIM)),
            (self.growth is not None, span(f" {change:>10}", change_style)),
        )
        return [part for is_shown, part in cells if is_shown]

    def _name(self, row: Row, room: int) -> Line:
        """Draws the badge, the name, and as much of the mark as there is room for."""
        if row.path is None:
            return [span(f"   {row.name}", DIM)]
        is_folder = row.kind in ("folder", "skipped")
        name = escape(row.name) + ("/" if is_folder else "")
        if "/" in row.name:
            name = lines.keep_end(name, room)
        mark, own = self.marks.governing(row.path), self.marks.by_path.get(row.path)
        style = VERDICT_STYLES[mark.verdict] if mark else PLAIN
        line = [
            span(f" {BADGES[mark.verdict] if mark else ' '} ", style if own else DIM),
            span(name, FOLDER if is_folder else PLAIN),
        ]
        if cell_len(name) + 4 > room:
            return line
        if own:
            return [*line, span(f"  {own.verdict}", style), span(f": {own.reason}", DIM)]
        if inside := self.marks.inside[row.path]:
            return [*line, span(f"  {counted(inside, 'mark')} inside", DIM)]
        return line
