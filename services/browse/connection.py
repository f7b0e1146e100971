"""Keeps a view connection to the daemon, with many requests in flight, and makes it again when it is lost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views import Question, Reply
from elbowroom.protocol.wire import Hello, Json
from elbowroom.services.client.link import Link, NoDaemon, connect
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.storage.home import Home

_RETRY_SECONDS = 0.5
_STOPPED = "The daemon has stopped, so this may be old. Any key starts it again."


class Disconnected(Refusal):
    """The daemon went away before it answered."""

    def __init__(self) -> None:
        super().__init__("The daemon is not connected. Try again once it is.")


@dataclass
class _Pending:
    """A request that waits for its reply. One that is done with no reply has lost its connection."""

    on_progress: Callable[[str], None] | None
    done: anyio.Event = field(default_factory=anyio.Event)
    reply: Json | None = None


class Connection:
    """Carries requests about the root in `hello`. None is repeated after a reconnection."""

    def __init__(self, home: Home, hello: Hello) -> None:
        self.absence: str | None = None
        """This says why there is no daemon, while there is none."""
        self._home, self._hello = home, hello
        self._link: Link | None = None
        self._pending: dict[int, _Pending] = {}
        self._ids = count(1)
        self._may_start_daemon = True

    async def run(self, on_change: Callable[[], None], on_event: Callable[[Json], None]) -> None:
        """Serves until it is cancelled. `on_change` hears when the connection is made or lost."""
        while True:
            link = await self._connect(on_change)
            self._link, self.absence = link, None
            try:
                on_change()
                with suppress(OSError, NoDaemon):
                    while True:
                        message = await anyio.to_thread.run_sync(link.receive, abandon_on_cancel=True)
                        self._deliver(message, on_event)
            finally:
                self._link, self.absence = None, _STOPPED
                link.hang_up()
                link.close()
                for pending in self._pending.values():
                    pending.done.set()
            on_change()

    def allow_start(self) -> None:
        """Lets the next attempt start a daemon. To do that unasked would undo `elbowroom stop`."""
        if self.absence:
            self._may_start_daemon, self.absence = True, "Starting the daemon…"

    async def ask(self, question: Question[Reply], on_progress: Callable[[str], None] | None = None) -> Reply:
        """Returns a request's result, however long that takes. An error is raised as a `Refusal`."""
        if self._link is None:
            raise Disconnected
        number, pending = next(self._ids), _Pending(on_progress)
        self._pending[number] = pending
        try:
            with suppress(OSError):  # The reader finds that the connection is lost, and ends the wait.
                self._link.send({"id": number, "request": question.name, "arguments": question.arguments})
            await pending.done.wait()
        finally:
            del self._pending[number]
        # A reply that arrives together with a cancellation must not undo the key that caused that.
        await anyio.lowlevel.checkpoint_if_cancelled()
        if pending.reply is None:
            raise Disconnected
        if "error" in pending.reply:
            raise Refusal(pending.reply["error"])
        return question.read(pending.reply["result"])

    async def _connect(self, on_change: Callable[[], None]) -> Link:
        while True:
            starting = self._may_start_daemon
            attach = connect_or_start if starting else connect
            try:
                link = await anyio.to_thread.run_sync(attach, self._home, self._hello, abandon_on_cancel=True)
            except NoDaemon as absence:
                if starting:
                    self._may_start_daemon, self.absence = False, f"No daemon: {absence}."
                    on_change()
                await anyio.sleep(_RETRY_SECONDS)
            else:
                self._may_start_daemon = False
                if not starting:
                    link.watch_for_freezing(self._home)
                link.awaits_reply = lambda: bool(self._pending)
                return link

    def _deliver(self, message: Json, on_event: Callable[[Json], None]) -> None:
        if "event" in message:
            on_event(message)
        elif pending := self._pending.get(message["id"]):
            if "progress" not in message:
                pending.reply = message
                pending.done.set()
            elif pending.on_progress:
                pending.on_progress(message["progress"])


def exactly(path: str) -> str:
    """Makes an argument of a path that came in a reply. The daemon reads a backslash as an escape."""
    return path.replace("\\", "\\\\")
