"""Defines a panel, its two general kinds (a list with a cursor, and text), and the stack of open ones."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, Line, span
from elbowroom.services.browse.refresher import Refresher
from elbowroom.services.browse.session import Session

Item = TypeVar("Item")

_FAR = 10**9


class Key(NamedTuple):
    """A key's action. The help is made from these, and the foot of the screen from those with a `hint`."""

    names: str
    """These are the characters or Textual's key names that do it, with spaces between."""
    action: Callable[[], Awaitable[None] | None]
    help: str
    hint: str = ""


class Prompt(NamedTuple):
    """A question at the foot of a panel. If `accept` is refused, it stays with what was typed."""

    question: str
    accept: Callable[[str], Awaitable[None]]
    text: str = ""


class Panel:
    """A panel says what fills the screen between the title and the status line, and what each key does."""

    yields_to_focus = True
    """An agent's `focus` may close this panel. It may not close one in which the user chooses."""
    follows_disk = False
    """Whether it loads again as files change. A list of things to remove stays as it was shown."""
    detail_lines = 0

    def __init__(self, panels: "Panels") -> None:
        self.panels, self.session = panels, panels.session
        self.loader = Refresher(self.session.start, self.load)

    def title(self) -> str:
        raise NotImplementedError

    def summary(self) -> str:
        """Returns the text at the right of the title."""
        return ""

    def caption(self) -> Line:
        """Returns what is said below the panel as a whole."""
        return []

    def details(self) -> Line:
        """Returns what is said of the selection, in `detail_lines` lines."""
        return []

    def bindings(self) -> list[Key]:
        """Lists the keys. If two have one name, the first has it."""
        page = self.panels.page_length
        return [
            Key("down j", lambda: self.move(1), "Move down"),
            Key("up k", lambda: self.move(-1), "Move up"),
            Key("pagedown ctrl+f", lambda: self.move(page), "Move down a page"),
            Key("pageup ctrl+b", lambda: self.move(-page), "Move up a page"),
            Key("home", lambda: self.move(-_FAR), "Go to the top"),
            Key("end G", lambda: self.move(_FAR), "Go to the bottom"),
            Key("X", self.session.stop_work, "Stop the running removal, or else the scan"),
            Key("q escape left h", self.close, "Go back", "back"),
            Key("?", self._show_keys, "Show these keys", "help"),
        ]

    def hints(self) -> dict[str, str]:
        firsts = {key.names.split()[0]: key.hint for key in reversed(self.bindings())}
        return {name: firsts[name] for key in self.bindings() if firsts[name := key.names.split()[0]]}

    def move(self, step: int) -> None:
        raise NotImplementedError

    async def load(self) -> None:
        """Asks the daemon for what the panel shows."""

    def refresh(self) -> None:
        self.loader.request()

    async def reveal(self, path: str) -> None:
        """Selects a path. Only the map can."""

    def close(self) -> None:
        self.panels.close(self)

    def _show_keys(self) -> None:
        taken: set[str] = set()
        content: Line = []
        for key in self.bindings():
            if names := [name for name in key.names.split() if name not in taken]:
                content += [span(f"{' '.join(names):<22}", BOLD), *lines.paragraph(key.help)]
            taken.update(names)
        self.panels.open(FactsPanel(self.panels, "Keys", content))


class ListPanel(Panel, Generic[Item]):
    """A list has a heading, a line to an item, and details of the selected item below."""

    detail_lines = 2

    def __init__(self, panels: "Panels") -> None:
        super().__init__(panels)
        self.items: list[Item] = []
        self.at = 0
        self.empty = "Loading…"

    @property
    def item(self) -> Item | None:
        return self.items[self.at] if self.items else None

    def key_of(self, item: Item) -> Hashable:
        """Returns what tells an item from the others, so that the cursor can stay with it."""
        raise NotImplementedError

    def layout(self, width: int) -> tuple[Line, Callable[[Item], Line]]:
        """Returns the heading, and the function that draws an item."""
        raise NotImplementedError

    def set_items(self, items: list[Item], select: Hashable = None) -> None:
        """Replaces the items. The cursor goes to the key `select`, or else keeps its item or its place."""
        wanted = select or (self.key_of(self.item) if self.item else None)
        found = (at for at, item in enumerate(items) if self.key_of(item) == wanted)
        self.items, self.at = items, next(found, max(0, min(self.at, len(items) - 1)))

    def move(self, step: int) -> None:
        self.at = max(0, min(self.at + step, len(self.items) - 1))

    def select(self, at: int) -> bool:
        """Moves the cursor to an item, and says whether there is one."""
        if exists := 0 <= at < len(self.items):
            self.move(at - self.at)
        return exists


class TextPanel(Panel):
    """This panel scrolls through its `content`."""

    _step = -_FAR

    def content(self, width: int) -> Line:
        raise NotImplementedError

    def move(self, step: int) -> None:
        self._step = step

    def take_scroll(self, now: float) -> float:
        """Returns where the text should be scrolled to: the top at first, and then as the keys say."""
        step, self._step = self._step, 0
        return now + step


class FactsPanel(TextPanel):
    """This panel shows a fixed text."""

    def __init__(self, panels: "Panels", title: str, facts: Line) -> None:
        super().__init__(panels)
        self._title, self._facts = title, facts

    def title(self) -> str:
        return self._title

    def bindings(self) -> list[Key]:
        return [Key("i I ?", self.close, "Go back"), *(key for key in super().bindings() if key.names != "?")]

    def content(self, width: int) -> Line:
        return self._facts


class Panels:
    """The open panels, the map first. The last is shown, and takes the keys unless a prompt does."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.stack: list[Panel] = []
        self.prompt: Prompt | None = None
        self.page_length = 1

    @property
    def top(self) -> Panel:
        return self.stack[-1]

    def refresh(self, only_files_changed: bool = False) -> None:
        if self.top.follows_disk or not only_files_changed:
            self.top.refresh()

    def open(self, panel: Panel, in_place_of: Panel | None = None) -> None:
        if in_place_of:
            self.stack.remove(in_place_of)
        self.stack.append(panel)
        panel.refresh()

    def close(self, panel: Panel) -> None:
        """Closes a panel. Events refresh only the panel in view, so the uncovered one loads again."""
        self.stack.remove(panel)
        self.refresh()

    def hints(self) -> dict[str, str]:
        return {"enter": "accept", "escape": "cancel"} if self.prompt else self.top.hints()

    async def press(self, key: str, character: str | None, typed: str) -> None:
        """Acts on a key. `typed` is the answer to the prompt, if there is one."""
        if self.prompt:
            if key == "enter":
                await self.prompt.accept(typed.strip())
            self.prompt = None
            return
        found = next((each for each in self.top.bindings() if {key, character} & {*each.names.split()}), None)
        if found and (pending := found.action()):
            await pending

    async def reveal(self, path: str) -> None:
        """Closes every panel but the map, and selects a path on it."""
        del self.stack[1:]
        self.refresh()
        await self.top.reveal(path)

    async def point_at(self, path: str) -> None:
        """Shows what an agent points at. If the user is typing or choosing, the map moves behind that."""
        is_free = not self.prompt and all(panel.yields_to_focus for panel in self.stack)
        await (self.reveal(path) if is_free else self.stack[0].reveal(path))
        self.session.notice = (
            f"An agent points at {self.session.shown(path)}. {self.session.marks.explain(path)}"
        )
