"""Defines what a panel is, and the two general kinds: a list with a cursor, and text that scrolls."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, DIM, Line, span
from elbowroom.services.browse.model.cursor import Cursor
from elbowroom.services.browse.refresher import Refresher
from elbowroom.services.browse.session import Session

_FAR = 10**9


class Key(NamedTuple):
    """A key's action. The help is made from these, and the foot of the screen from those with a `hint`."""

    names: str
    """These are the characters or Textual's key names that do it, with spaces between."""
    action: Callable[[], Awaitable[None] | None]
    help: str
    hint: str = ""


class Panel:
    """A panel fills the screen between the title and the status line."""

    yields_to_focus = True
    """An agent's `focus` may close this panel. It may not close one in which the user types or chooses."""
    detail_lines = 0
    """A notice takes the place of this many lines at the foot of the panel."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.loader = Refresher(session.start, self.load)

    def title(self) -> str:
        raise NotImplementedError

    def summary(self) -> str:
        """Returns the text at the right of the title."""
        return ""

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def bindings(self) -> list[Key]:
        """Lists the keys. If two have one name, the first has it."""
        return [
            Key("q escape left h", self.close, "Go back", "back"),
            Key("?", lambda: self.session.open(HelpPanel(self)), "Show these keys", "help"),
        ]

    def hints(self) -> list[tuple[str, str]]:
        hints: dict[str, str] = {}
        for key in self.bindings():
            hints.setdefault(key.names.split()[0], key.hint)
        return [(name, hint) for name, hint in hints.items() if hint]

    async def press(self, key: str, character: str | None) -> None:
        found = next((each for each in self.bindings() if {key, character} & {*each.names.split()}), None)
        if found and (pending := found.action()):
            await pending

    def click(self, x: int, y: int) -> bool:
        """Selects what is at a cell of the panel, and says whether anything is."""
        return False

    def paste(self, text: str) -> None:
        """Takes pasted text, which must never be taken for keys."""

    async def load(self) -> None:
        """Asks the daemon for what the panel shows."""

    def refresh(self) -> None:
        self.loader.request()

    def on_disk_changed(self) -> None:
        """Hears that files have changed under a live scan. A list of things to remove must stay as shown."""

    def on_marks_changed(self) -> None:
        """Hears that a mark was set or cleared. The session loads the marks themselves."""

    async def reveal(self, path: str) -> None:
        """Selects a path. Only the map can."""

    def close(self) -> None:
        self.session.close(self)


class ListPanel(Panel):
    """A list has a heading, a line to an item, and details of the selected item below."""

    detail_lines = 2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cursor = Cursor()

    def length(self) -> int:
        raise NotImplementedError

    def bindings(self) -> list[Key]:
        return [*_movement(self.move, self.cursor.height), *super().bindings()]

    def move(self, step: int) -> None:
        self.cursor.move(step, self.length())

    def click(self, x: int, y: int) -> bool:
        at = self.cursor.first + y - 1
        if not (0 < y <= self.cursor.height and at < self.length()):
            return False
        self.move(at - self.cursor.at)
        return True

    def draw_list(self, line_at: Callable[[int], Line], empty: str, width: int, height: int) -> list[Line]:
        """Draws the items in view, or else the text `empty`."""
        drawn = [
            lines.selected(line_at(at), width) if at == self.cursor.at else line_at(at)
            for at in self.cursor.window(self.length(), height)
        ]
        return lines.padded(drawn or lines.paragraph(empty, width, DIM), height)


class TextPanel(Panel):
    """This panel scrolls through the lines of `content`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._first = 0
        self._height = 1

    def content(self, width: int) -> list[Line]:
        raise NotImplementedError

    def bindings(self) -> list[Key]:
        return [*_movement(self._scroll, self._height), *super().bindings()]

    def draw(self, width: int, height: int) -> list[Line]:
        content = self.content(width)
        self._height = room = max(1, height - (len(content) > height))
        self._first = max(0, min(self._first, len(content) - room))
        below = len(content) - self._first - room
        more = [[span(f" ↓ {below:,} more lines", BOLD)]] if below > 0 else []
        return content[self._first : self._first + room] + more

    def _scroll(self, step: int) -> None:
        self._first = max(0, self._first + step)


class FactsPanel(TextPanel):
    """This panel shows some paragraphs. An empty one is a blank line."""

    def __init__(self, session: Session, title: str, facts: list[str]) -> None:
        super().__init__(session)
        self._title, self._facts = title, facts

    def title(self) -> str:
        return self._title

    def bindings(self) -> list[Key]:
        return [Key("i I", self.close, "Go back"), *super().bindings()]

    def content(self, width: int) -> list[Line]:
        return [line for fact in self._facts for line in lines.paragraph(fact, width) or [[]]]


class HelpPanel(TextPanel):
    """This panel lists another's keys."""

    def __init__(self, subject: Panel) -> None:
        super().__init__(subject.session)
        self.yields_to_focus = subject.yields_to_focus
        self._listed = subject.bindings()

    def title(self) -> str:
        return "Keys"

    def bindings(self) -> list[Key]:
        return [Key("?", self.close, "Go back"), *(key for key in super().bindings() if key.names != "?")]

    def content(self, width: int) -> list[Line]:
        taken: set[str] = set()
        content = []
        for key in self._listed:
            if names := [name for name in key.names.split() if name not in taken]:
                content.append([span(f" {' '.join(names):<22}", BOLD), span(key.help)])
            taken.update(names)
        return content


def _movement(move: Callable[[int], None], page: int) -> list[Key]:
    return [
        Key("down j", lambda: move(1), "Move down"),
        Key("up k", lambda: move(-1), "Move up"),
        Key("pagedown ctrl+f", lambda: move(page), "Move down a page"),
        Key("pageup ctrl+b", lambda: move(-page), "Move up a page"),
        Key("home", lambda: move(-_FAR), "Go to the top"),
        Key("end G", lambda: move(_FAR), "Go to the bottom"),
    ]
