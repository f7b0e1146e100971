"""Decides how long trees and indexes stay in memory, and gives back what they held."""

import ctypes
import os
from collections.abc import Hashable

import anyio

# What one actor may hold. The thing used last always stays, whatever its size.
MEMORY_LIMIT = min(2**30, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 8)

# One call makes several requests, so nothing that was used this recently is dropped to make room.
IN_USE_FOR = 10.0

# The number of this option in glibc's malloc.h.
_M_ARENA_MAX = -8


class EvictionPolicy:
    """Tracks what an actor holds, by key, and says when each has been idle or crowded out."""

    def __init__(self, idle_limit: float) -> None:
        self._idle_limit = idle_limit
        self._last_used: dict[Hashable, float] = {}
        self._sizes: dict[Hashable, int] = {}

    def use(self, key: Hashable, size: int | None = None) -> None:
        """Notes a use and, if it is given, the new estimate of the bytes held."""
        self._last_used[key] = anyio.current_time()
        self._sizes[key] = self._sizes.get(key, 0) if size is None else size

    def forget(self, key: Hashable) -> None:
        del self._last_used[key], self._sizes[key]

    def should_drop(self, key: Hashable) -> bool:
        idle = anyio.current_time() - self._last_used[key]
        newer = sum(
            self._sizes[other] for other, used in self._last_used.items() if used > self._last_used[key]
        )
        crowded_out = newer > 0 and newer + self._sizes[key] > MEMORY_LIMIT
        return idle >= (IN_USE_FOR if crowded_out else self._idle_limit)

    def next_check(self, key: Hashable) -> float:
        """Returns the time at which to call `should_drop` again."""
        return min(self._last_used[key] + self._idle_limit, anyio.current_time() + IN_USE_FOR)


def limit_heaps() -> None:
    """Makes all threads share two heaps. With one each, as glibc has it, a busy daemon keeps far more."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 2)


async def trim_heap() -> None:
    """Returns freed memory to the system. glibc otherwise keeps what a dropped tree or index held."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        await anyio.to_thread.run_sync(trim, 0)
