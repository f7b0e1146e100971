"""Holds what all panels share: the connection, the scan, the marks, and the stack of open panels."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape
from elbowroom.protocol.wire import Json
from elbowroom.services.browse.connection import Connection, Disconnected
from elbowroom.services.browse.model.marks import Marks
from elbowroom.services.browse.model.rows import relative
from elbowroom.services.browse.refresher import Job, Refresher

if TYPE_CHECKING:
    from elbowroom.services.browse.panels.base import Panel

_POLL_SECONDS = 0.4

# A partial tree is costly to build. Waiting this many times as long as a poll took keeps the scan fast.
_POLL_DELAY_FACTOR = 4


class Terminal(Protocol):
    """A terminal shows a session, and runs its background jobs."""

    no_color: bool

    def redraw(self) -> None: ...

    def run_job(self, job: Job) -> None: ...

    def run_shell(self, folder: str) -> None: ...

    def leave(self) -> None: ...


class Session:
    """A session follows one root. Only the last of its `panels` is shown, and takes the keys."""

    def __init__(self, terminal: Terminal, connection: Connection, root: str) -> None:
        self.terminal, self.connection, self.root = terminal, connection, root
        self.ask = connection.ask
        self.scan: Json | None = None
        self.failure: str | None = None
        """This says why there is no scan."""
        self.marks = Marks()
        self.notice = ""
        """This is shown until the next key."""
        self.panels: list[Panel] = []
        self._scan_refresher = Refresher(self.start, self._load_scan)
        self._marks_refresher = Refresher(self.start, self._load_marks)
        self._tree_changed = True
        self._poll = anyio.CancelScope()
        self._has_marks = False

    @property
    def top(self) -> str:
        """The path of the tree's top folder. That of an export is not the root, which names the file."""
        return str(self.scan["path"]) if self.scan else self.root

    def shown(self, path: str) -> str:
        """Writes a path for the user, from the top folder."""
        return escape(relative(self.top, path))

    async def run(self) -> None:
        await self.connection.run(self._on_connection_change, self._on_event)

    async def press(self, key: str, character: str | None) -> None:
        self.notice = ""
        if character != "q":
            self.connection.allow_start()
        await self._attempt(lambda: self.panels[-1].press(key, character))

    def start(self, job: Job) -> None:
        """Runs a job in the background. If the daemon goes away meanwhile, the status line is enough."""

        async def run() -> None:
            with suppress(Disconnected):
                await job()

        self.terminal.run_job(lambda: self._attempt(run))

    def open(self, panel: "Panel") -> None:
        self.panels.append(panel)
        panel.refresh()

    def close(self, panel: "Panel") -> None:
        """Closes a panel. Events refresh only the panel in view, so one that this uncovers loads again."""
        was_in_view = panel is self.panels[-1]
        self.panels.remove(panel)
        if was_in_view:
            self.panels[-1].refresh()

    async def reveal(self, path: str) -> None:
        """Closes every panel but the map, and selects a path on it."""
        del self.panels[1:]
        self.panels[0].refresh()
        await self.panels[0].reveal(path)

    async def _attempt(self, job: Job) -> None:
        """Runs a job, shows its refusal if it has one, and draws the result."""
        try:
            await job()
        except Refusal as refusal:
            self.notice = str(refusal)
        self.terminal.redraw()

    def _on_connection_change(self) -> None:
        if not self.connection.absence:
            self._follow_tree()
        self.terminal.redraw()

    def _on_event(self, event: Json) -> None:
        match event["event"], event.get("root") == self.root:
            case "tree-changed", True:
                self._follow_tree()
            case "disk-changed", True:
                self._scan_refresher.request()
                self._marks_refresher.request()
                self.panels[-1].on_disk_changed()
            case "marks-changed", _:  # A keep shows under every root.
                self._marks_refresher.request()
                self.panels[-1].on_marks_changed()
            case "removals-changed", _:
                self.panels[-1].refresh()
            case "focus", True:
                self.start(lambda: self._focus(event["path"]))

    def _follow_tree(self) -> None:
        self._tree_changed = True
        self._scan_refresher.request()

    async def _load_scan(self) -> None:
        self._poll.cancel()
        changed, self._tree_changed = self._tree_changed, False
        began = time.monotonic()
        try:
            self.scan, self.failure = await self.ask("scan"), None
        except Disconnected:
            raise
        except Refusal as refusal:
            self.scan, self.failure = None, str(refusal)
            return
        if changed or self.scan["status"] == "scanning":
            self.panels[-1].refresh()
            self._marks_refresher.request()
        if self.scan["progress"]:
            delay = max(_POLL_SECONDS, _POLL_DELAY_FACTOR * (time.monotonic() - began))
            self.terminal.run_job(lambda: self._poll_after(delay))

    async def _poll_after(self, delay: float) -> None:
        with anyio.CancelScope() as self._poll:
            await anyio.sleep(delay)
            self._scan_refresher.request()

    async def _load_marks(self) -> None:
        earlier, self.marks = self.marks, Marks(await self.ask("marks"))
        if self._has_marks and (news := self.marks.news_since(earlier, self.shown)):
            self.notice = news
        # Marks on what a first scan has not reached yet are not new when it gets there.
        self._has_marks = self.scan is not None and self.scan["status"] != "scanning"

    async def _focus(self, path: str) -> None:
        if all(panel.yields_to_focus for panel in self.panels):
            await self.reveal(path)
        else:  # The user is typing or choosing, so the map moves behind that.
            await self.panels[0].reveal(path)
        self.notice = f"An agent points at {self.shown(path)}. {self.marks.explain(path)}"
