"""Follows what all panels share: the connection, the scan, the marks, and any running removal."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import relative_path
from elbowroom.protocol.text import escape
from elbowroom.protocol.views.disk import SCAN, STOP_SCAN, ScanState
from elbowroom.protocol.views.marks import MARKS
from elbowroom.protocol.views.removal import BATCH_STATUS, STOP_REMOVAL, BatchStatus
from elbowroom.protocol.wire import Json
from elbowroom.services.browse.connection import Connection, Disconnected
from elbowroom.services.browse.model.marks import MarkLookup
from elbowroom.services.browse.refresher import Job, Refresher

_POLL_SECONDS = 0.4

# The daemon words the scan's age, so it is asked again this often.
_AGE_SECONDS = 20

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
    """The state of one root that every panel shows, kept current by the daemon's events."""

    def __init__(self, terminal: Terminal, connection: Connection, root: str) -> None:
        self.terminal, self.root, self.ask = terminal, root, connection.ask
        self.scan: ScanState | None = None
        self.marks = MarkLookup()
        self.batch: BatchStatus | None = None
        self.notice = ""
        """This is shown until the next key."""
        self.follows_own_batch = False
        """Whether a panel waits for a batch's report, which then needs no notice."""
        self._connection = connection
        self._failure: str | None = None
        self._scan_loader = Refresher(self.start, self._load_scan)
        self._marks_loader = Refresher(self.start, self._load_marks)
        self._batch_loader = Refresher(self.start, self._load_batch)
        self._tree_changed, self._has_marks = True, False

    @property
    def top(self) -> str:
        """The path of the tree's top folder. That of an export is not the root, which names the file."""
        return self.scan.path if self.scan else self.root

    @property
    def warning(self) -> str | None:
        """Why the map is missing, old or partial, if it is."""
        trouble = self._failure or (self.scan and self.scan.warning)
        return self._connection.absence or (f"{trouble} r scans again." if trouble else None)

    def shown(self, path: str) -> str:
        """Writes a path for the user, from the top folder."""
        return escape(relative_path(self.top, path))

    async def run(
        self, on_change: Callable[[bool], None], on_focus: Callable[[str], Awaitable[None]]
    ) -> None:
        """Serves until it is cancelled. `on_change` hears whenever what a panel shows may be out of date.

        Its argument is true if no more has happened than that files changed under a live scan.
        """
        self._on_change, self._on_focus = on_change, on_focus
        await self._connection.run(self._on_connection_change, self._on_event)

    async def on_key(self, character: str | None, act: Job) -> None:
        self.notice = ""
        if character != "q":
            self._connection.allow_start()
        await self._attempt(act)

    def start(self, job: Job) -> None:
        """Runs a job in the background. If the daemon goes away meanwhile, the warning is enough."""

        async def run() -> None:
            with suppress(Disconnected):
                await job()

        self.terminal.run_job(lambda: self._attempt(run))

    def stop_work(self) -> None:
        """Stops the running removal, whoever began it, or else the scan."""
        self.start(lambda: self.ask(STOP_REMOVAL() if self.batch and self.batch.running else STOP_SCAN()))

    async def _attempt(self, job: Job) -> None:
        """Runs a job, shows its refusal if it has one, and draws the result."""
        try:
            await job()
        except Refusal as refusal:
            self.notice = str(refusal)
        self.terminal.redraw()

    def _on_connection_change(self) -> None:
        if not self._connection.absence:
            self._follow_tree()
            self._batch_loader.request()
        self.terminal.redraw()

    def _on_event(self, event: Json) -> None:
        match event["event"], event.get("root") == self.root:
            case "tree-changed", True:
                self._follow_tree()
            case "disk-changed", True:
                self._scan_loader.request()
            case "marks-changed", _:  # A keep shows under every root.
                self._marks_loader.request()
                self._on_change(False)
            case "removals-changed", _:
                self._batch_loader.request()
                self._on_change(False)
            case "duplicates-changed", True:
                self._on_change(False)
            case "focus", True:
                self.start(lambda: self._on_focus(event["path"]))

    def _follow_tree(self) -> None:
        self._tree_changed = True
        self._scan_loader.request()

    async def _load_scan(self) -> None:
        rescanned, self._tree_changed = self._tree_changed, False
        earlier, began = self.scan, time.monotonic()
        try:
            self.scan, self._failure = await self.ask(SCAN()), None
        except Disconnected:
            raise
        except Refusal as refusal:
            self.scan, self._failure = None, str(refusal)
            return
        rescanned |= self.scan.status == "scanning"
        if rescanned or earlier is None or earlier.changed != self.scan.changed:
            self._on_change(not rescanned)
            self._marks_loader.request()
        delay = max(_POLL_SECONDS, _POLL_DELAY_FACTOR * (time.monotonic() - began))
        self._scan_loader.request_after(delay if self.scan.progress else _AGE_SECONDS)

    async def _load_marks(self) -> None:
        earlier, self.marks = self.marks, MarkLookup(await self.ask(MARKS()))
        if self._has_marks and (news := self.marks.news_since(earlier, self.shown)):
            self.notice = news
        # Marks on what a first scan has not reached yet are not new when it gets there.
        self._has_marks = self.scan is not None and self.scan.status != "scanning"

    async def _load_batch(self) -> None:
        earlier, self.batch = self.batch, await self.ask(BATCH_STATUS())
        if self.batch.running:
            self._batch_loader.request_after(_POLL_SECONDS)
        elif earlier and earlier.running and self.batch.statement and not self.follows_own_batch:
            self.notice = self.batch.statement.headline
