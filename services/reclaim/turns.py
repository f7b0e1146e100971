"""Runs removals, restores and emptyings one at a time, and tells any front end how they stand."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio
from attrs import define

from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.views.removal import BatchStatus, Statement
from elbowroom.services.reclaim.wording.lines import shown


@define(eq=False)
class Turn:
    """One batch's place in the queue: how far it has come, and whether it is to stop."""

    root: str
    verb: str
    on_progress: Callable[[str], None] = lambda _: None
    dry_run: bool = False
    """A dry run changes nothing, so other front ends are not told of it."""
    stopping: bool = False
    progress: str = "Checking…"
    _begun: int = 0

    def begin(self, path: str, total: int) -> None:
        """Notes that the batch has reached another of its `total` items."""
        self._begun += 1
        verb = "Checking" if self.dry_run else self.verb
        self.say(f"{verb} {self._begun:,} of {total:,}: {shown(self.root, path)}")

    def say(self, progress: str) -> None:
        self.progress = progress
        self.on_progress(progress)


class Turns:
    """The queue of batches. `on_change` hears when one joins it, is told to stop, or leaves it."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._lock = anyio.Lock()
        self._queue: list[Turn] = []
        self._last: tuple[str, Statement] | None = None

    @asynccontextmanager
    async def taking(self, turn: Turn) -> AsyncIterator[None]:
        """Waits until no other batch is running."""
        self._queue.append(turn)
        if not turn.dry_run:
            self._last = None
            self._on_change()
        try:
            if self._lock.locked():
                turn.say("Waiting for another removal to end…")
            async with self._lock:
                yield
        finally:
            self._queue.remove(turn)
            if not turn.dry_run:
                self._on_change()

    def record(self, turn: Turn, report: Statement) -> None:
        if not turn.dry_run:
            self._last = (turn.root, report)

    def stop(self, root: str) -> None:
        for turn in self._touching(root):
            turn.stopping = True
        self._on_change()

    def status(self, root: str) -> BatchStatus:
        for turn in self._touching(root):
            return BatchStatus(turn.progress, turn.stopping, None)
        return BatchStatus(
            None, False, self._last[1] if self._last and _overlap(self._last[0], root) else None
        )

    def _touching(self, root: str) -> list[Turn]:
        return [turn for turn in self._queue if not turn.dry_run and _overlap(turn.root, root)]


def _overlap(one: str, other: str) -> bool:
    return contains_path(one, other) or contains_path(other, one)
