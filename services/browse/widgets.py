"""Defines the two widgets that Textual lacks: a list that draws only the rows in view, and the treemap.

`DataTable` and `OptionList` measure every row when one changes, which a folder of 10,000 cannot afford.
Both of these repaint only the lines that differ, which matters over ssh.
"""

from collections.abc import Callable

from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import Line


class RowList(ScrollView, can_focus=False):
    """Shows `length` rows, and scrolls to the selected one whenever that changes."""

    def __init__(self) -> None:
        super().__init__()
        self._line_at: Callable[[int], Line] = lambda _: []
        self._length = self._selected = 0
        self._painted: dict[int, Line] = {}

    def show(self, length: int, selected: int, line_at: Callable[[int], Line]) -> None:
        moved = (length, selected) != (self._length, self._selected)
        self._length, self._selected, self._line_at = length, selected, line_at
        # Assigning this would lay out the whole screen again.
        self.set_reactive(RowList.virtual_size, Size(0, length))
        if moved:
            self.on_resize()
        top = self.scroll_offset.y
        earlier, self._painted = (
            self._painted,
            {at: self._line(at) for at in range(top, top + self.size.height)},
        )
        for at, line in self._painted.items():
            if line != earlier.get(at):
                self.refresh_line(at)

    def on_resize(self) -> None:
        if height := self.size.height:
            top = max(self._selected - height + 1, min(self.scroll_offset.y, self._selected))
            self.scroll_to(y=top, animate=False, force=True, immediate=True)

    def render_line(self, y: int) -> Strip:
        return Strip(self._line(self.scroll_offset.y + y))

    def _line(self, at: int) -> Line:
        line = lines.fit(self._line_at(at) if at < self._length else [], self.size.width)
        return lines.selected(line) if at == self._selected < self._length else line


class Picture(Widget):
    """Shows the lines that a function draws for the widget's width and height."""

    def __init__(self) -> None:
        super().__init__()
        self._draw: Callable[[int, int], list[Line]] = lambda *_: []
        self._lines: list[Line] = []

    def show(self, draw: Callable[[int, int], list[Line]]) -> None:
        self._draw, earlier, self._lines = draw, self._lines, draw(*self.size)
        for y in range(self.size.height):
            if self._lines[y : y + 1] != earlier[y : y + 1]:
                self.refresh(Region(0, y, self.size.width, 1))

    def on_resize(self) -> None:
        self.show(self._draw)

    def render_line(self, y: int) -> Strip:
        return Strip(lines.fit(self._lines[y] if y < len(self._lines) else [], self.size.width))
