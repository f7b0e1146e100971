"""Runs a load in the background, never twice at once, so that a burst of events costs two loads."""

from collections.abc import Awaitable, Callable

import anyio

Job = Callable[[], Awaitable[object]]

# Keys that were typed ahead wait this long for the rows that they are meant for.
TYPE_AHEAD_SECONDS = 1.0


class Refresher:
    """Repeats one load on request. `start` runs a job in the background, and reports its refusal."""

    def __init__(self, start: Callable[[Job], None], load: Job) -> None:
        self._start, self._load = start, load
        self._wanted = False
        self._running: anyio.Event | None = None
        self._scope, self._timer = anyio.CancelScope(), anyio.CancelScope()

    def request(self) -> None:
        """Loads now, or again once the load in flight has ended."""
        self._wanted = True
        if self._running is None:
            self._running = anyio.Event()
            self._start(self._run)

    def request_after(self, seconds: float) -> None:
        """Loads after a wait, in place of any load that was put off earlier."""
        self._timer.cancel()
        timer = self._timer = anyio.CancelScope()

        async def wait() -> None:
            with timer:
                await anyio.sleep(seconds)
                self.request()

        self._start(wait)

    async def restart(self) -> None:
        """Drops the load in flight, whose question the user has changed, and waits briefly for a new one."""
        self._scope.cancel()
        self.request()
        with anyio.move_on_after(TYPE_AHEAD_SECONDS):
            while self._running:
                await self._running.wait()

    async def _run(self) -> None:
        self._wanted = False
        try:
            with anyio.CancelScope() as self._scope:
                await self._load()
        finally:
            assert self._running
            self._running.set()
            self._running = None
            if self._wanted:
                self.request()
