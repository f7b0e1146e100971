"""Lets concurrent callers share one slow look at the machine."""

import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class SharedReading(Generic[T]):
    """A reading answers all who asked before it began, so no answer is older than its question."""

    _latest: T

    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._turn = threading.Lock()
        self._began = -math.inf

    def since(self, asked: float) -> T:
        """Returns a reading that began after this time on the monotonic clock. Blocking."""
        if self._began > asked:  # A newer reading may be under way, and need not be waited for.
            return self._latest
        with self._turn:
            if self._began <= asked:
                began = time.monotonic()
                self._latest, self._began = self._read(), began
            return self._latest
