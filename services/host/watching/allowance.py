"""Keeps this process to half of the inotify watches that the user's other programs have left. Blocking."""

import math
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

# The second is the limit within a user namespace, such as a container's.
_LIMITS = ("/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches")
_OLD_DEFAULT = 8192

# Counting means reading every descriptor of the user's processes.
_RECOUNT_AFTER = 10 * 60


class Allowance:
    """Counts the watches that several watchers hold. A `limit` replaces the measured one."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit or 0
        self._counted = -math.inf if limit is None else math.inf
        self._held = 0
        self._lock = threading.Lock()

    def room(self, share: float = 1) -> int:
        """Returns how many more watches fit. It is negative if other programs have since taken more."""
        with self._lock:
            if time.monotonic() > self._counted + _RECOUNT_AFTER:
                self._limit, self._counted = free_watches() // 2, time.monotonic()
            return math.ceil(self._limit * share) - self._held

    def take(self, watches: int) -> None:
        """Records that watches were added or, with a negative number, have ended."""
        with self._lock:
            self._held += watches


SHARED = Allowance()


def free_watches() -> int:
    """Returns the user's limit, less the watches that the user's other processes hold."""
    limits = []
    for setting in _LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(setting).read_text()))
    others = (name for name in os.listdir("/proc") if name.isdigit() and int(name) != os.getpid())
    return max(0, min(limits, default=_OLD_DEFAULT) - sum(map(watches_of, others)))


def watches_of(process: str) -> int:
    """Counts the watches of a process, given by its id, if it is the user's."""
    watches = 0
    with suppress(OSError):
        is_users = os.stat(f"/proc/{process}").st_uid == os.geteuid()
        for descriptor in os.listdir(f"/proc/{process}/fd") if is_users else ():
            with suppress(OSError):
                if os.readlink(f"/proc/{process}/fd/{descriptor}") == "anon_inode:inotify":
                    with open(f"/proc/{process}/fdinfo/{descriptor}", "rb") as lines:
                        watches += sum(line.startswith(b"inotify") for line in lines)
    return watches
