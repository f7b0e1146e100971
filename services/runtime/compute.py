"""Runs CPU-bound work off the event loop, one piece at a time.

Threads share one interpreter lock, so many at once finish no sooner, and each makes the loop wait
longer for that lock. Work that waits on the disk belongs in `anyio.to_thread` instead.
"""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import anyio
from anyio.lowlevel import RunVar

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Longer work goes on beside the next, so that one slow answer cannot hold up every other.
LONGEST_TURN = 0.5


class _Turns:
    """Lets pieces of work start one after another."""

    def __init__(self) -> None:
        self._queue = anyio.Lock()
        self._latest_ended = anyio.Event()
        self._latest_ended.set()

    async def take(self) -> anyio.Event:
        """Waits for a turn. Setting the returned event ends the turn."""
        async with self._queue:
            with anyio.move_on_after(LONGEST_TURN):
                await self._latest_ended.wait()
            self._latest_ended = anyio.Event()
            return self._latest_ended


_turns = RunVar[_Turns]("turns")


async def compute(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Calls `work` on a thread when its turn comes, and returns the result."""
    if _turns.get(None) is None:
        _turns.set(_Turns())
    ended = await _turns.get().take()
    try:
        return await anyio.to_thread.run_sync(work, *arguments)
    finally:
        ended.set()
